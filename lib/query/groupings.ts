/** `--by`: the turns of some sessions, added up by their labels. */
import { ownerName } from "../base/owner.ts";
import { dayOf, mondayOf } from "../base/time.ts";
import type { SessionSummary, Slice, TurnRow } from "../ledger/summary.ts";
import { add, type Amount, dollarsOf, zeroAmount } from "../pricing/amount.ts";
import { isSplitting, isTime, type Key, type TurnKey } from "./keys.ts";
import { readCostOf } from "./turn_bill.ts";
import { type Spending, spendingOf } from "./usage_report.ts";

/** A turn, or the turns of one day and model. */
type Labelled = Pick<TurnRow, "replied" | "model" | "labels">;
type Value = string | null;

/** What a turn belongs to, by each key. */
export const TURN_KEYS = {
  day: ({ replied }) => dayOf(replied),
  week: ({ replied }) => mondayOf(dayOf(replied)),
  month: ({ replied }) => dayOf(replied)?.slice(0, 7),
  model: ({ model }) => model,
  session: (_, { id }) => id,
  project: (_, { repository }) => repository,
  branch: ({ labels }) => labels?.branch,
  version: ({ labels }) => labels?.version,
  agent: ({ labels }) => labels?.agent,
  skill: ({ labels }) => labels?.skill,
  effort: ({ labels }) => labels?.effort,
  entrypoint: ({ labels }) => labels?.entrypoint,
  prompt: ({ labels }) => labels?.prompt?.text,
} satisfies Record<
  TurnKey,
  (turn: Labelled, summary: SessionSummary) => Value | undefined
>;

export interface Row {
  by: Partial<Record<Key, Value>>;
  /** Equal for the same row of another period. */
  id: string;
  /** By `prompt`: which typing it is. */
  typed?: { session: string; started: number };
  /** Null if a turn of it has no price. */
  cost_usd: number | null;
  /** What reading the cache cost of that. */
  readCost: number;
  /** Either of these two is set: the second where turns are split. */
  spending?: Spending;
  tokens_sent?: number;
  /** Where turns are split: its parts that have only an estimate. Their cost is in the row `unsized`. */
  estimated?: Amount;
  /** Under `--compare`. */
  before_cost_usd?: number | null;
}

/** Dearest first, or in order of time where a key is a time. `before` is the earlier period's. */
export function rowsOf(
  summaries: SessionSummary[],
  keys: Key[],
  before?: SessionSummary[],
): Row[] {
  const group = keys.some(isSplitting) ? splitRows : turnRows;
  const rows = group(summaries, keys);
  if (!before) return sorted(rows, keys);
  const earlier = new Map(group(before, keys).map((row) => [row.id, row]));
  for (const row of rows) {
    row.before_cost_usd = earlier.has(row.id)
      ? earlier.get(row.id)!.cost_usd
      : 0;
    earlier.delete(row.id);
  }
  const gone = earlier.values().map((row) => ({
    ...row,
    ...row.spending
      ? { spending: { ...spendingOf([]), cost_usd: 0 } }
      : { tokens_sent: 0, estimated: zeroAmount() },
    cost_usd: 0,
    readCost: 0,
    before_cost_usd: row.cost_usd,
  }));
  return sorted([...rows, ...gone], keys);
}

/** Which row a turn is in. */
export function placeOf(
  turn: Labelled,
  summary: SessionSummary,
  keys: TurnKey[],
): Pick<Row, "by" | "id" | "typed"> {
  const by = Object.fromEntries(
    keys.map((key) => [key, TURN_KEYS[key](turn, summary) ?? null]),
  );
  const prompt = keys.includes("prompt") && turn.labels?.prompt;
  const typed = prompt
    ? { session: summary.id, started: prompt.started }
    : undefined;
  return { by, typed, id: JSON.stringify([by, typed]) };
}

function turnRows(summaries: SessionSummary[], keys: Key[]): Row[] {
  const groups = new Map<
    string,
    { place: ReturnType<typeof placeOf>; turns: TurnRow[] }
  >();
  for (const summary of summaries) {
    let [last, turns] = [undefined as TurnRow | undefined, [] as TurnRow[]];
    for (const turn of summary.turns) {
      if (!last || !isLabelledAlike(last, turn)) {
        const place = placeOf(last = turn, summary, keys as TurnKey[]);
        turns = groups.getOrInsert(place.id, { place, turns: [] }).turns;
      }
      turns.push(turn);
    }
  }
  return [...groups.values()].map(({ place, turns }) => {
    const spending = spendingOf(turns);
    return {
      ...place,
      spending,
      cost_usd: spending.cost_usd,
      readCost: readCostOf(turns),
    };
  });
}

function isLabelledAlike(a: Labelled, b: Labelled): boolean {
  return a.labels === b.labels && a.model === b.model &&
    dayOf(a.replied) === dayOf(b.replied);
}

function splitRows(summaries: SessionSummary[], keys: Key[]): Row[] {
  const split = keys.find(isSplitting)!;
  const others = keys.filter((key) => key !== split) as TurnKey[];
  const groups = new Map<
    string,
    { by: Row["by"]; amount: Amount; estimated: Amount }
  >();
  for (const summary of summaries) {
    for (const slice of summary.slices) {
      const place = placeOf(slice, summary, others);
      for (
        const [name, amount, estimated = zeroAmount()] of sharesOf(
          slice,
          summary,
          split,
        )
      ) {
        if (!amount.tokens && !amount.cost && !estimated.tokens) continue;
        const group = groups.getOrInsertComputed(`${place.id} ${name}`, () => ({
          by: Object.fromEntries(
            keys.map((key) => [key, key === split ? name : place.by[key]]),
          ),
          amount: zeroAmount(),
          estimated: zeroAmount(),
        }));
        add(group.amount, amount);
        add(group.estimated, estimated);
      }
    }
  }
  // Shares of a bill are fractions. What one row's rounding leaves goes to the next.
  let carried = 0;
  return [...groups].map(([id, { by, amount, estimated }]) => {
    const tokens_sent = Math.round(amount.tokens + carried) || 0;
    carried += amount.tokens - tokens_sent;
    return {
      by,
      id,
      tokens_sent,
      estimated,
      cost_usd: dollarsOf(amount),
      readCost: amount.readCost,
    };
  });
}

type Share = [name: string, sent: Amount, estimated?: Amount];

function sharesOf(slice: Slice, summary: SessionSummary, split: Key): Share[] {
  return [
    ...(slice.owners ?? summary.owners).map((
      { owner, sent, estimated },
    ): Share => [
      split === "kind" ? owner.kind : ownerName(owner),
      sent,
      estimated,
    ]),
    ["output", slice.output],
    ["extras", slice.extras],
  ];
}

function sorted(rows: Row[], keys: Key[]): Row[] {
  const times = keys.filter(isTime);
  const timeOf = ({ by }: Row) =>
    times.map((key) => by[key] ?? "~").sort().join();
  const order = (a: string, b: string) => Number(a > b) - Number(a < b);
  return rows.sort((a, b) =>
    order(timeOf(a), timeOf(b)) || (b.cost_usd ?? -1) - (a.cost_usd ?? -1) ||
    (b.before_cost_usd ?? 0) - (a.before_cost_usd ?? 0) || order(a.id, b.id)
  );
}
