/**
 * The cache on disk: one SQLite table, whose locks and journal let two runs
 * share it and one be killed. Whatever goes wrong with it is a miss.
 */
import { DatabaseSync } from "node:sqlite";
import { deserialize, serialize } from "node:v8";
import { crc32 } from "node:zlib";
import { CACHE } from "../../../limits.ts";
import { DAY_MS } from "../../base/time.ts";
import { fingerprint } from "../../prompt/fingerprint.ts";
import { join, SEPARATOR } from "../../system/paths.ts";
import type { CacheFolder } from "./folder.ts";
import { subagentsOf } from "../transcript_files.ts";

/** The file that some values were made of. */
export interface Stamped {
  path: string;
  /** Changes whenever what they were made of does. */
  stamp: string;
}

/** A `slot` says which of a file's values is meant. */
export interface Database {
  get<T>(file: Stamped, slot: string): T | undefined;
  set(file: Stamped, slot: string, value: object): void;
  /** Erases all else that it has of the transcripts in these places. */
  keepOnly(places: string[], current: Stamped[]): void;
  close(): void;
}

const SCHEMA = `
  PRAGMA busy_timeout = ${CACHE.busyMs};
  PRAGMA synchronous = OFF;
  PRAGMA auto_vacuum = FULL;
  PRAGMA secure_delete = ON;
  PRAGMA temp_store = MEMORY;
  CREATE TABLE IF NOT EXISTS entries (
    path TEXT, stamp INTEGER, slot TEXT, used INTEGER, checksum INTEGER,
    value BLOB,
    PRIMARY KEY (path, stamp, slot)
  )`;

const OF_STAMP = "path = ? AND stamp = ?";
const OF_KEY = `${OF_STAMP} AND slot = ?`;

/** SQLite's code for a file that another run has locked. */
const BUSY = 5;

type Parameter = string | number | Uint8Array;

export function openDatabase({ dir, build }: CacheFolder): Database {
  const database = join(dir, "history.sqlite");
  const seed = fingerprint(build);
  const now = Date.now();
  const statements = new Map<string, ReturnType<DatabaseSync["prepare"]>>();
  const pathKeys = new Map<string, string>();
  let writes: [string, ...Parameter[]][] = [];
  let waitingBytes = 0;
  let db: DatabaseSync | undefined;

  const prepared = (sql: string) =>
    statements.getOrInsertComputed(sql, () => db!.prepare(sql));
  const columnsOf = ({ path, stamp }: Stamped) =>
    [
      pathKeys.getOrInsertComputed(path, pathKey),
      fingerprint(stamp, seed),
    ] as const;

  function open(): void {
    Deno.openSync(database, { create: true, write: true, mode: 0o600 }).close();
    db = new DatabaseSync(database);
    db.exec(SCHEMA);
  }

  /** After a fault the run goes on without the file, and the next one starts a new file. */
  function attempt<T>(work: () => T): T | undefined {
    try {
      return work();
    } catch (error) {
      ignoreFault(() => db?.close());
      db = undefined;
      if ((error as { errcode?: number }).errcode === BUSY) return undefined;
      for (const path of [database, `${database}-journal`]) {
        ignoreFault(() => Deno.removeSync(path, { recursive: true }));
      }
    }
  }

  function flush(): void {
    const waiting = writes;
    [writes, waitingBytes] = [[], 0];
    if (!db || !waiting.length) return;
    attempt(() => {
      db!.exec("BEGIN IMMEDIATE");
      for (const [sql, ...parameters] of waiting) {
        prepared(sql).run(...parameters);
      }
      db!.exec("COMMIT");
    });
  }

  function get<T>(file: Stamped, slot: string): T | undefined {
    const columns = [...columnsOf(file), slot];
    const row = db &&
      attempt(() =>
        prepared(`SELECT used, checksum, value FROM entries WHERE ${OF_KEY}`)
          .get(...columns)
      );
    const value = row?.value;
    if (
      !(value instanceof Uint8Array) ||
      row!.checksum !== checksumOf(columns, value)
    ) return undefined;
    if (now - Number(row!.used) > DAY_MS) {
      writes.push([
        `UPDATE entries SET used = ? WHERE ${OF_KEY}`,
        now,
        ...columns,
      ]);
    }
    return deserialize(value);
  }

  function set(file: Stamped, slot: string, value: object): void {
    if (!db) return;
    const [path, stamp] = columnsOf(file);
    const columns = [path, stamp, slot];
    const packed = serialize(value);
    writes.push([
      "REPLACE INTO entries VALUES (?, ?, ?, ?, ?, ?)",
      ...columns,
      now,
      checksumOf(columns, packed),
      packed,
    ], [
      `DELETE FROM entries WHERE rowid IN (
        SELECT rowid FROM entries WHERE ${OF_STAMP} AND slot LIKE 'summary %'
        ORDER BY used DESC LIMIT -1 OFFSET ${CACHE.summaries})`,
      path,
      stamp,
    ]);
    waitingBytes += packed.length;
    if (waitingBytes > CACHE.batchBytes) flush();
  }

  function keepOnly(places: string[], current: Stamped[]): void {
    const kept = new Set(current.map((one) => columnsOf(one).join()));
    const prefixes = places.flatMap((place) => [place, subagentsOf(place)]).map(
      pathKey,
    );
    const oldest = now - CACHE.unreadDays * DAY_MS;
    const rows = db &&
      attempt(() =>
        prepared(
          "SELECT path, stamp, min(used) AS used FROM entries GROUP BY path, stamp",
        ).all()
      );
    for (
      const { path, stamp, used } of (rows ?? []) as {
        path: string;
        stamp: number;
        used: number;
      }[]
    ) {
      const isGone = !kept.has(`${path},${stamp}`) &&
        prefixes.some((prefix) => String(path).startsWith(prefix));
      if (isGone || used < oldest) {
        writes.push([
          `DELETE FROM entries WHERE ${OF_STAMP} AND used < ?`,
          path,
          stamp,
          isGone ? Infinity : oldest,
        ]);
      }
    }
    flush();
  }

  attempt(open);
  if (!db) attempt(open);
  return {
    get,
    set,
    keepOnly,
    close() {
      flush();
      db?.close();
    },
  };
}

/** Finds a damaged value, and one that is under another's key. */
function checksumOf(key: Parameter[], value: Uint8Array): number {
  return crc32(value, crc32(key.join()));
}

/** A path can hold a secret. With each name hashed, what lies in a folder still starts like it. */
function pathKey(path: string): string {
  return path.split(SEPARATOR).filter(Boolean).map((name) =>
    `${fingerprint(name).toString(36)}/`
  ).join("");
}

function ignoreFault<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}
