/** The usage limits that were hit, and what had been used by then. */
import type { Period } from "../base/time.ts";
import type { LimitHit } from "../claude_code/transcript/lines.ts";
import type { TurnRow } from "../ledger/cost_row.ts";
import type { SessionSummary } from "../ledger/summary.ts";
import { type CostGroup, totalOf } from "./group.ts";
import { turnsOf } from "./usage_report.ts";

/** A limit at its first hit, with the turns of its window up to then. */
export interface UsageLimit extends LimitHit {
  used: CostGroup<TurnRow>;
}

/** Returns a name that all refusals of one limit share. */
export function limitName({ kind, resets }: LimitHit): string {
  return `${kind} ${resets}`;
}

/** Returns the first refusal of each limit, in order of time. */
export function firstHits(hits: LimitHit[]): LimitHit[] {
  const inOrder = hits.toSorted((a, b) => a.hit - b.hit);
  return [...Map.groupBy(inOrder, limitName).values()].map(([first]) => first);
}

/** Returns the period from the start of a limit's window up to and including its hit. */
export function periodOf({ from, hit }: LimitHit): Period {
  return { since: from, until: hit + 1 };
}

export function countsTowards(
  { from, hit, family = "" }: LimitHit,
  { replied, labels: { model } }: TurnRow,
): boolean {
  return replied !== undefined && replied >= from && replied <= hit &&
    (model ?? "").includes(family);
}

export function usageLimitOf(
  limit: LimitHit,
  summaries: SessionSummary[],
): UsageLimit {
  const turns = turnsOf(summaries).filter((turn) => countsTowards(limit, turn));
  return { ...limit, used: totalOf(turns) };
}
