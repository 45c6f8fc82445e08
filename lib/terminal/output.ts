/** A report as what a command prints: a table, JSON lines or CSV. */
import type { AnsweredReport } from "../query/answers.ts";
import { rowsBy } from "../query/rows.ts";
import { answerLines } from "./answer_table.ts";
import type { RecordFormat } from "./records.ts";
import { rowsTable } from "./rows_table.ts";
import { usageTable } from "./usage_table.ts";

export interface Format extends RecordFormat {
  columns: number;
}

export async function* outputOf(
  report: AnsweredReport,
  format: Format,
): AsyncGenerator<string> {
  const { as, by, columns } = format;
  const rows = by.length
    ? rowsBy(by, report.summaries, report.earlier?.summaries)
    : undefined;
  if (as !== "table") {
    // A table, the usual case, needs none of their libraries.
    const { recordsOf } = await import("./records.ts");
    return yield* recordsOf(report, rows, format);
  }
  const layout = { columns, before: answerLines(report, columns, !rows) };
  yield rows ? rowsTable(report, rows, by, layout) : usageTable(report, layout);
}
