/**
 * What is known of a session comes from the cache or from another thread as a
 * copy, with its own owners, names and lists. A script's thousands of sessions
 * have the same ones, so sharing them saves much of the memory that a history takes.
 */
import { MANY_SUMMARIES } from "../../limits.ts";
import type { OwnerRow } from "../ledger/cost_row.ts";
import type { SessionSummary } from "../ledger/summary.ts";
import { sumOf } from "../pricing/amount.ts";
import { fingerprint } from "../prompt/fingerprint.ts";
import { collectGarbage } from "../base/garbage.ts";
import type { SessionRecord } from "./session_record.ts";

/** Each function makes a fresh value share what it can with the earlier ones, and returns it. */
export interface ValueSharer {
  summary(summary: SessionSummary): SessionSummary;
  record(record: SessionRecord): SessionRecord;
}

export function valueSharer(): ValueSharer {
  const values = new Map<number | string, unknown>();
  let summaries = 0;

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
  ): Fields {
    for (const name of names) object[name] &&= share(object[name]);
    return object;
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

  return {
    summary(summary) {
      if (++summaries < MANY_SUMMARIES) return summary;
      shareFields(
        summary,
        "project",
        "repository",
        "turnsByOwner",
        "uses",
        "warnings",
      );
      if (summary.opening) shareFields(summary.opening, "owners", "model");
      for (const saving of summary.savings) {
        shareFields(saving, "kind", "owner", "option");
        saving.amount = sumOf([saving.amount]);
        saving.largest = saving.largest.map((
          { name, tokens, weight, part },
        ) => (
          { name: share(name), tokens, weight, part, summary: summary.id }
        ));
      }
      summary.costs = summary.costs.map(rebuild);
      if (summaries % MANY_SUMMARIES === 0) collectGarbage();
      return summary;
    },
    record: (record) =>
      shareFields(
        record,
        "models",
        "stopped",
        "audited",
        "totals",
        "refusals",
        "unreadable",
      ),
  };
}
