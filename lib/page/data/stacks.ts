/** Splits each turn's prompt by kind, so that the kinds add up to what was billed. */
import { sum } from "../../base/numbers.ts";
import type { CostKind, TurnRow } from "../../ledger/cost_row.ts";
import type { PartRow, SessionSummary, Step } from "../../ledger/summary.ts";
import { firstPromptTokens } from "../../pricing/bill.ts";
import type { TurnItem } from "./types.ts";

type Stack = TurnItem["stack"];

export function stacksOf(
  { turns, costs }: SessionSummary,
  parts: PartRow[],
  steps: Step[],
): Map<TurnRow, Stack> {
  const sizes = sizesOf(parts, steps);
  const lacksStart = costs.subjects.some(({ kind }) => kind === "unrecorded");
  /** For each conversation, the tokens that its first bill has beyond its parts. */
  const starts = new Map<number | null, number>();
  return new Map(turns.map((turn) => {
    const { usage, request, conversation } = turn;
    const billed = usage ? firstPromptTokens(usage) : 0;
    const stack = fitToBill(sizes.get(request) ?? {}, billed);
    const rest = Math.max(0, billed - sum(Object.values(stack)));
    const start = lacksStart && billed
      ? Math.min(rest, starts.getOrInsert(conversation, rest))
      : 0;
    if (start) stack.unrecorded = start;
    if (rest > start) stack.unsized = rest - start;
    return [turn, stack];
  }));
}

/** Returns, for each request, the tokens of its parts by kind. */
function sizesOf(parts: PartRow[], steps: Step[]): Map<number, Stack> {
  const stacks = new Map<number, Stack>();
  for (const { request, from, added, left } of steps) {
    const stack = { ...stacks.get(from!) };
    for (const [ids, sign] of [[added, 1], [left, -1]] as const) {
      for (const id of ids) {
        const kind = parts[id].owner.kind as CostKind;
        stack[kind] = (stack[kind] ?? 0) + sign * parts[id].tokens;
      }
    }
    stacks.set(request, stack);
  }
  return stacks;
}

/** Rounds sizes to whole tokens, and scales them down if the bill is smaller than their sum. */
function fitToBill(sizes: Stack, billed: number): Stack {
  const scale = billed ? Math.min(1, billed / sum(Object.values(sizes))) : 1;
  const stack: Stack = {};
  // Rounding the running total keeps the sum exact.
  let [exact, shown] = [0, 0];
  for (const [kind, tokens] of Object.entries(sizes)) {
    exact += tokens * scale;
    const share = Math.round(exact) - shown;
    if (share > 0) shown += stack[kind as CostKind] = share;
  }
  return stack;
}
