import { type Bill, promptTokens } from "./bill.ts";
import { costOf, dollarsFor, type Rates, rounded, WEIGHTS } from "./prices.ts";

/** Some tokens, summed over the turns that carried them, and what they cost. */
export interface Amount {
  tokens: number;
  /** In dollars, of the turns that have a price. */
  cost: number;
  /** What reading the cache cost of that. */
  readCost: number;
  /** The cost at `WEIGHTS`, which needs no price. */
  weight: number;
  /** Whether some of it has no price, so that `cost` is too low. */
  unpriced: boolean;
}

export function zeroAmount(): Amount {
  return { tokens: 0, cost: 0, readCost: 0, weight: 0, unpriced: false };
}

/** Adds `times` of an amount to `total`, and gives `total`. */
export function add(total: Amount, amount: Amount, times = 1): Amount {
  total.tokens += amount.tokens * times;
  total.cost += amount.cost * times;
  total.readCost += amount.readCost * times;
  total.weight += amount.weight * times;
  total.unpriced ||= amount.unpriced;
  return total;
}

export function sumOf(amounts: Iterable<Amount>): Amount {
  const total = zeroAmount();
  for (const amount of amounts) add(total, amount);
  return total;
}

/** What a bill comes to. Its `tokens` are the prompt's. */
export function amountOf(bill: Bill, rates: Rates | undefined): Amount {
  return {
    tokens: promptTokens(bill),
    cost: rates ? costOf(bill, rates) : 0,
    readCost: dollarsFor(bill.cache_read, rates?.cache_read ?? 0),
    weight: costOf(bill, WEIGHTS),
    unpriced: !rates,
  };
}

/** Dollars, or null if they are not all known. */
export function dollarsOf({ cost, unpriced }: Amount): number | null {
  return unpriced ? null : rounded(cost);
}
