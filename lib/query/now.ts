/** Where a session's main conversation stands: what its next turn costs, and whether to compact. */
import { turnsUntilCompactingPays } from "../findings/compaction.ts";
import { turnsIn } from "../findings/savings.ts";
import type { SessionSummary } from "../ledger/summary.ts";
import {
  LIFE_MS,
  passesOf,
  promptTokens,
  writtenTokens,
} from "../pricing/bill.ts";
import { dollarsFor, type Rates, rounded, WEIGHTS } from "../pricing/prices.ts";
import { billFor } from "./turn_tokens.ts";

/** All figures are null after a compaction that has had no reply. Costs are also for a model with no price. */
export interface Now {
  /** The last prompt with its reply. */
  tokens: number | null;
  /** For sending that again as a cache read, and as a cache write. */
  next_turn_usd: number | null;
  cold_turn_usd: number | null;
  /** Unset if nothing is cached, or the last turn has no time. */
  cacheExpires?: number;
  /** How long its cache lasts after a turn. */
  cacheLifeMs?: number;
  /** In turns. Null if it never does. */
  compact_pays_after: number | null;
}

/** Undefined if the session has no main conversation. */
export function nowOf(summary: SessionSummary): Now | undefined {
  const turns = turnsIn(summary, ["main"]);
  const last = turns.at(-1);
  if (!last) return undefined;
  if (summary.justCompacted) {
    return {
      tokens: null,
      next_turn_usd: null,
      cold_turn_usd: null,
      compact_pays_after: null,
    };
  }

  const bills = turns.map(billFor);
  const isCached = bills.some((bill) => bill.cache_read || writtenTokens(bill));
  const lastWrite = bills.findLast(writtenTokens);
  // Where a prompt has both, its end has the shorter lifetime.
  const isForAnHour = lastWrite && !lastWrite.cache_write_5m;
  const [read, write]: (keyof Rates)[] = isCached
    ? ["cache_read", isForAnHour ? "cache_write_1h" : "cache_write_5m"]
    : ["input", "input"];
  const lastPass = passesOf(last.usage!).at(-1)!;
  const tokens = promptTokens(lastPass) + lastPass.output +
    last.estimatedTokens;
  const { fixed } = summary.conversations[last.conversation! - 1];
  const cacheLifeMs = LIFE_MS[isForAnHour ? "1h" : "5m"];
  const rates = last.rates ?? WEIGHTS;
  const dollarsAt = (rate: keyof Rates) =>
    last.rates ? rounded(dollarsFor(tokens, rates[rate])) : null;
  return {
    tokens,
    next_turn_usd: dollarsAt(read),
    cold_turn_usd: dollarsAt(write),
    cacheExpires: isCached && last.started !== undefined
      ? last.started + cacheLifeMs
      : undefined,
    cacheLifeMs,
    compact_pays_after: turnsUntilCompactingPays(tokens, fixed, {
      read: rates[read],
      write: rates[write],
      output: rates.output,
    }),
  };
}
