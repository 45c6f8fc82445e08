/** Tells the main thread, subagents and side requests apart, from bodies alone. */
import { PARENT_CANDIDATES } from "../../limits.ts";
import { largestFirst } from "../base/numbers.ts";
import type { Trace } from "./trace.ts";

/**
 * Gives each request, in order, the earlier one that it continues: the longest
 * whose last words stand at the same place in it. An edit further back, or a
 * change of tools, system or model, does not start a new conversation.
 */
export function parentFinder(): (trace: Trace) => Trace | undefined {
  const byLastWords = new Map<number, Trace[]>();
  const key = ({ said }: Trace, at: number) => said[at] + at;

  return (trace) => {
    let parent: Trace | undefined;
    for (let at = trace.said.length - 1; at >= 0 && !parent; at--) {
      const fitting = byLastWords.get(key(trace, at))?.filter((earlier) =>
        continues(trace, earlier)
      );
      [parent] = largestFirst(
        fitting ?? [],
        (earlier) =>
          Number(trace.sender === earlier.sender) +
          Number(same(trace.tools, earlier.tools)) +
          Number(same(trace.system, earlier.system)),
      );
    }
    if (trace.said.length) {
      const own = key(trace, trace.said.length - 1);
      byLastWords.set(
        own,
        [trace, ...byLastWords.get(own) ?? []].slice(0, PARENT_CANDIDATES),
      );
    }
    return parent;
  };
}

/**
 * Numbers conversations from 1, by request number. Where two requests continue
 * the same one, the branch that lasts longer keeps the conversation.
 */
export function numberConversations(traces: Trace[]): Map<number, number> {
  const lastsUntil = new Map<Trace, number>();
  const heirs = new Map<Trace, Trace>();
  for (const trace of traces.toReversed()) {
    const until = lastsUntil.get(trace) ?? trace.n;
    if (trace.parent && until > (lastsUntil.get(trace.parent) ?? 0)) {
      lastsUntil.set(trace.parent, until);
      heirs.set(trace.parent, trace);
    }
  }
  const numbers = new Map<number, number>();
  let count = 0;
  for (const trace of traces) {
    const { n, parent } = trace;
    numbers.set(
      n,
      parent && heirs.get(parent) === trace ? numbers.get(parent.n)! : ++count,
    );
  }
  return numbers;
}

function continues(trace: Trace, earlier: Trace): boolean {
  const shared = earlier.said.filter((print, at) => print === trace.said[at]);
  if (shared.length * 2 < earlier.said.length) return false;
  // Two conversations can both say "go on"; the answer before it differs.
  const before = earlier.said.length - 2;
  if (earlier.answered) return earlier.said[before] === trace.said[before];
  // Opening words alone prove little: a title request repeats them.
  const [sameTools, sameSystem] = [
    trace.tools.length > 0 && same(trace.tools, earlier.tools),
    same(trace.system, earlier.system),
  ];
  return trace.sender === earlier.sender &&
    (trace.answered || sameTools || sameSystem);
}

function same(a: number[], b: number[]): boolean {
  return a.length === b.length && a.every((print, at) => print === b[at]);
}
