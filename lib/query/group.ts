/** Adding up cost rows. The screen, `--by`, JSON, CSV and the page all do it here. */
import { largestFirst } from "../base/numbers.ts";
import { type Amount, type Measure, sumOf } from "../pricing/amount.ts";

/** Some rows, and their sum. */
export interface CostGroup<Row> extends Amount {
  rows: Row[];
}

export function totalOf<Row extends Amount>(rows: Row[]): CostGroup<Row> {
  return { ...sumOf(rows), rows };
}

/**
 * Adds up the rows that have the same key, in the order that the keys first come.
 *
 * @example groupCosts(turns, (turn) => turn.labels.model).get("claude-opus-5")?.cost
 */
export function groupCosts<Row extends Amount, Key>(
  rows: Iterable<Row>,
  keyOf: (row: Row) => Key,
): Map<Key, CostGroup<Row>> {
  return new Map(
    Map.groupBy(rows, keyOf).entries()
      .map(([key, some]) => [key, totalOf(some)]),
  );
}

/** Returns the amounts as a list, largest first. */
export function rankBy<Ranked extends Amount>(
  measure: Measure,
  amounts: Iterable<Ranked>,
): Ranked[] {
  return largestFirst([...amounts], (amount) => amount[measure]);
}
