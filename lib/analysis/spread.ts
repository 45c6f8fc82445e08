/** Spreads one request's bill over its parts, each at the rate of its place. */
import { sum } from "../base/numbers.ts";
import { type Bill, PROMPT_RATES, promptTokens } from "./bill.ts";
import { dollarsFor, type Rates } from "./prices.ts";

/** A part's share of the bills so far. */
export interface Share {
  /** Its size in one request. */
  tokens: number | null;
  /** In characters, which stand in for a size that is not known. */
  length: number;
  cost: number | null;
  /** Whether some request that carried it had no price. */
  unpriced: boolean;
}

export interface Billed {
  bill: Bill;
  rates?: Rates;
  /** In the order of the prompt. */
  carried: Share[];
  /** The preamble and wrappers of the latest sized request. */
  rest: number;
}

/**
 * What was billed and not sized goes to `unsized`. It lies partly at the front,
 * as the rest, and partly where the parts without a size are, by their length.
 */
export function spread(
  { bill, rates, carried, rest }: Billed,
  unsized: Share,
): void {
  const billed = promptTokens(bill);
  const sized = sum(carried.map((part) => part.tokens));
  const left = Math.max(0, billed - sized);
  const lengths = sum(
    carried.map(({ tokens, length }) => tokens === null ? length : 0),
  );
  const front = lengths ? Math.min(rest, left) : left;
  const scale = sized > billed ? billed / sized : 1;
  unsized.tokens = (unsized.tokens ?? 0) + left;

  let [at, paid] = [0, 0];
  function place(part: Share, tokens: number): void {
    if (!rates) return void (part.unpriced = true);
    const before = paid;
    paid = costUpTo(at += tokens, bill, rates);
    part.cost = (part.cost ?? 0) + paid - before;
  }
  place(unsized, front);
  for (const part of carried) {
    if (part.tokens !== null) place(part, part.tokens * scale);
    else if (part.length) {
      place(unsized, (left - front) * part.length / lengths);
    }
  }
}

/** What the first `tokens` of a prompt cost. */
function costUpTo(tokens: number, bill: Bill, rates: Rates): number {
  let cost = 0;
  for (const rate of PROMPT_RATES) {
    cost += dollarsFor(Math.max(0, Math.min(tokens, bill[rate])), rates[rate]);
    tokens -= bill[rate];
  }
  return cost;
}
