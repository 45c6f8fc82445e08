/** Turns an allocation into an amount for each part, so that they add up to the prompts' bill. */
import {
  add,
  type Amount,
  asEstimate,
  sumOf,
  zeroAmount,
} from "../pricing/amount.ts";
import type { Allocation } from "./allocate_cost.ts";
import type { Node } from "./prompt_tree.ts";
import { type Size, tokensUnder } from "./sizes.ts";
import type { UniquePart } from "./unique_parts.ts";

export interface PromptAmounts {
  parts: Map<UniquePart, Amount>;
  /** The start of the prompts, where the client did not record it. */
  unrecorded: Amount;
  /** All else that no part holds. */
  unsized: Amount;
}

const FIGURES = ["tokens", "cost", "readCost", "weight"] as const;

export function promptAmounts(
  nodes: Node[],
  sizes: Size[],
  allocation: Allocation,
): PromptAmounts {
  const parts = new Map<UniquePart, Amount>();
  for (const [unique, amount] of allocation.boundaryCost) {
    parts.set(unique, { ...amount });
  }
  for (const { id, model, uniqueParts } of nodes) {
    for (const unique of allocation.turns[id] ? uniqueParts : []) {
      const amount = parts.getOrInsertComputed(unique, zeroAmount);
      add(
        amount,
        allocation.perToken[id]!,
        tokensUnder(sizes[unique.id], model),
      );
    }
  }
  const { sized = [], estimated = [] } = Object.groupBy(
    parts.keys(),
    ({ id }) => sizes[id].basis === "estimated" ? "estimated" : "sized",
  );
  const amountsOf = (some: UniquePart[]) => some.map((one) => parts.get(one)!);
  // A dry run has no bill, so there is nothing that its estimates must fit.
  if (allocation.total.weight) {
    shrinkToFit(
      amountsOf(estimated),
      remainder(allocation.total, amountsOf(sized)),
    );
  }
  roundTokens(amountsOf([...sized, ...estimated]));
  for (const unique of estimated) {
    parts.set(unique, asEstimate(parts.get(unique)!));
  }

  const inNoPart = remainder(allocation.total, [...parts.values()]);
  const unrecorded = { ...allocation.unrecordedStart };
  shrinkToFit([unrecorded], inNoPart);
  roundTokens([unrecorded]);
  return { parts, unrecorded, unsized: remainder(inNoPart, [unrecorded]) };
}

/** Returns what is left of a whole after some shares of it. That is never negative, and never an estimate. */
function remainder(whole: Amount, shares: Amount[]): Amount {
  const taken = sumOf(shares);
  const left = { ...zeroAmount(), unpriced: whole.unpriced };
  for (const figure of FIGURES) {
    const difference = whole[figure] - taken[figure];
    // Shares that fill the whole can miss it by the noise of adding floats.
    if (difference > 1e-12 * whole[figure]) left[figure] = difference;
  }
  return left;
}

/** Scales the amounts down, if together they exceed `room`. */
function shrinkToFit(amounts: Amount[], room: Amount): void {
  const total = sumOf(amounts);
  for (const figure of FIGURES.filter((one) => total[one] > room[one])) {
    const scale = room[figure] / total[figure];
    for (const amount of amounts) amount[figure] *= scale;
  }
}

/** Scaling leaves fractions of tokens. Carrying them on keeps the sum exact. */
function roundTokens(amounts: Amount[]): void {
  let carried = 0;
  for (const amount of amounts) {
    const exact = amount.tokens + carried;
    amount.tokens = Math.max(0, Math.round(exact));
    carried = exact - amount.tokens;
  }
}
