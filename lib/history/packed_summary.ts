/** A summary as it passes between threads and lies in the cache: in a form that is quick to load. */
import type { Opening, SessionSummary } from "../ledger/summary.ts";
import { packTurns, unpackTurns } from "./packed_turns.ts";
import { parseOnce, shareTexts } from "./shared_values.ts";

export type PackedSummary = ReturnType<typeof packSummary>;

export function packSummary(summary: SessionSummary) {
  const { turns, costs, uses, opening, ...rest } = summary;
  const asJson = (value: object) => JSON.stringify(value);
  return {
    turns: packTurns(turns),
    costs: { ...costs, subjects: costs.subjects.map(asJson) },
    uses,
    openingOwners: opening?.owners.map(asJson) ?? [],
    rest: asJson({ ...rest, opening: opening && { ...opening, owners: [] } }),
  };
}

export function unpackSummary(packed: PackedSummary): SessionSummary {
  const { labels, subjects, figures } = packed.costs;
  const rest: SessionSummary = JSON.parse(packed.rest);
  shareTexts([rest, ...new Set([...labels, ...packed.turns.labels])]);
  if (rest.opening) {
    rest.opening.owners = packed.openingOwners.map(
      parseOnce<Opening["owners"][0]>,
    );
  }
  return Object.assign(rest, {
    turns: unpackTurns(packed.turns),
    costs: {
      labels,
      subjects: subjects.map(parseOnce),
      // Without a copy, they would hold all the bytes that they were loaded from.
      figures: figures.slice(),
    },
    uses: packed.uses,
  });
}
