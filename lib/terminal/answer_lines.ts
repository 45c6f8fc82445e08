/** A history's limits, comparison and current session as the lines of `--json`. */
import { ownerName } from "../base/owner.ts";
import { isoTime } from "../base/time.ts";
import { rounded } from "../pricing/prices.ts";
import type { Comparison, PeriodTotal } from "../query/comparison.ts";
import type { Now } from "../query/now.ts";
import type { UsageLimit } from "../query/usage_limits.ts";
import { costFields, turnFields } from "./json_fields.ts";

export function nowLine(now: Now): object {
  return {
    type: "now",
    tokens: now.tokens,
    next_turn_usd: now.next_turn_usd,
    cold_turn_usd: now.cold_turn_usd,
    cache_expires: isoTime(now.cacheExpires),
    compact_pays_after: now.compact_pays_after,
  };
}

export function limitLine(limit: UsageLimit): object {
  const fields = turnFields(limit.used.rows);
  return {
    type: "limit",
    kind: limit.kind,
    model: limit.family ?? null,
    from: isoTime(limit.from),
    hit: isoTime(limit.hit),
    resets: isoTime(limit.resets),
    ...fields,
    cache_read_cost_usd: fields.cost_usd === null
      ? null
      : rounded(limit.used.readCost),
  };
}

export function comparisonLines(
  { before, after, effects, modelShifts, changes }: Comparison,
): object[] {
  const period = (total: PeriodTotal) => ({
    from: isoTime(total.since),
    to: isoTime(total.until),
    turns: total.turns,
    ...costFields(total),
  });
  return [
    { type: "comparison", before: period(before), after: period(after) },
    ...Object.entries(effects).map(([name, cost_usd]) => ({
      type: "effect",
      name,
      cost_usd,
      ...name === "prices" && { models: modelShifts },
    })),
    ...changes.map((change) => ({
      type: "change",
      project: change.project,
      at: isoTime(change.at),
      version: change.version,
      previous_version: change.previousVersion,
      owner: ownerName(change.owner),
      tokens: change.tokens,
      cost_usd: change.cost_usd,
    })),
  ];
}
