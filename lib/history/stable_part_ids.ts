/**
 * A part's id is its place in the order in which a session was read, and a
 * session that grew is not read in the same order twice. A live page has ids in
 * its addresses, so there each part keeps the one that it had first.
 */
import { ownerName } from "../base/owner.ts";
import { fingerprint } from "../prompt/fingerprint.ts";
import { zeroAmount } from "../pricing/amount.ts";
import type { PartRow, SessionAnalysis } from "../ledger/summary.ts";

/** Holds the place of a part that a rewritten transcript no longer has. */
const GONE: PartRow = {
  name: "",
  group: "",
  owner: { kind: "client" },
  tokens: 0,
  basis: "estimated",
  amount: zeroAmount(),
  entered: 0,
  turns: 0,
  copies: 0,
  text: () => "",
};

/** Returns a function that renumbers the parts of an analysis. */
export function partIdKeeper(): (analysis: SessionAnalysis) => SessionAnalysis {
  /** For each session, the fingerprints of its parts in the order of their ids. */
  const given = new Map<string, number[]>();

  return (analysis) => {
    const prints = given.getOrInsert(analysis.summary.id, []);
    const unclaimed = Map.groupBy(prints.keys(), (id) => prints[id]);
    const ids = analysis.detail.parts.map(({ owner, text }) => {
      const print = fingerprint([ownerName(owner), text()]);
      return unclaimed.get(print)?.shift() ?? prints.push(print) - 1;
    });
    return renumber(analysis, ids, prints.length);
  };
}

/** `ids` has each part's new place, of `count` places. */
function renumber(
  { summary, detail }: SessionAnalysis,
  ids: number[],
  count: number,
): SessionAnalysis {
  const parts = new Array<PartRow>(count).fill(GONE);
  detail.parts.forEach((part, old) => parts[ids[old]] = part);
  const moved = (old: number) => ids[old];
  return {
    summary: {
      ...summary,
      misses: summary.misses.map((miss) => ({
        ...miss,
        was: moved(miss.was ?? -1),
        now: moved(miss.now ?? -1),
      })),
      savings: summary.savings.map((saving) => ({
        ...saving,
        largest: saving.largest.map((named) => ({
          ...named,
          part: moved(named.part),
        })),
      })),
    },
    detail: {
      parts,
      steps: () =>
        detail.steps().map((step) => ({
          ...step,
          added: step.added.map(moved),
          left: step.left.map(moved),
        })),
    },
  };
}
