/** The bill as the page's rows, which add up to it. */
import { PAGE_ROWS } from "../../../limits.ts";
import { largestFirst } from "../../base/numbers.ts";
import { sumOf } from "../../pricing/amount.ts";
import { type BillRow, billRows } from "../../query/bill_rows.ts";
import { overviewOf } from "../../query/overview.ts";
import type { UsageReport } from "../../query/usage_report.ts";
import { spentOf } from "./spent.ts";
import { type Kind, type OwnerItem, UNSIZED } from "./types.ts";

const WITHOUT_TEXT: Kind[] = [...UNSIZED, "output", "extras"];

export function ownerItems(report: UsageReport, dryRun: boolean): OwnerItem[] {
  const totals = new Map(report.owners.map((total) => [total.owner, total]));
  const unsized = report.owners.find(({ owner }) => owner.kind === "unsized");

  /** Unset unless estimates moved to these rows. */
  function jsonCost(some: BillRow[]): number | undefined {
    const sent = spentOf(
      sumOf(some.map(({ owner }) => totals.get(owner)!.sent)),
    );
    const shown = spentOf(sumOf(some.map(({ amount }) => amount)));
    return sent.cost === shown.cost ? undefined : sent.cost;
  }

  const rows = largestFirst(
    billRows(report).filter(({ owner }) => owner.kind !== "unsized"),
    (row) => row.amount.weight,
  );
  const small = Map.groupBy(
    rows.slice(PAGE_ROWS.owners),
    ({ owner }) => owner.kind as Kind,
  );
  const plain = { basis: "counted", uses: null, turns: 0 } as const;
  return [
    ...rows.slice(0, PAGE_ROWS.owners).map((row) => ({
      ...row.owner,
      kind: row.owner.kind as Kind,
      ...spentOf(row.amount),
      jsonCost: jsonCost([row]),
      basis: row.basis,
      // No model was there to use anything.
      uses: dryRun ? null : row.uses,
      turns: totals.get(row.owner)!.turns,
    })),
    ...[...small].map(([kind, some]) => ({
      ...plain,
      kind,
      ...spentOf(sumOf(some.map((row) => row.amount))),
      jsonCost: jsonCost(some),
      basis: some[0].basis,
      folded: some.length,
    })),
    ...overviewOf(report).filter(({ kind }) => WITHOUT_TEXT.includes(kind))
      .map(({ kind, amount }) => ({
        ...plain,
        kind,
        ...spentOf(amount),
        jsonCost: UNSIZED.includes(kind) ? unsized?.sent.cost : undefined,
      })),
  ];
}
