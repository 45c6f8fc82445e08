/** What other sessions need to know of one, whatever the period and the prices. */
import type { Refusal } from "../claude_code/transcript/refusals.ts";

/** A session's items, as one list for each field. That loads faster than objects, and few are needed as objects. */
interface Items {
  times: (number | undefined)[];
  models: (string | null)[];
  accounts: (number | undefined)[];
  /** Each item's `ReplyState`, as JSON. Only an item that another session shares needs it. */
  states: string;
  /** The keys of all items, and for each the place of its item. */
  keys: Float64Array;
  itemOfKey: Uint32Array;
}

type ReplyState = [output: number, stopped: boolean, audited: boolean];

export interface SessionRecord extends Items {
  totals: RunningTotal[];
  refusals: Refusal[];
  /** How many lines or records could not be used. */
  damage: number;
  /** The files that could not be opened. */
  unreadable: [path: string, reason: string][];
}

/** What counts in one session and one period only: a reply, a use or a running total. */
export interface KeyedItem {
  time?: number;
  /** Null unless this is a reply. */
  model: string | null;
  account?: number;
  output: number;
  stopped: boolean;
  /** It is only in Cowork's audit log, so any transcript that has it comes first. */
  audited: boolean;
  /** Items that share a key are copies of each other. */
  keys: number[];
}

/** What the client thinks that it has spent. */
export interface RunningTotal {
  /** Equal for the totals that grew from one start, also across resumes and forks. */
  start: unknown;
  dollars: number;
}

/** Makes an item that is not a reply. */
export function itemAt(
  time: number | undefined,
  keys: number[] = [],
): KeyedItem {
  return { keys, time, model: null, output: 0, stopped: false, audited: false };
}

export function recordedItems(all: KeyedItem[]): Items {
  return {
    times: all.map(({ time }) => time),
    models: all.map(({ model }) => model),
    accounts: all.map(({ account }) => account),
    states: JSON.stringify(
      all.map((item): ReplyState => [item.output, item.stopped, item.audited]),
    ),
    keys: Float64Array.from(all.flatMap(({ keys }) => keys)),
    itemOfKey: Uint32Array.from(
      all.flatMap(({ keys }, at) => keys.map(() => at)),
    ),
  };
}

/** Finds the items that have any of the wanted keys, by their place. Each lists only those keys. */
export function itemsWith(
  { times, models, states, keys, itemOfKey }: Items,
  wanted: Set<number>,
): Map<number, KeyedItem> {
  const found = new Map<number, KeyedItem>();
  let parsed: ReplyState[] | undefined;
  function itemIn(place: number): KeyedItem {
    parsed ??= JSON.parse(states) as ReplyState[];
    const [output, stopped, audited] = parsed[place];
    const [time, model] = [times[place], models[place]];
    return { keys: [], time, model, output, stopped, audited };
  }
  for (let at = 0; wanted.size && at < keys.length; at++) {
    if (wanted.has(keys[at])) {
      found.getOrInsertComputed(itemOfKey[at], itemIn).keys.push(keys[at]);
    }
  }
  return found;
}
