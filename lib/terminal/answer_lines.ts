/** A history's answers as the lines of `--json`, and its rows as `--csv`. */
import { stringify } from "@std/csv/stringify";
import { ownerName } from "../base/owner.ts";
import { plain } from "../base/text.ts";
import { isoTime } from "../base/time.ts";
import { dollarsOf } from "../pricing/amount.ts";
import type { Comparison, PeriodTotal } from "../query/comparison.ts";
import type { Row } from "../query/groupings.ts";
import type { Key } from "../query/keys.ts";
import type { Now } from "../query/now.ts";
import type { UsageLimit } from "../query/usage_limits.ts";
import type { Spending } from "../query/usage_report.ts";

export function nowLine(now: Now): object {
  const {
    tokens,
    next_turn_usd,
    cold_turn_usd,
    cacheExpires,
    compact_pays_after,
  } = now;
  return {
    type: "now",
    tokens,
    next_turn_usd,
    cold_turn_usd,
    cache_expires: isoTime(cacheExpires),
    compact_pays_after,
  };
}

export function limitLine(limit: UsageLimit): object {
  return {
    type: "limit",
    kind: limit.kind,
    from: isoTime(limit.from),
    hit: isoTime(limit.hit),
    resets: isoTime(limit.resets),
    ...spent(limit),
    cache_read_cost_usd: limit.cache_read_cost_usd,
  };
}

export function comparisonLines(
  { before, after, effects, changes }: Comparison,
): object[] {
  const period = ({ since, until, turns, cost_usd }: PeriodTotal) => ({
    from: isoTime(since),
    to: isoTime(until),
    turns,
    cost_usd,
  });
  return [
    { type: "comparison", before: period(before), after: period(after) },
    ...Object.entries(effects).map(([name, cost_usd]) => ({
      type: "effect",
      name,
      cost_usd,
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

export function rowLine(
  row: Row,
): object {
  const {
    by,
    typed,
    spending,
    tokens_sent,
    estimated,
    cost_usd,
    before_cost_usd,
  } = row;
  return {
    type: "row",
    by,
    ..."prompt" in by &&
      {
        session: typed?.session ?? null,
        started: isoTime(typed?.started ?? NaN),
      },
    ...spending ? spent(spending) : { tokens_sent, cost_usd },
    estimated_cost_usd: estimated?.tokens ? dollarsOf(estimated) : undefined,
    before_cost_usd,
  };
}

export function csvOf(rows: Row[], keys: Key[]): string {
  const records = rows.map((
    { by, spending, tokens_sent, cost_usd, before_cost_usd },
  ) => ({
    ...Object.fromEntries(keys.map((key) => [key, asCell(by[key] ?? "")])),
    ...spending
      ? {
        turns: spending.requests,
        ...spending.usage,
        unreported_output_tokens: spending.unreported_output_tokens,
      }
      : { tokens_sent },
    cost_usd,
    ...before_cost_usd !== undefined && { before_cost_usd },
  }));
  return stringify(records, { columns: Object.keys(records[0]) });
}

function spent(
  { requests, usage, unreported_output_tokens, cost_usd }: Spending,
): object {
  return { turns: requests, usage, unreported_output_tokens, cost_usd };
}

/** On one line, and with a quote before what a spreadsheet would take for a formula. */
function asCell(text: string): string {
  return plain(text).replace(/^(?=\s*[=+\-@])/, "'");
}
