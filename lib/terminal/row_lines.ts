/** The rows of `--by` as the lines of `--json`, and as `--csv`. */
import { stringify } from "@std/csv/stringify";
import { plain } from "../base/text.ts";
import { isoTime } from "../base/time.ts";
import type { TurnRow } from "../ledger/cost_row.ts";
import { dollarsOf } from "../pricing/amount.ts";
import { isSplitting, type Key } from "../query/keys.ts";
import { type KeyedGroup, valueOf } from "../query/rows.ts";
import { shareFields, turnFields } from "./json_fields.ts";

const TURN_COLUMNS = [
  "turns",
  "input_tokens",
  "cache_creation_input_tokens",
  "cache_read_input_tokens",
  "output_tokens",
  "unreported_output_tokens",
];

export function rowLine(row: KeyedGroup, keys: Key[]): object {
  const { session, prompt } = row.sample.labels;
  return {
    type: "row",
    by: Object.fromEntries(keys.map((key) => [key, valueOf(row.sample, key)])),
    ...keys.includes("prompt") &&
      { session: prompt ? session : null, started: isoTime(prompt?.started) },
    ...figuresOf(row, keys),
  };
}

export function csvOf(rows: KeyedGroup[], keys: Key[]): string {
  const records = rows.map((row) => {
    const figures = figuresOf(row, keys);
    const cells = keys.map((key) => [key, asCell(valueOf(row.sample, key))]);
    return {
      ...Object.fromEntries(cells),
      ...figures,
      ...figures.usage as object,
    };
  });
  const columns = [
    ...keys,
    ...keys.some(isSplitting) ? ["tokens_sent"] : TURN_COLUMNS,
    "cost_usd",
    ...rows[0]?.before ? ["before_cost_usd"] : [],
    "known_cost_usd",
  ];
  return stringify(records, { columns });
}

function figuresOf(row: KeyedGroup, keys: Key[]): Record<string, unknown> {
  return {
    ...keys.some(isSplitting)
      ? shareFields(row)
      : turnFields(row.rows as TurnRow[], true),
    before_cost_usd: row.before && dollarsOf(row.before),
  };
}

/** Puts a text on one line, with a quote before what a spreadsheet would take for a formula. */
function asCell(text: string | null): string {
  return plain(text ?? "").replace(/^(?=\s*[=+\-@])/, "'");
}
