/** Rounds and adds up amounts for the page. */
import { sum } from "../../base/numbers.ts";
import { type Amount, sumOf } from "../../pricing/amount.ts";
import type { TurnTotal } from "./types.ts";

/** Copies only the figures of an amount, and rounds them, since digits that nobody sees would fill the page. */
export function roundAmount(amount: Amount, decimals = 10): Amount {
  const round = (figure: number) => Number(figure.toFixed(decimals));
  return {
    tokens: Math.round(amount.tokens),
    cost: round(amount.cost),
    readCost: round(amount.readCost),
    weight: round(amount.weight),
    unpriced: amount.unpriced,
    estimatedTokens: Math.round(amount.estimatedTokens),
    estimatedCost: round(amount.estimatedCost),
  };
}

export function turnTotalOf(turns: Amount[]): TurnTotal {
  return { ...roundAmount(sumOf(turns)), turns: turns.length };
}

export function sumOfTurns(totals: TurnTotal[]): TurnTotal {
  return { ...sumOf(totals), turns: sum(totals.map(({ turns }) => turns)) };
}
