/** Where the bill went, by kind, for a table or a page. */
import { sum } from "../base/numbers.ts";
import type { CostKind } from "../ledger/cost_row.ts";
import { type Amount, sumOf } from "../pricing/amount.ts";
import { groupCosts, rankBy } from "./group.ts";
import type { OwnerTotal } from "./owners.ts";
import type { UsageReport } from "./usage_report.ts";

export interface KindTotal extends Amount {
  kind: CostKind;
  /** Its owners that have a name and were sent, largest first. */
  owners: OwnerTotal[];
}

/** The mean size of the start that was not recorded, over the turns of the sessions that lack it. */
export function unrecordedTokensATurn(
  { summaries, total }: UsageReport,
): number {
  const turns = sum(summaries.map((one) => one.partial ? one.turns.length : 0));
  const rows = total.rows.filter(({ kind }) => kind === "unrecorded");
  return turns && Math.round(sumOf(rows).tokens / turns);
}

/** Adds up the bill by kind, largest first. */
export function overviewOf(
  { total, owners, measure }: UsageReport,
): KindTotal[] {
  const named = Map.groupBy<string, OwnerTotal>(
    owners.filter(({ owner, tokens }) => owner.name !== undefined && tokens),
    ({ owner }) => owner.kind,
  );
  const kinds = groupCosts(total.rows, ({ kind }) => kind).entries()
    .filter(([, { tokens, cost }]) => tokens || cost)
    .map(([kind, group]) => ({
      ...group,
      kind,
      owners: rankBy(measure, named.get(kind) ?? []),
    }));
  return rankBy(measure, kinds);
}
