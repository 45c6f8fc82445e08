/** Forks, resumes and backups copy lines. Each reply counts in the earliest session that holds it. */
import { sum } from "../base/numbers.ts";
import { NO_OVERLAP, type Overlap } from "./selection.ts";
import {
  itemsWith,
  type KeyedItem,
  type RunningTotal,
  type SessionRecord,
} from "./session_record.ts";

/** What all copies of an item share. */
interface Claim {
  counted: KeyedItem;
  output: number;
  stopped: boolean;
}

/** For each session, what the others say of it. They are given earliest first. */
export function overlapsOf(records: SessionRecord[]): Overlap[] {
  const shared = sharedKeys(records);
  const byKey = new Map<number, Claim>();
  const totals = new Map<unknown, RunningTotal[]>();

  function claim(item: KeyedItem): Claim {
    const { keys, output, stopped, audited } = item;
    const claim = keys.map((key) => byKey.get(key)).find(Boolean) ??
      { counted: item, output, stopped };
    if (claim.counted.audited && !audited) claim.counted = item;
    claim.output = Math.max(claim.output, output);
    claim.stopped ||= stopped;
    for (const key of keys) byKey.set(key, claim);
    return claim;
  }

  const claimed = records.map((record) =>
    [...itemsWith(record, shared).values()].map((item) => ({
      item,
      claim: claim(item),
    }))
  );
  return records.map((record, at) => {
    const starts = new Set(record.totals.map(({ start }) => start));
    const earlierTotals = [...starts].flatMap((start) =>
      totals.get(start) ?? []
    );
    for (const total of record.totals) {
      totals.getOrInsert(total.start, []).push(total);
    }
    if (!claimed[at].length && !earlierTotals.length) return NO_OVERLAP;
    const overlap: Overlap = {
      copies: new Set(),
      finals: new Map(),
      earlierTotals,
    };
    for (
      const { item, claim: { counted, output, stopped } } of claimed[at]
    ) {
      const [key] = item.keys;
      if (counted !== item) overlap.copies.add(key);
      if (output > item.output || stopped && !item.stopped) {
        overlap.finals.set(key, { output, stopped });
      }
    }
    return overlap;
  });
}

/** Few are in more than one session, and sorting finds them faster than a map of all would. */
function sharedKeys(records: SessionRecord[]): Set<number> {
  const all = new Float64Array(sum(records.map(({ keys }) => keys.length)));
  let filled = 0;
  for (const { keys } of records) {
    all.set(keys, filled);
    filled += keys.length;
  }
  // Equal keys need only be neighbours, and their bits sort three times as fast as their values.
  new BigUint64Array(all.buffer).sort();
  const shared = new Set<number>();
  for (let at = 1; at < all.length; at++) {
    if (all[at] === all[at - 1]) shared.add(all[at]);
  }
  return shared;
}
