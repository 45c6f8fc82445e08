import type { Diff, SizeChange } from "../sizing/diff.ts";
import { sumOrNull } from "../base/numbers.ts";
import { formatInteger } from "../base/text.ts";
import { columns, folded, paragraphs } from "./columns.ts";
import { partLabel, tokenFigure } from "../format/figures.ts";

/** The changes between two reports, for a terminal. */
export function diffTable({ summary, parts, groups }: Diff): string {
  const { before, after, change } = summary;
  return paragraphs(
    [`${tokenFigure(before)} -> ${tokenFigure(after)} tokens (${
      signed(change)
    })`],
    parts.length ? table("part", parts) : ["No counted part changed."],
    groups.length ? table("group", groups) : [],
  );
}

function table(noun: string, changes: SizeChange[]): string[] {
  const row = (some: SizeChange[], label: string) => [
    signed(sumOrNull(some.map((line) => line.change))),
    tokenFigure(sumOrNull(some.map((line) => line.before))),
    tokenFigure(sumOrNull(some.map((line) => line.after))),
    label,
  ];
  return columns("rrr", [
    ["change", "before", "after", noun],
    ...folded(
      changes,
      (line) => row([line], partLabel(line.name!, line.group)),
      (tail) => row(tail, `${formatInteger(tail.length)} smaller changes`),
    ),
  ]);
}

function signed(change: number | null): string {
  return change === null
    ? "unknown"
    : `${change > 0 ? "+" : ""}${formatInteger(change)}`;
}
