/** Where the bill went, by kind, for a table or a page. */
import { largestFirst } from "../base/numbers.ts";
import { add, type Amount, sumOf, zeroAmount } from "../pricing/amount.ts";
import { type BillRow, billRows } from "./bill_rows.ts";
import type { BillKind } from "../format/labels.ts";
import type { UsageReport } from "./usage_report.ts";

export interface KindRow {
  kind: BillKind;
  amount: Amount;
  /** What estimates add to that, or take from `unsized`. */
  estimated: Amount;
  /** Those that have a name, largest first. */
  owners: BillRow[];
}

/** Dollars where all are known, else weighted tokens, else (as in a dry run) tokens. */
export function measureOf(
  { total }: UsageReport,
): "cost" | "weight" | "tokens" {
  return !total.weight
    ? "tokens"
    : total.cost && !total.unpriced
    ? "cost"
    : "weight";
}

/** Largest first. The rows add up to the report's total. */
export function overviewOf(report: UsageReport): KindRow[] {
  const measure = measureOf(report);
  const ranked = <Row extends { amount: Amount }>(rows: Row[]) =>
    largestFirst(rows, ({ amount }) => amount[measure]);
  const byKind = Map.groupBy(billRows(report), ({ owner }) => owner.kind);
  const rows = [...byKind].flatMap(([kind, some]): KindRow[] => {
    const amount = sumOf(some.map((row) => row.amount));
    const estimated = add(
      { ...amount },
      sumOf(some.map((row) => row.sent)),
      -1,
    );
    if (kind === "unsized") return splitUnsized(amount, estimated, report);
    const owners = ranked(some.filter(({ owner }) => owner.name !== undefined));
    return [{ kind: kind as BillKind, amount, estimated, owners }];
  });
  const { output, extras, unreported_output_tokens: unreported } = report;
  rows.push(
    {
      ...rowOf("output", output),
      estimated: add(zeroAmount(), output, unreported / output.tokens || 0),
    },
    rowOf("extras", extras),
  );
  return ranked(
    rows.filter(({ amount }) => amount.tokens >= 0.5 || amount.cost > 1e-9),
  );
}

function rowOf(kind: BillKind, amount: Amount): KindRow {
  return { kind, amount, estimated: zeroAmount(), owners: [] };
}

/** `all` is what is left of `unsized` once estimates have moved to their owners. */
function splitUnsized(
  all: Amount,
  estimated: Amount,
  { unrecordedStart }: UsageReport,
): KindRow[] {
  const start = unrecordedStart.weight > all.weight ? all : unrecordedStart;
  return [
    rowOf("unrecorded", start),
    { ...rowOf("unsized", add({ ...all }, start, -1)), estimated },
  ];
}
