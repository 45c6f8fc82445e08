/** A report as what a command prints: a table, JSON lines or CSV. */
import { OUTPUT_LINES } from "../../limits.ts";
import { toJsonLines } from "../base/json_lines.ts";
import { comparisonLines, limitLine, nowLine } from "./answer_lines.ts";
import { answerLines } from "./answer_table.ts";
import type { AnsweredReport } from "../query/answers.ts";
import { rowsBy } from "../query/rows.ts";
import { csvOf, rowLine } from "./row_lines.ts";
import type { Key } from "../query/keys.ts";
import { rowsTable } from "./rows_table.ts";
import { runLine, usageLines } from "./usage_lines.ts";
import { usageTable } from "./usage_table.ts";

export interface Format {
  as: "table" | "json" | "csv";
  /** Empty for the default view. */
  by: Key[];
  /** It is of a history or of all runs, so its lines name their session or run. */
  together: boolean;
  columns: number;
}

/** Yields the output in pieces, so that a long one is never held as one text. */
export async function* outputOf(
  report: AnsweredReport,
  format: Format,
): AsyncGenerator<string> {
  const { as, by, together, columns } = format;
  const { summaries, comparison, now, limits = [] } = report;
  const rows = by.length
    ? rowsBy(by, summaries, report.earlier?.summaries)
    : undefined;
  if (as === "csv") return yield csvOf(rows!, by);
  if (as === "table") {
    const layout = { columns, before: answerLines(report, columns, !rows) };
    return yield rows
      ? rowsTable(report, rows, by, layout)
      : usageTable(report, layout);
  }
  yield await toJsonLines([
    runLine(report, together),
    ...now && !rows ? [nowLine(now)] : [],
    ...comparison ? comparisonLines(comparison) : [],
    ...rows ? [] : limits.map(limitLine),
  ]);
  const lines = rows?.values().map((row) => rowLine(row, by)) ??
    usageLines(report, together);
  let piece: object[] = [];
  for (const line of lines) {
    if (piece.push(line) < OUTPUT_LINES) continue;
    yield await toJsonLines(piece);
    piece = [];
  }
  yield await toJsonLines(piece);
}
