/** `trim --undo`. */
import { FEW_ROWS } from "../../limits.ts";
import { commandIn } from "../cli/shell.ts";
import { userSettings } from "../launch/places.ts";
import { exists } from "../launch/reading.ts";
import { dirname } from "../system/paths.ts";
import { recordsFolder, type Scope } from "./scope.ts";
import type { Undone } from "./settings_file.ts";
import { allRecords, projectOf } from "./undo_record.ts";

export interface UndoResult {
  /** The settings file, if anything was taken out of it. */
  written: string | null;
  /** What was done, and how to undo what was written elsewhere. */
  lines: string[];
}

const UNDO = "claudetto-capture trim --undo";

export function undo({ file, worktreeFile }: Scope): UndoResult {
  const files = worktreeFile ? [file, worktreeFile] : [file];
  const kept = files.flatMap((one) => one.kept());
  const results = files.map((one) => ({ path: one.path, ...one.undo() }));
  const changed = results.filter((one) => one.changed).map(({ path }) => path);
  const outcome = [
    ...changed.length
      ? [`Took what trim had added out of ${changed.join(" and ")}.`]
      : [],
    ...results.flatMap((result) => missingLines(result.path, result)),
  ];
  // With nothing to undo here, the user may have meant any other place.
  const others = allRecords(recordsFolder()).map((record) => record.file)
    .filter((path) => !files.some((one) => one.path === path))
    .filter((path) => !outcome.length || path === userSettings());
  const commands = others.toSorted((a, b) =>
    Number(isGone(a)) - Number(isGone(b))
  )
    .slice(0, FEW_ROWS).flatMap(howToUndo);
  const more = others.length - FEW_ROWS;
  return {
    written: changed[0] ?? null,
    lines: [
      ...outcome.length ? outcome : [
        kept.length || others.length
          ? `trim has added nothing to ${file.path}.`
          : `Nothing to undo: trim has added nothing to ${file.path}.`,
      ],
      ...kept.length ? [`No longer kept: ${kept.join(", ")}.`] : [],
      ...others.length ? ["To undo what it wrote elsewhere:", ...commands] : [],
      ...more > 0
        ? [`  and in ${more} more, listed in ${recordsFolder()}`]
        : [],
    ],
  };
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
