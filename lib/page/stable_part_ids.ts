/**
 * A part's id is its place in the order in which a session was read, and a
 * session that grew is not read in the same order twice. A live page has ids in
 * its addresses, so there each part keeps the one that it had first.
 */
import { ownerName } from "../base/owner.ts";
import { fingerprint } from "../prompt/fingerprint.ts";
import { zeroAmount } from "../pricing/amount.ts";
import type { Source } from "../ledger/source.ts";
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

export function withStablePartIds(source: Source): Source {
  /** By session, then by id: the fingerprint of the part that has it. */
  const given = new Map<string, number[]>();

  function stable(analysis: SessionAnalysis): SessionAnalysis {
    const prints = given.getOrInsert(analysis.summary.id, []);
    const unclaimed = Map.groupBy(prints.keys(), (id) => prints[id]);
    const ids = analysis.detail.parts.map(({ owner, text }) => {
      const print = fingerprint([ownerName(owner), text()]);
      return unclaimed.get(print)?.shift() ?? prints.push(print) - 1;
    });
    return renumbered(analysis, ids, prints.length);
  }

  return {
    ...source,
    async *changed(onProgress) {
      for await (const one of source.changed(onProgress)) yield stable(one);
    },
    analysis: (id) => source.analysis(id).then((one) => one && stable(one)),
  };
}

/** `ids` has each part's new place, of `count` places. */
function renumbered(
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
      get steps() {
        return detail.steps.map((step) => ({
          ...step,
          added: step.added.map(moved),
          left: step.left.map(moved),
        }));
      },
    },
  };
}
