/** What was worked out of transcripts, for as long as they stay the same: in memory, and on disk. */
import {
  SUMMARY_GARBAGE_BYTES,
  TRANSCRIPT_GARBAGE_BYTES,
} from "../../../limits.ts";
import { maybeCollectGarbage } from "../../base/garbage.ts";
import type { SessionSummary } from "../../ledger/summary.ts";
import { type PackedSummary, unpackSummary } from "../packed_summary.ts";
import type { Result } from "../read_task.ts";
import type { SessionRecord } from "../session_record.ts";
import type { Session } from "../sessions.ts";
import type { TranscriptFile } from "../transcript_files.ts";
import { type Outline, outlineOf } from "../transcript_outline.ts";
import type { Stamped } from "./database.ts";
import type { CacheFolder } from "./folder.ts";

export interface Cache {
  /** Reads the outline from the file if the disk lacks it. It is not kept in memory. */
  outline(file: TranscriptFile): Outline | undefined;
  record(session: Session): SessionRecord | undefined;
  /** `key` is a `summaryCacheKey`. */
  summary(session: Session, key: number): SessionSummary | undefined;
  /** Keeps a result under `key`. It goes to the disk only if another run would get the same. */
  store(session: Session, key: number, result: Result): SessionSummary;
  /** Erases all else that it has of the transcripts in these places. */
  keepOnly(places: string[], sessions: Session[]): void;
  /** From now on, the cache is in memory alone. */
  close(): void;
}

interface InMemory {
  record?: SessionRecord;
  summaries: Map<number, SessionSummary>;
}

/** With no folder, the cache is in memory alone. */
export async function openCache(folder?: CacheFolder): Promise<Cache> {
  let disk = folder && (await import("./database.ts")).openDatabase(folder);
  let byStamp = new Map<string, InMemory>();
  const inMemory = ({ stamp }: Session) =>
    byStamp.getOrInsertComputed(stamp, () => ({ summaries: new Map() }));

  function keep(session: Session, key: number, packed: PackedSummary) {
    const summary = unpackSummary(packed);
    inMemory(session).summaries.set(key, summary);
    maybeCollectGarbage(SUMMARY_GARBAGE_BYTES, TRANSCRIPT_GARBAGE_BYTES);
    return summary;
  }

  return {
    outline(file) {
      const known = disk?.get<Outline>(file, "outline");
      const outline = known ?? outlineOf(file);
      if (outline && !known && file.isSettled) {
        disk?.set(file, "outline", outline);
      }
      return outline;
    },
    record: (session) =>
      inMemory(session).record ??= disk?.get(stamped(session), "record"),
    summary(session, key) {
      const known = inMemory(session).summaries.get(key);
      if (known) return known;
      const packed = disk?.get<PackedSummary>(
        stamped(session),
        `summary ${key}`,
      );
      return packed && keep(session, key, packed);
    },
    store(session, key, result) {
      const { record, summary } = result;
      const isLasting = !record.unreadable.length && result.key === key &&
        session.files.every((file) => file.isSettled);
      const lasting = isLasting ? disk : undefined;
      if (!inMemory(session).record) {
        inMemory(session).record = record;
        lasting?.set(stamped(session), "record", record);
      }
      lasting?.set(stamped(session), `summary ${key}`, summary);
      return keep(session, key, summary);
    },
    keepOnly(places, sessions) {
      byStamp = new Map(sessions.map((one) => [one.stamp, inMemory(one)]));
      disk?.keepOnly(
        places,
        sessions.flatMap((session) => [stamped(session), ...session.files]),
      );
    },
    close() {
      disk?.close();
      disk = undefined;
    },
  };
}

function stamped({ files, stamp }: Session): Stamped {
  return { path: files[0].path, stamp };
}
