/** Some summaries added together: one run, all runs of a folder, or a history. */
import { sumOrNull } from "../base/numbers.ts";
import { type Finding, findingsOf } from "../findings/findings.ts";
import type { OwnerRow, TurnRow } from "../ledger/cost_row.ts";
import type { SessionSummary } from "../ledger/summary.ts";
import { type Measure, measureOf } from "../pricing/amount.ts";
import { rounded } from "../pricing/prices.ts";
import { type CostGroup, rankBy, totalOf } from "./group.ts";
import { ownerRowsOf, type OwnerTotal, ownerTotals, USABLE } from "./owners.ts";
import { warningsOf } from "./warnings.ts";

export interface UsageReport {
  summaries: SessionSummary[];
  turns: TurnRow[];
  /** The bill, with a row for each owner and group. */
  total: CostGroup<OwnerRow>;
  /** What every view of this report ranks by. */
  measure: Measure;
  /** Whether it is of dry runs alone. */
  dryRun: boolean;
  /** Largest first, as are the findings. */
  owners: OwnerTotal[];
  /** They are worked out on first use, since a table by some key shows none. */
  readonly findings: Finding[];
  /** Calls and loads by the owner's name, and by `plugin:<name>`. */
  uses: Map<string, number>;
  /** The dollars that the client's own totals hold beyond the replies. Null if it kept none. */
  beyondReplies: number | null;
  warnings: string[];
}

export function usageReportOf(summaries: SessionSummary[]): UsageReport {
  const turns = turnsOf(summaries);
  // Beside real runs, a dry run's parts would be tokens that no bill has.
  const real = summaries.filter((summary) => !summary.dryRun);
  const counted = real.length ? real : summaries;
  const total = totalOf(ownerRowsOf(counted));
  const { owners, uses } = ownerTotals(total.rows, summaries);
  const offered = owners.filter(({ owner }) => USABLE.includes(owner.kind));
  let findings: Finding[] | undefined;
  return {
    summaries,
    turns,
    total,
    measure: measureOf(total),
    dryRun: summaries.length > 0 && !real.length,
    owners: rankBy("tokens", owners),
    get findings() {
      return findings ??= real.length ? findingsOf(real, offered) : [];
    },
    uses,
    beyondReplies: rounded(
      sumOrNull(summaries.map((summary) => summary.beyondReplies)),
    ),
    warnings: warningsOf(summaries, turns),
  };
}

/** Lists the turns of all summaries. A loop is several times quicker than `flatMap`. */
export function turnsOf(summaries: SessionSummary[]): TurnRow[] {
  const all: TurnRow[] = [];
  for (const { turns } of summaries) for (const turn of turns) all.push(turn);
  return all;
}
