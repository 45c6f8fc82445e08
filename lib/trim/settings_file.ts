/**
 * Writing to a settings file, and undoing that. The record of a write is
 * saved before it and removed after its undo, so a kill at any moment leaves a
 * working undo.
 */
import {
  entriesOf,
  type SettingEntry,
  type Settings,
} from "../claude_code/settings/switches.ts";
import { repositoryOf } from "../launch/places.ts";
import { attempt, exists, textOrEmpty } from "../launch/reading.ts";
import { dirname, join, relative, SEPARATOR } from "../system/paths.ts";
import {
  addEntries,
  checkSettings,
  hasEntry,
  revert,
  valueEdits,
} from "./edit.ts";
import {
  readReplaceable,
  removeDraft,
  replaceFile,
  withFileName,
} from "./files.ts";
import {
  readRecord,
  recordPath,
  saveRecord,
  type Write,
} from "./undo_record.ts";

const EMPTY = "{}\n";

export interface Undone {
  /** Whether anything was taken out of the file. */
  changed: boolean;
  /** The entries on record that the file did not have. */
  missing: SettingEntry[];
  /** The path of the record, if it still holds a write whose entries were all missing. */
  record?: string;
}

/** A settings file, together with its undo record in the folder `records`. */
export class EditableSettings {
  constructor(readonly path: string, private readonly records: string) {}

  /** Returns the text, or undefined if there is no file. Fails if `write` would refuse the file. */
  read(): string | undefined {
    return withFileName(this.path, () => {
      const text = readReplaceable(this.path);
      if (text?.trim()) checkSettings(text);
      return text;
    });
  }

  /** Returns the names of the owners that are never to be cut here. */
  kept(): string[] {
    return readRecord(this.records, this.path).kept;
  }

  keep(kept: string[]): void {
    const { path, records } = this;
    saveRecord(records, path, { ...readRecord(records, path), kept });
  }

  write(settings: Settings): void {
    const { path, records } = this;
    const old = this.read();
    const { text, changes } = withFileName(
      path,
      () => addEntries(old?.trim() ? old : EMPTY, entriesOf(settings)),
    );
    const exclusion = old === undefined ? exclusionOf(path) : undefined;
    const record = readRecord(records, path);
    record.writes.push({
      changes,
      blank: old?.trim() ? undefined : old ?? null,
      madeFolder: !exists(dirname(path)),
      exclusion,
    });
    saveRecord(records, path, record);
    try {
      if (exclusion) editList(exclusion.path, (list) => list + exclusion.text);
      replaceFile(path, text);
    } catch (error) {
      removeAdditions(path, record.writes.splice(-1));
      saveRecord(records, path, record);
      throw error;
    }
  }

  /** Undoes every write, and forgets what was kept. */
  undo(): Undone {
    const undone = this.undoLatest(Infinity);
    this.keep([]);
    return undone;
  }

  /**
   * Undoes the latest `most` writes. One whose entries are all missing stays on
   * record, because `git stash pop` or another branch can bring them back.
   */
  undoLatest(most: number): Undone {
    const { path, records } = this;
    const record = readRecord(records, path);
    const { writes } = record;
    const latest = writes.splice(Math.max(0, writes.length - most)).reverse();
    if (!latest.length) return { changed: false, missing: [] };

    const old = this.read();
    let text = old;
    const missing: SettingEntry[] = [];
    const [undone, postponed]: Write[][] = [[], []];
    for (const write of latest) {
      const entries = valueEdits(write.changes);
      // A later write may have added the same entry again, so the old text counts too.
      const absent = entries.filter((entry) =>
        ![text, old].some((one) => hasEntry(one ?? "", entry))
      );
      missing.unshift(...absent);
      if (absent.length && absent.length === entries.length) {
        postponed.unshift(write);
      } else {
        text = withoutWrite(text, write);
        undone.push(write);
      }
    }
    removeDraft(path);
    if (text === undefined) {
      if (old !== undefined) Deno.removeSync(path);
      removeAdditions(path, undone);
    } else if (text !== old) replaceFile(path, text);
    writes.push(...postponed);
    saveRecord(records, path, record);
    return {
      changed: text !== old,
      missing,
      record: postponed.length ? recordPath(records, path) : undefined,
    };
  }
}

/** Returns the text with a write taken out. Undefined stands for no file. */
function withoutWrite(
  text: string | undefined,
  { changes, blank }: Write,
): string | undefined {
  if (!text?.trim()) return text;
  const rest = revert(text, changes);
  const isAsNew = blank !== undefined && /^\s*\{\s*\}\s*$/.test(rest);
  return isAsNew ? blank ?? undefined : rest;
}

/** Removes what these writes added beside a new file: its folder, and its line in git's list. */
function removeAdditions(file: string, writes: Write[]): void {
  for (const { exclusion, madeFolder } of writes) {
    if (exclusion) {
      editList(exclusion.path, (list) => withoutLine(list, exclusion.text));
    }
    // This fails, as it should, if the folder has other files by now.
    if (madeFolder) attempt(() => Deno.removeSync(dirname(file)));
  }
}

/** Returns the line that hides a new file from git. It goes in `info/exclude`, since a `.gitignore` is tracked. */
function exclusionOf(file: string): Write["exclusion"] {
  const repository = repositoryOf(dirname(file));
  if (!repository) return undefined;
  const path = join(repository.gitFolder, "info", "exclude");
  const list = textOrEmpty(path);
  const line = `/${relative(repository.root, file).replaceAll(SEPARATOR, "/")}`;
  return list.split(/\r?\n/).includes(line)
    ? undefined
    : { path, text: `${/[^\n]$/.test(list) ? "\n" : ""}${line}\n` };
}

/** Takes a whole line out of a list. `added` is that line, after any line break that it needed. */
function withoutLine(list: string, added: string): string {
  const lines = list.split(/(?<=\n)/);
  const at = lines.lastIndexOf(added.trimStart());
  if (at < 0) return list;
  // Once another line follows ours, the line break before it must stay.
  return at === lines.length - 1
    ? list.slice(0, -added.length)
    : lines.toSpliced(at, 1).join("");
}

/** Edits git's list, but leaves alone one that replacing would damage, such as one that is not UTF-8. */
function editList(path: string, edit: (list: string) => string): void {
  const old = attempt(() => readReplaceable(path) ?? "");
  if (old !== undefined && edit(old) !== old) replaceFile(path, edit(old));
}
