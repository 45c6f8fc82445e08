/** The usage limits that were hit, and what had been used by then. */
import type { Period } from "../base/time.ts";
import {
  type LimitHit,
  mayShareAccount,
} from "../claude_code/transcript/refusals.ts";
import type { TurnRow } from "../ledger/cost_row.ts";
import type { SessionSummary } from "../ledger/summary.ts";
import { type CostGroup, totalOf } from "./group.ts";
import { turnsOf } from "./usage_report.ts";

/** A limit at its first hit, with the turns of its window up to then. */
export interface UsageLimit extends LimitHit {
  used: CostGroup<TurnRow>;
}

export function isSameLimit(a: LimitHit, b: LimitHit): boolean {
  return a.kind === b.kind && a.resets === b.resets && mayShareAccount(a, b);
}

/** Returns the first refusal of each limit, in order of time, with what its later ones add. */
export function firstHits(hits: LimitHit[]): LimitHit[] {
  const firsts: LimitHit[] = [];
  for (const one of hits.toSorted((a, b) => a.hit - b.hit)) {
    const first = firsts.findLast((earlier) => isSameLimit(earlier, one));
    if (first) {
      first.account ??= one.account;
      first.family ??= one.family;
    } else firsts.push({ ...one });
  }
  return firsts;
}

/** Returns the period from the start of a limit's window up to and including its hit. */
export function periodOf({ from, hit }: LimitHit): Period {
  return { since: from, until: hit + 1 };
}

export function countsTowards(
  limit: LimitHit,
  { replied, labels }: TurnRow,
): boolean {
  const { from, hit, family = "" } = limit;
  return replied !== undefined && replied >= from && replied <= hit &&
    (labels.model ?? "").includes(family) && mayShareAccount(limit, labels);
}

export function usageLimitOf(
  limit: LimitHit,
  summaries: SessionSummary[],
): UsageLimit {
  const turns = turnsOf(summaries).filter((turn) => countsTowards(limit, turn));
  return { ...limit, used: totalOf(turns) };
}
