/** Which of a session's replies count: those in the period that are no copy of an earlier session's. */
import { dayOf, isWithin, type Period } from "../base/time.ts";
import { mayShareAccount } from "../claude_code/transcript/refusals.ts";
import type { Prices } from "../pricing/prices.ts";
import { fingerprint } from "../prompt/fingerprint.ts";
import {
  itemsWith,
  type KeyedItem,
  type RunningTotal,
  type SessionRecord,
} from "./session_record.ts";

/** Which replies are wanted. */
export interface ReplyFilter extends Period {
  /** Only the models with this in their id. */
  family?: string;
  /** Leaves out the replies that are known to be another account's. */
  account?: number;
}

/** What other sessions say of this one's items, each by one of its keys. */
export interface Overlap {
  /** The items that an earlier session has. */
  copies: Set<number>;
  /** The replies of which another session has a later line. */
  finals: Map<number, { output: number; stopped: boolean }>;
  /** The totals of earlier sessions that this one's go on from. */
  earlierTotals: RunningTotal[];
}

export const NO_OVERLAP: Overlap = {
  copies: new Set(),
  finals: new Map(),
  earlierTotals: [],
};

export interface ReplySelection extends Overlap {
  filter: ReplyFilter;
}

/** Returns the selection for a session that shares no reply with another. */
export function withoutOverlap(filter: ReplyFilter): ReplySelection {
  return { filter, ...NO_OVERLAP };
}

export function isCopy({ keys }: KeyedItem, { copies }: Overlap): boolean {
  return copies.size > 0 && keys.some((key) => copies.has(key));
}

/** Whether an item counts in its session. */
export function isSelected(
  item: KeyedItem,
  selection: ReplySelection,
): boolean {
  return passes(selection.filter, item) &&
    !isCopy(item, selection);
}

/** Whether any reply of a session counts. */
export function hasReplies(
  record: SessionRecord,
  { filter, copies }: ReplySelection,
): boolean {
  const copied = itemsWith(record, copies);
  const { models, times, accounts } = record;
  return models.some((model, at) =>
    model !== null && !copied.has(at) &&
    passes(filter, { time: times[at], model, account: accounts[at] })
  );
}

function passes(
  filter: ReplyFilter,
  { time, model, account }: Pick<KeyedItem, "time" | "model" | "account">,
): boolean {
  return isWithin(time, filter) && mayShareAccount({ account }, filter) &&
    (!filter.family || Boolean(model?.includes(filter.family)));
}

/**
 * Changes whenever the summary would, for the same files. It holds how many items
 * the period leaves out, so that a period which cuts no session hits the cache.
 * It also holds how many fall on each day, which depends on the time zone.
 */
export function summaryCacheKey(
  { times, accounts }: SessionRecord,
  { filter, copies, finals, earlierTotals }: ReplySelection,
  prices: Prices,
): number {
  const byDay = Map.groupBy(times, dayOf);
  return fingerprint([
    times.filter((time) => time !== undefined && time < filter.since).length,
    times.filter((time) => !isWithin(time, filter)).length,
    filter.family ?? "",
    accounts.filter((account) => !mayShareAccount({ account }, filter)),
    [...byDay].map(([day, some]) => [day, some.length]),
    [...copies],
    [...finals],
    earlierTotals,
    [...prices],
  ]);
}
