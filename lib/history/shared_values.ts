/**
 * A summary comes from the cache or from another thread as a copy, with its own
 * owners, names and lists. A script's thousands of sessions have the same ones,
 * so sharing them saves much of the memory that a history takes.
 */
import type { OwnerRow } from "../ledger/cost_row.ts";
import type { SessionSummary } from "../ledger/summary.ts";
import { fingerprint } from "../prompt/fingerprint.ts";

/** Returns a function that makes a fresh summary share what it can with the earlier ones. */
export function valueSharer(): (summary: SessionSummary) => SessionSummary {
  const values = new Map<number | string, unknown>();

  function share<Value>(value: Value): Value {
    if (!value) return value;
    const key = typeof value === "string" ? value : fingerprint(
      JSON.stringify(value instanceof Map ? { map: [...value] } : value),
    );
    return values.getOrInsert(key, value) as Value;
  }

  function shareFields<Fields>(
    object: Fields,
    ...names: (keyof Fields)[]
  ): void {
    for (const name of names) object[name] &&= share(object[name]);
  }

  // An object that is spelt out is smaller than one that was deserialized.
  const rebuild = (row: OwnerRow): OwnerRow => ({
    labels: row.labels,
    kind: share(row.kind),
    owner: share(row.owner),
    group: share(row.group),
    countedTokens: row.countedTokens,
    wasSent: row.wasSent,
    tokens: row.tokens,
    cost: row.cost,
    readCost: row.readCost,
    weight: row.weight,
    unpriced: row.unpriced,
    estimatedTokens: row.estimatedTokens,
    estimatedCost: row.estimatedCost,
  });

  return (summary) => {
    shareFields(
      summary,
      "project",
      "repository",
      "turnsByOwner",
      "uses",
      "warnings",
    );
    if (summary.opening) shareFields(summary.opening, "owners");
    for (const saving of summary.savings) shareFields(saving, "kind", "owner");
    summary.costs = summary.costs.map(rebuild);
    return summary;
  };
}
