/** What Claude Code's own running total holds beyond the replies in a transcript. */
import type { Json } from "../base/json.ts";
import { largestFirst, sum } from "../base/numbers.ts";
import { timeOf } from "../claude_code/transcript/lines.ts";
import { type Amount, sumOf } from "../pricing/amount.ts";
import { itemAt, type KeyedItem, type RunningTotal } from "./session_record.ts";

/** One `cost-state` line. Its `time` is that of the line before it. */
export interface Mark extends RunningTotal, KeyedItem {
  /** The time of the line after it. */
  before: number;
}

/** A reply's cost at list prices, which the client's total uses. */
export interface ReplyCost extends Amount {
  started?: number;
}

/** Gives the function that takes each line of the main conversation, and adds to `marks`. */
export function markCollector(marks: Mark[]): (line: Json) => void {
  let lastTimed: Json = {};
  return (line) => {
    const { type, timestamp, startTime: start, totalCostUSD: dollars } = line;
    const open = marks.at(-1)?.before === Infinity ? marks.at(-1) : undefined;
    if (type === "cost-state" && typeof dollars === "number") {
      if (open && open.start === start) marks.pop();
      marks.push({
        ...itemAt(timeOf(lastTimed)),
        start,
        dollars,
        before: Infinity,
      });
    } else if (timestamp) {
      lastTimed = line;
      if (open) open.before = timeOf(line) ?? Infinity;
    }
  };
}

/**
 * The total that a session's first mark grew from. A fork's goes on from that of
 * the session it was made of, and is unknown if that was not read.
 */
export function openingTotal(
  { start, dollars }: Mark,
  earlierTotals: RunningTotal[],
  isFork: boolean,
): number | undefined {
  const earlier = earlierTotals.filter((total) => total.start === start);
  if (!earlier.length && isFork) return undefined;
  return earlier.reduce(
    (most, total) =>
      total.dollars <= dollars ? Math.max(most, total.dollars) : most,
    0,
  );
}

/** Returns the dollars by which the client's total grew beyond the replies, or undefined if it kept none for the wanted marks. */
export function costBeyondReplies(
  marks: Mark[],
  replies: ReplyCost[],
  isWanted: (mark: Mark) => boolean,
  opening: (mark: Mark) => number | undefined,
): number | undefined {
  const totals = new Map<unknown, number>();
  const waiting = largestFirst(replies, ({ started }) => started);
  const gaps: number[] = [];
  for (const mark of marks) {
    const from = totals.get(mark.start) ?? opening(mark);
    totals.set(mark.start, mark.dollars);
    const paid: ReplyCost[] = [];
    while (waiting.length && (waiting.at(-1)!.started ?? 0) < mark.before) {
      paid.push(waiting.pop()!);
    }
    const { cost, unpriced } = sumOf(paid);
    if (from === undefined || !isWanted(mark) || unpriced) continue;
    gaps.push(mark.dollars - from - cost);
  }
  return gaps.length ? Math.max(0, sum(gaps)) : undefined;
}
