/**
 * The record of what `trim` did to one settings file. It holds our own entries,
 * and nothing else of that file. Every later version must read it.
 */
import * as v from "valibot";
import { BadInput, parseJson } from "../base/json.ts";
import { attempt, namesIn, textOrEmpty } from "../launch/reading.ts";
import { fingerprint } from "../prompt/fingerprint.ts";
import { basename, dirname, join, SEPARATOR } from "../system/paths.ts";
import { hasEntry, valueEdits } from "./edit.ts";
import { readReplaceable, replaceFile, withFileName } from "./files.ts";

const WRITE = v.object({
  changes: v.array(v.object({
    path: v.array(v.string()),
    value: v.unknown(),
    inList: v.boolean(),
    was: v.optional(v.string()),
    gap: v.optional(v.string()),
  })),
  /** If the file had no JSON in it yet, this is its white space, or null if we made the file. */
  blank: v.optional(v.nullable(v.string())),
  madeFolder: v.boolean(),
  /** What we added to a list of git's, to keep a new file out of `git status`. */
  exclusion: v.optional(v.object({ path: v.string(), text: v.string() })),
});

const RECORD = v.object({
  format: v.literal(1),
  file: v.string(),
  /** Identifies the project's folder even after it is renamed. The first release has none. */
  folderId: v.optional(v.string()),
  writes: v.array(WRITE),
  /** The owners that `--keep` named. */
  kept: v.optional(v.array(v.string()), []),
});

export type Write = v.InferOutput<typeof WRITE>;
export type UndoRecord = v.InferOutput<typeof RECORD>;

/**
 * Reads the record of `file` from `folder`, even if the project has moved since.
 * Returns an empty record if there is none.
 */
export function readRecord(folder: string, file: string): UndoRecord {
  const own = parseRecord(recordPath(folder, file));
  if (own) return own;
  const moved = allRecords(folder).find((record) => hasMovedTo(file, record));
  if (!moved) return { format: 1, file, writes: [], kept: [] };

  const [from, to] = [moved.file, file].map((path) =>
    projectOf(path) + SEPARATOR
  );
  for (const { exclusion } of moved.writes) {
    if (!exclusion?.path.startsWith(from)) continue;
    exclusion.path = to + exclusion.path.slice(from.length);
  }
  return moved;
}

/** Saves a record as that of `file`. One with nothing in it is removed. */
export function saveRecord(
  folder: string,
  file: string,
  record: UndoRecord,
): void {
  const [path, oldPath] = [file, record.file].map((one) =>
    recordPath(folder, one)
  );
  const isEmpty = !record.writes.length && !record.kept.length;
  if (!isEmpty) {
    const text = JSON.stringify({
      ...record,
      file,
      folderId: folderIdOf(file),
    });
    replaceFile(path, `${text}\n`);
  }
  if ((isEmpty || oldPath !== path) && isFileOrLink(oldPath)) {
    Deno.removeSync(oldPath);
  }
  // This fails, as it should, while other records are there.
  if (isEmpty) attempt(() => Deno.removeSync(folder));
}

/** Reads every record but the damaged ones, which `readRecord` reports for their own file. */
export function allRecords(folder: string): UndoRecord[] {
  return namesIn(folder).filter((name) => /^undo-\w+\.json$/.test(name))
    .flatMap((name) => attempt(() => parseRecord(join(folder, name))) ?? []);
}

/** The folder that holds the `.claude` of a settings file. */
export function projectOf(file: string): string {
  return dirname(dirname(file));
}

function hasMovedTo(file: string, record: UndoRecord): boolean {
  const { file: old, folderId, writes } = record;
  if (basename(old) !== basename(file)) return false;
  if (folderId && folderId === folderIdOf(file)) return true;
  // A move to another disk makes a new folder, but mostly keeps its name.
  const mayBeSame = !folderId ||
    basename(projectOf(old)) === basename(projectOf(file));
  const text = textOrEmpty(file);
  const changes = writes.flatMap((write) => valueEdits(write.changes));
  return mayBeSame && !isFileOrLink(old) && changes.length > 0 &&
    changes.every((change) => hasEntry(text, change));
}

/** Includes the time of birth, because a deleted folder's inode is given out again. */
function folderIdOf(file: string): string | undefined {
  const { ino, birthtime } = attempt(() => Deno.statSync(projectOf(file))) ??
    {};
  return ino && birthtime?.getTime()
    ? `${ino} ${birthtime.getTime()}`
    : undefined;
}

function parseRecord(path: string): UndoRecord | undefined {
  return withFileName(path, () => {
    const text = readReplaceable(path);
    if (text === undefined) return undefined;
    const record = v.safeParse(RECORD, parseJson(text.trimStart()));
    if (record.success) return record.output;
    throw new BadInput("is not an undo record of this version");
  });
}

/** Where the record of `file` is kept. */
export function recordPath(folder: string, file: string): string {
  return join(folder, `undo-${fingerprint(file).toString(16)}.json`);
}

function isFileOrLink(path: string): boolean {
  return Boolean(attempt(() => Deno.lstatSync(path)));
}
