/** Splits the bill into the page's rows, one for each owner. */
import { PAGE_ROWS } from "../../../limits.ts";
import type { CostKind } from "../../ledger/cost_row.ts";
import { groupCosts, rankBy } from "../../query/group.ts";
import { overviewOf } from "../../query/overview.ts";
import { basisOf } from "../../query/owners.ts";
import type { UsageReport } from "../../query/usage_report.ts";
import { roundAmount } from "./amounts.ts";
import type { OwnerItem } from "./types.ts";

/** These kinds are in no part and have no named owners, so each is one row. */
const WITHOUT_PARTS: CostKind[] = ["unrecorded", "unsized", "output", "extras"];

export function ownerItems(report: UsageReport): OwnerItem[] {
  const owners = rankBy(
    report.measure,
    report.owners.filter(({ owner, tokens }) =>
      tokens && owner.kind !== "unsized"
    ),
  );
  const small = groupCosts(
    owners.slice(PAGE_ROWS.owners),
    ({ owner }) => owner.kind as CostKind,
  );
  const unnamed = { basis: "counted", uses: null, turns: 0 } as const;
  return [
    ...owners.slice(0, PAGE_ROWS.owners).map((total) => ({
      ...total.owner,
      kind: total.owner.kind as CostKind,
      ...roundAmount(total),
      basis: basisOf(total),
      // In a dry run, no model was there to use anything.
      uses: report.dryRun ? null : total.uses,
      turns: total.turns,
    })),
    ...[...small].map(([kind, group]) => ({
      ...unnamed,
      kind,
      ...roundAmount(group),
      basis: basisOf(group.rows[0]),
      folded: group.rows.length,
    })),
    ...overviewOf(report).filter(({ kind }) => WITHOUT_PARTS.includes(kind))
      .map((total) => ({
        ...unnamed,
        kind: total.kind,
        ...roundAmount(total),
      })),
  ];
}
