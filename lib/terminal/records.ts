/** A report for a program to read: JSON lines or CSV. */
import { OUTPUT_LINES } from "../../limits.ts";
import { toJsonLines } from "../base/json_lines.ts";
import type { AnsweredReport } from "../query/answers.ts";
import type { Key } from "../query/keys.ts";
import type { KeyedGroup } from "../query/rows.ts";
import { comparisonLines, limitLine, nowLine } from "./answer_lines.ts";
import { csvOf, rowLine } from "./row_lines.ts";
import { runLine, usageLines } from "./usage_lines.ts";

export interface RecordFormat {
  as: "table" | "json" | "csv";
  /** Empty for the default view. */
  by: Key[];
  /** It is of a history or of all runs, so its lines name their session or run. */
  together: boolean;
}

/** Yields the records in pieces, so that they are never held as one text. `rows` are those of `--by`. */
export async function* recordsOf(
  report: AnsweredReport,
  rows: KeyedGroup[] | undefined,
  { as, by, together }: RecordFormat,
): AsyncGenerator<string> {
  if (as === "csv") return yield csvOf(rows!, by);
  const { comparison, now, limits = [] } = report;
  let piece = [
    runLine(report, together),
    ...now && !rows ? [nowLine(now)] : [],
    ...comparison ? comparisonLines(comparison) : [],
    ...rows ? [] : limits.map(limitLine),
  ];
  const lines = rows?.values().map((row) => rowLine(row, by)) ??
    usageLines(report, together);
  for (const line of lines) {
    if (piece.push(line) < OUTPUT_LINES) continue;
    yield await toJsonLines(piece);
    piece = [];
  }
  yield await toJsonLines(piece);
}
