/** The usage limits that were hit, and what had been used by then. */
import type { Period } from "../base/time.ts";
import type { LimitHit } from "../claude_code/transcript/lines.ts";
import type { SessionSummary, TurnRow } from "../ledger/summary.ts";
import { rounded } from "../pricing/prices.ts";
import { readCostOf } from "./turn_bill.ts";
import { type Spending, spendingOf } from "./usage_report.ts";

/** A limit at its first hit, with the turns of its window up to then. */
export interface UsageLimit extends LimitHit, Spending {
  cache_read_cost_usd: number | null;
}

/** Equal for the refusals of one limit. */
export function limitName({ kind, resets }: LimitHit): string {
  return `${kind} ${resets}`;
}

/** The first refusal of each limit, in order of time. */
export function firstHits(hits: LimitHit[]): LimitHit[] {
  const inOrder = hits.toSorted((a, b) => a.hit - b.hit);
  return [...Map.groupBy(inOrder, limitName).values()].map(([first]) => first);
}

/** From the start of its window up to and with its hit. */
export function periodOf({ from, hit }: LimitHit): Period {
  return { since: from, until: hit + 1 };
}

export function countsTowards(
  { from, hit, family = "" }: LimitHit,
  { replied, model }: TurnRow,
): boolean {
  return replied >= from && replied <= hit && (model ?? "").includes(family);
}

export function usageLimitOf(
  limit: LimitHit,
  summaries: SessionSummary[],
): UsageLimit {
  const turns = summaries.flatMap(({ turns }) =>
    turns.filter((turn) => countsTowards(limit, turn))
  );
  const spending = spendingOf(turns);
  const readCost = spending.cost_usd === null
    ? null
    : rounded(readCostOf(turns));
  return { ...limit, ...spending, cache_read_cost_usd: readCost };
}
