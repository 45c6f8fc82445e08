/** `trim --undo`. */
import { FEW_ROWS } from "../../limits.ts";
import { commandIn } from "../cli/shell.ts";
import { userSettings } from "../launch/places.ts";
import { exists } from "../launch/reading.ts";
import { dirname } from "../system/paths.ts";
import { recordsFolder, type Scope } from "./scope.ts";
import type { Undone } from "./settings_file.ts";
import { allRecords, projectOf } from "./undo_record.ts";

const UNDO = "claudetto-capture trim --undo";

/** Returns the settings file, if anything was taken out of it, and the lines to show. */
export function undo(
  { file, worktreeFile }: Scope,
): { written: string | null; lines: string[] } {
  const files = worktreeFile ? [file, worktreeFile] : [file];
  const kept = files.flatMap((one) => one.kept());
  const results = files.map((one) => ({ path: one.path, ...one.undo() }));
  const changed = results.filter((one) => one.changed).map(({ path }) => path);
  const lines = results.flatMap((result) => missingLines(result.path, result));
  if (changed.length) {
    lines.unshift(`Took what trim had added out of ${changed.join(" and ")}.`);
  }
  // With nothing to undo here, the user may have meant any other place.
  const others = allRecords(recordsFolder()).map((record) => record.file)
    .filter((path) => !files.some((one) => one.path === path))
    .filter((path) => !lines.length || path === userSettings());
  if (!lines.length) {
    const start = kept.length || others.length ? "" : "Nothing to undo: ";
    lines.push(`${start}trim has added nothing to ${file.path}.`);
  }
  if (kept.length) lines.push(`No longer kept: ${kept.join(", ")}.`);
  if (others.length) lines.push(...elsewhereLines(others));
  return { written: changed[0] ?? null, lines };
}

/** Says how to undo the writes to other files. Those whose folder is gone come last. */
function elsewhereLines(paths: string[]): string[] {
  const more = paths.length - FEW_ROWS;
  return [
    "To undo what it wrote elsewhere:",
    ...paths.toSorted((a, b) => Number(isGone(a)) - Number(isGone(b)))
      .slice(0, FEW_ROWS).flatMap(howToUndo),
    ...more > 0 ? [`  and in ${more} more, listed in ${recordsFolder()}`] : [],
  ];
}

function missingLines(path: string, { missing, record }: Undone): string[] {
  if (!missing.length) return [];
  return [
    `These entries that trim added were not there in ${path}:`,
    ...missing.map((entry) =>
      `  ${entry.path.join(".")}: ${JSON.stringify(entry.value)}`
    ),
    ...record
      ? [
        "The record is kept. If they come back, as after `git stash pop`, undo again.",
        `If they are gone for good, you can delete ${record}`,
      ]
      : [],
  ];
}

function howToUndo(path: string): string[] {
  if (path === userSettings()) return [`  ${UNDO} --scope user`];
  return [
    ...commandIn(projectOf(path), UNDO).map((line) => `  ${line}`),
    ...isGone(path)
      ? [
        "    That folder has moved. Run this in its new place, or move it back first.",
      ]
      : [],
  ];
}

function isGone(path: string): boolean {
  return !exists(dirname(path));
}
