/**
 * A compaction ends one conversation and starts another, but to a reader it is
 * one line of work. Such conversations form a chain, which Previous and Next follow.
 */
import type { SessionSummary, Step } from "../../ledger/summary.ts";

/** All main conversations are one chain. Any other is named by the id of its first conversation. */
const MAIN = 0;

/** Returns each conversation's chain. `compacted` has the turns that start from a summary. */
export function chainsOf(
  { turns, conversations }: SessionSummary,
  steps: Step[],
  compacted: Set<number>,
): Map<number | null, number> {
  const stepOf = new Map(steps.map((step) => [step.request, step]));
  const chains = new Map<number | null, number>();
  const chainOfTurn = new Map<number | undefined, number>();
  /** For each thread, the chain of its latest turn that is not a main one. */
  const latest = new Map<string | undefined, number>();
  for (const { request, conversation } of turns) {
    if (conversation === null) continue;
    const { kind } = conversations[conversation - 1];
    const { from, thread } = stepOf.get(request) ?? {};
    const chain = chains.getOrInsertComputed(conversation, () => {
      if (kind === "main") return MAIN;
      if (kind === "compaction") return chainOfTurn.get(from) ?? MAIN;
      const goesOn = kind === "subagent" && compacted.has(request);
      return (goesOn && latest.get(thread)) || conversation;
    });
    chainOfTurn.set(request, chain);
    if (chain !== MAIN && kind !== "side") latest.set(thread, chain);
  }
  return chains;
}
