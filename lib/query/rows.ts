/** The rows of `--by`: the cost rows of some sessions, added up by their labels. */
import { ownerName } from "../base/owner.ts";
import { mondayOf } from "../base/time.ts";
import type { CostRow, OwnerRow, TurnRow } from "../ledger/cost_row.ts";
import type { SessionSummary } from "../ledger/summary.ts";
import {
  type Amount,
  measureOf,
  sumOf,
  zeroAmount,
} from "../pricing/amount.ts";
import { type CostGroup, groupCosts, totalOf } from "./group.ts";
import { isSplitting, isTime, type Key } from "./keys.ts";
import { ownerRowsOf } from "./owners.ts";
import { turnsOf } from "./usage_report.ts";

/** One row of the table. It adds up turns, or owners if a key splits turns. */
export interface KeyedGroup extends CostGroup<TurnRow | OwnerRow> {
  /** One of the rows that it stands for, which has its value for each key. */
  sample: TurnRow | OwnerRow;
  /** Under `--compare`, what the same row came to in the earlier period. */
  before?: Amount;
}

/** Returns what a cost row belongs to under a key, or null if that was not recorded. */
export function valueOf(
  { labels, kind, owner }: CostRow & Partial<OwnerRow>,
  key: Key,
): string | null {
  switch (key) {
    case "week":
      return mondayOf(labels.day);
    case "month":
      return labels.day?.slice(0, "YYYY-MM".length) ?? null;
    case "prompt":
      return labels.prompt?.text ?? null;
    case "kind":
      return owner?.kind ?? kind!;
    case "owner":
      return owner ? ownerName(owner) : kind!;
    default:
      return labels[key] ?? null;
  }
}

/** Groups by these keys. The costliest comes first, or the earliest where a key is a time. */
export function rowsBy(
  keys: Key[],
  summaries: SessionSummary[],
  earlierSummaries?: SessionSummary[],
): KeyedGroup[] {
  const groups = groupByKeys(keys, summaries);
  const earlier = earlierSummaries && groupByKeys(keys, earlierSummaries);
  const ids = [...new Set([...groups.keys(), ...earlier?.keys() ?? []])].sort();
  const rows = ids.map((id): KeyedGroup => ({
    ...groups.get(id) ?? totalOf([]),
    sample: (groups.get(id) ?? earlier!.get(id)!).rows[0],
    before: earlier && (earlier.get(id) ?? zeroAmount()),
  }));
  const measure = measureOf(sumOf(rows));
  const times = keys.filter(isTime);
  // A row with no date goes last, as `~` sorts after every digit.
  const timeOf = ({ sample }: KeyedGroup) =>
    times.map((key) => valueOf(sample, key) ?? "~").sort().join();
  const order = (a: string, b: string) => Number(a > b) - Number(a < b);
  return rows.sort((a, b) =>
    order(timeOf(a), timeOf(b)) || b[measure] - a[measure] ||
    (b.before?.[measure] ?? 0) - (a.before?.[measure] ?? 0)
  );
}

function groupByKeys(
  keys: Key[],
  summaries: SessionSummary[],
): Map<string, CostGroup<TurnRow | OwnerRow>> {
  function idOf(row: CostRow): string {
    const { session, prompt } = row.labels;
    // The same words, typed again, are another prompt.
    const typing = keys.includes("prompt") && prompt && [session, prompt.id];
    return JSON.stringify([keys.map((key) => valueOf(row, key)), typing || 0]);
  }
  if (keys.some(isSplitting)) {
    const rows = ownerRowsOf(summaries, idOf);
    return groupCosts(rows.filter(({ tokens, cost }) => tokens || cost), idOf);
  }
  // Many turns share their labels, and making an id is the slow part.
  const ids = new Map<CostRow["labels"], string>();
  return groupCosts(
    turnsOf(summaries),
    (turn) => ids.getOrInsertComputed(turn.labels, () => idOf(turn)),
  );
}
