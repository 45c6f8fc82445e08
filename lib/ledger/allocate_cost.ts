/** Spreads each turn's bill over its parts, each at the rate of its place. */
import { sum } from "../base/numbers.ts";
import { add, type Amount, amountOf, zeroAmount } from "../pricing/amount.ts";
import {
  type Bill,
  billOf,
  PROMPT_RATES,
  promptTokens,
} from "../pricing/bill.ts";
import { type BilledTurn, isBilled, type PricedTurn } from "./priced_turn.ts";
import type { UniquePart } from "./unique_parts.ts";
import { dollarsFor, WEIGHTS } from "../pricing/prices.ts";
import { type Size, tokensUnder } from "./sizes.ts";
import { AREAS } from "./request_paths.ts";
import type { IndexedRequest } from "./indexed_request.ts";
import { type Node, runningTotals } from "./prompt_tree.ts";
import { unrecordedStarts } from "./unrecorded_start.ts";

export interface Allocation {
  /** By a node's id, what one token in it cost over all turns. Only the nodes that they carried have this. */
  perToken: (Amount | undefined)[];
  /** By a node's id, how many turns carried it. */
  turns: Uint32Array;
  /** What a part cost beyond that, where a rate ended inside its node. */
  boundaryCost: Map<UniquePart, Amount>;
  /** All prompts that were billed. If none was, their sized parts. */
  total: Amount;
  /** What came to the start of prompts that was not recorded. */
  unrecordedStart: Amount;
}

/**
 * A prompt is billed from its start: cache reads, then writes, then fresh input.
 * So a bill is a few charges that each reach from the start to some place. Each
 * is put on the last node that it covers, and at the end handed up the tree.
 * Returns a function that does this for any of the turns.
 */
export function costAllocator(
  nodes: Node[],
  sizes: Size[],
  pricedTurns: PricedTurn[],
): (charged: PricedTurn[]) => Allocation {
  const sizeOf = ({ id }: UniquePart, { model }: Node) =>
    sizes[id].basis === "estimated" ? 0 : tokensUnder(sizes[id], model);
  /** By node, from the root to its end: the sized tokens, and the unsized ones. */
  const sized = runningTotals(
    nodes,
    (node) => sum(node.uniqueParts.map((unique) => sizeOf(unique, node))),
  );
  const promptTotal = (indexed: IndexedRequest, totals: number[]) =>
    sum(AREAS.map((area) => totals[indexed[area].id]));
  const unsizedIn = ({ passes, indexed }: BilledTurn) =>
    promptTokens(passes[0]) - promptTotal(indexed, sized);
  const growths = unsizedGrowths(pricedTurns, unsizedIn);
  const unsized = runningTotals(nodes, (node) => growths.get(node) ?? 0);

  const starts = unrecordedStarts(pricedTurns, sizes);
  const anyBilled = pricedTurns.some(isBilled);

  function charge(
    { perToken, boundaryCost }: Allocation,
    indexed: IndexedRequest,
    bill: Bill,
    turn: PricedTurn,
  ): void {
    const { rates } = turn;
    const billed = promptTokens(bill);
    const recorded = Math.max(0, billed - (starts.get(turn)?.unsized ?? 0));
    // Sized parts shrink to fit the bill. Unsized growth shrinks to fit what they leave.
    const scale = Math.min(1, recorded / (promptTotal(indexed, sized) || 1));
    const left = billed - scale * promptTotal(indexed, sized);
    const unsizedScale = Math.min(
      1,
      left / (promptTotal(indexed, unsized) || 1),
    );
    const endOf = ({ id }: Node) =>
      scale * sized[id] + unsizedScale * unsized[id];
    // What has no known place is taken to lie at the front, as the preamble does.
    const front = left - unsizedScale * promptTotal(indexed, unsized);

    function chargeUpTo(room: number, rate: Amount): void {
      for (const area of AREAS) {
        let node = indexed[area];
        let split: Node | undefined;
        if (room < 0) return;
        for (; endOf(node) > room; node = node.parent!) split = node;
        add(perToken[node.id] ??= zeroAmount(), rate, scale);
        room -= endOf(node);
        if (!split) continue;
        for (const unique of split.uniqueParts) {
          const tokens = Math.min(room, scale * sizeOf(unique, split));
          if (tokens) {
            add(
              boundaryCost.getOrInsertComputed(unique, zeroAmount),
              rate,
              tokens,
            );
          }
          room -= tokens;
        }
        return;
      }
    }

    let end = 0;
    const used = PROMPT_RATES.filter((rate) => bill[rate]);
    used.forEach((rate, at) => {
      const next = used[at + 1];
      const above = (all?: typeof rates) =>
        all ? dollarsFor(1, all[rate] - (next ? all[next] : 0)) : 0;
      end += bill[rate];
      chargeUpTo(next ? end - front : Infinity, {
        ...zeroAmount(),
        tokens: next ? 0 : 1,
        cost: above(rates),
        readCost: rate === "cache_read" ? dollarsFor(1, rates?.[rate] ?? 0) : 0,
        weight: above(WEIGHTS),
        unpriced: !rates,
      });
    });
  }

  return (charged) => {
    const allocation: Allocation = {
      perToken: new Array(nodes.length),
      turns: new Uint32Array(nodes.length),
      boundaryCost: new Map(),
      total: zeroAmount(),
      unrecordedStart: zeroAmount(),
    };
    const { perToken, turns, total, unrecordedStart } = allocation;
    for (const turn of charged) {
      const { indexed, passes, rates } = turn;
      for (const bill of passes) {
        add(total, amountOf({ ...bill, output: 0 }, rates));
        const start = starts.get(turn)?.unrecorded;
        if (start) add(unrecordedStart, amountOf(startOf(bill, start), rates));
      }
      if (!indexed || anyBilled && !passes.length) continue;
      for (const area of AREAS) turns[indexed[area].id]++;
      for (const bill of passes) charge(allocation, indexed, bill, turn);
      if (passes.length) continue;
      // With no bill at all, as in a dry run, what was sent is all there is to show.
      for (const area of AREAS) {
        (perToken[indexed[area].id] ??= zeroAmount()).tokens++;
      }
      total.tokens += promptTotal(indexed, sized);
    }
    for (let id = nodes.length - 1; id >= 0; id--) {
      const { parent } = nodes[id];
      if (!parent || !turns[id]) continue;
      add(perToken[parent.id] ??= zeroAmount(), perToken[id] ??= zeroAmount());
      turns[parent.id] += turns[id];
    }
    return allocation;
  };
}

/** What each turn added to the prompt beyond its sized parts, by its last message. */
function unsizedGrowths(
  pricedTurns: PricedTurn[],
  unsizedIn: (turn: BilledTurn) => number,
): Map<Node, number> {
  const growths = new Map<Node, number>();
  for (const turn of pricedTurns.filter(isBilled)) {
    const { before, indexed: { messages, model } } = turn;
    if (before?.indexed.model !== model || !messages.depth) continue;
    const growth = unsizedIn(turn) - unsizedIn(before);
    growths.getOrInsert(messages, Math.max(0, growth));
  }
  return growths;
}

/** The bill for the first `tokens` of a prompt. */
function startOf(bill: Bill, tokens: number): Bill {
  const start = billOf({});
  for (const rate of PROMPT_RATES) {
    start[rate] = Math.min(bill[rate], tokens);
    tokens -= start[rate];
  }
  return start;
}
