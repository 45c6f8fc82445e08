/** The one shape in which tokens and their cost are passed around. */
import { type Bill, promptTokens } from "./bill.ts";
import { costOf, dollarsFor, type Rates, rounded, WEIGHTS } from "./prices.ts";

/** Some tokens, summed over the turns that carried them, and what they cost. */
export interface Amount {
  tokens: number;
  /** The cost in dollars of the turns that have a price. */
  cost: number;
  /** How much of that cost was for reading the cache. */
  readCost: number;
  /** The cost at `WEIGHTS`, which ranks amounts that have no price. */
  weight: number;
  /** Whether some of it has no price, so that `cost` is too low. */
  unpriced: boolean;
  /** How much of `tokens` and of `cost` is only an estimate. */
  estimatedTokens: number;
  estimatedCost: number;
}

export function zeroAmount(): Amount {
  return {
    tokens: 0,
    cost: 0,
    readCost: 0,
    weight: 0,
    unpriced: false,
    estimatedTokens: 0,
    estimatedCost: 0,
  };
}

/** Adds an amount, multiplied by `times`, to `total`. Returns `total`. */
export function add<Total extends Amount>(
  total: Total,
  amount: Amount,
  times = 1,
): Total {
  total.tokens += amount.tokens * times;
  total.cost += amount.cost * times;
  total.readCost += amount.readCost * times;
  total.weight += amount.weight * times;
  total.unpriced ||= amount.unpriced;
  total.estimatedTokens += amount.estimatedTokens * times;
  total.estimatedCost += amount.estimatedCost * times;
  return total;
}

export function sumOf(amounts: Iterable<Amount>): Amount {
  const total = zeroAmount();
  for (const amount of amounts) add(total, amount);
  return total;
}

/** Prices a bill. The amount's `tokens` are those of the prompt alone. */
export function amountOf(bill: Bill, rates: Rates | undefined): Amount {
  return {
    tokens: promptTokens(bill),
    cost: rates ? costOf(bill, rates) : 0,
    readCost: dollarsFor(bill.cache_read, rates?.cache_read ?? 0),
    weight: costOf(bill, WEIGHTS),
    unpriced: !rates,
    estimatedTokens: 0,
    estimatedCost: 0,
  };
}

/** Returns the same amount, marked as an estimate through and through. */
export function asEstimate(amount: Amount): Amount {
  return {
    ...amount,
    estimatedTokens: amount.tokens,
    estimatedCost: amount.cost,
  };
}

/** Returns the cost in dollars, or null if some of it has no price. */
export function dollarsOf({ cost, unpriced }: Amount): number | null {
  return unpriced ? null : rounded(cost);
}

/** Returns what the amount would have cost if reading the cache were free. */
export function costWithoutReads({ cost, readCost }: Amount): number {
  return Math.max(0, cost - readCost);
}

/** The field by which amounts are ranked, and of which shares are taken. */
export type Measure = "cost" | "weight" | "tokens";

/** Chooses dollars if all are known, else weighted tokens, and plain tokens if nothing was billed. */
export function measureOf(total: Amount): Measure {
  if (!total.weight) return "tokens";
  return total.cost && !total.unpriced ? "cost" : "weight";
}
