/** The fields in which JSON lines and CSV give an amount. */
import type { TurnRow } from "../ledger/cost_row.ts";
import { type Amount, dollarsOf, sumOf } from "../pricing/amount.ts";
import { rounded } from "../pricing/prices.ts";
import { usageOf } from "../query/turn_tokens.ts";

type Fields = Record<string, unknown>;

/** `cost_usd` is null if some of the amount has no price, and `known_cost_usd` is the rest. */
export function costFields(amount: Amount, isKnown = true): Fields {
  return {
    cost_usd: isKnown ? dollarsOf(amount) : null,
    known_cost_usd: rounded(amount.cost),
  };
}

/** Describes some turns. Their cost is not known if none of them was answered. */
export function turnFields(
  turns: TurnRow[],
  isKnown: boolean = turns.some((turn) => turn.isAnswered),
): Fields {
  const total = sumOf(turns);
  return {
    turns: turns.length,
    usage: usageOf(turns),
    unreported_output_tokens: total.estimatedTokens,
    ...costFields(total, isKnown),
  };
}

/** Describes a share of some turns, such as an owner's. The estimates are in its totals too. */
export function shareFields(amount: Amount, isKnown = true): Fields {
  const { tokens, estimatedTokens, estimatedCost } = amount;
  const costs = costFields(amount, isKnown);
  return {
    tokens_sent: tokens,
    ...costs,
    ...estimatedTokens > 0 && {
      estimate: estimatedTokens,
      estimated_cost_usd: costs.cost_usd === null
        ? null
        : rounded(estimatedCost),
    },
  };
}
