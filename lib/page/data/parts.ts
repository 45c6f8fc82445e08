/** Chooses the parts that the page lists, for one session and for many. */
import { LARGEST_IN_CONVERSATION, PAGE_ROWS } from "../../../limits.ts";
import type { CostKind } from "../../ledger/cost_row.ts";
import type { SessionAnalysis } from "../../ledger/summary.ts";
import { largestFirst, sum } from "../../base/numbers.ts";
import { addUpParts, identityOf } from "./search.ts";
import { roundAmount } from "./amounts.ts";
import type { PartItem } from "./types.ts";

/** A part, with how much it matters that the page has it. */
export interface RankedPart {
  item: PartItem;
  rank: number;
}

/** Returns the parts that some turn carried or that a miss names, costliest first. */
export function rankedParts(
  { summary: session, detail }: SessionAnalysis,
): RankedPart[] {
  // A miss links to the parts that changed, so the cost of the miss adds to their rank.
  const evidence = new Map<number | undefined, number>();
  for (const { was, now, amount } of session.misses) {
    evidence.set(was, amount.weight).set(now, amount.weight);
  }
  const ranked = detail.parts.flatMap((part, id): RankedPart[] => {
    if (!part.turns && !evidence.has(id)) return [];
    const { name, owner, tokens, basis, entered, turns, copies, amount } = part;
    return [{
      // A dry run has no bill to weigh by.
      rank: (amount.weight || amount.tokens / 1e9) + (evidence.get(id) ?? 0),
      item: {
        session: session.id,
        id,
        name,
        kind: owner.kind as CostKind,
        owner: owner.name,
        size: Math.round(tokens),
        basis,
        entered,
        turns,
        copies,
        inConversation: part.group === "conversation" || undefined,
        ...roundAmount(amount, 6),
      },
    }];
  });
  return largestFirst(ranked, ({ rank }) => rank);
}

/** Keeps the few of one session's parts that can matter among those of many sessions. */
export function keepLargest(parts: RankedPart[]): RankedPart[] {
  return structuredClone([
    ...mergeAlike(parts.filter(({ item }) => !item.inConversation)),
    ...parts.filter(({ item }) => item.inConversation)
      .slice(0, LARGEST_IN_CONVERSATION),
  ]);
}

/** Returns the largest parts of many sessions. A part that every session sends, such as a tool, is one row. */
export function largestOfAll(parts: RankedPart[]): PartItem[] {
  return largestFirst(mergeAlike(parts), ({ rank }) => rank)
    .slice(0, PAGE_ROWS.parts).map(({ item }) => item);
}

function mergeAlike(parts: RankedPart[]): RankedPart[] {
  const alike = Map.groupBy(parts, ({ item }) => identityOf(item));
  return [...alike.values()].map((some) => ({
    rank: sum(some.map(({ rank }) => rank)),
    item: addUpParts(
      largestFirst(some, ({ rank }) => rank).map(({ item }) => item),
    ),
  }));
}
