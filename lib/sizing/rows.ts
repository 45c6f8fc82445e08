import { MERGED_ROWS, PARTS } from "../../limits.ts";
import { largestFirst, sum } from "../base/numbers.ts";
import { ownerName } from "../base/owner.ts";
import { formatInteger } from "../base/text.ts";
import type { Part } from "../prompt/part.ts";
import { lengthOf } from "./measure.ts";

/** What is counted and gets a line: a part, or several of one group and owner. */
export interface PartRow extends Part {
  /** How many parts it stands for, if more than one. */
  merged?: number;
}

/**
 * At most `PARTS` rows for these parts. Tools, then the largest parts, keep a
 * row each, and the others share one for each group and owner. `beyond` has
 * the parts for which even that leaves no row.
 */
export function withinLimit(
  parts: Part[],
): { rows: PartRow[]; beyond: Part[] } {
  if (parts.length <= PARTS) return { rows: parts, beyond: [] };
  const lengths = new Map(parts.map((part) => [part, lengthOf(part)]));
  const sharedRows = Math.min(MERGED_ROWS, new Set(parts.map(keyOf)).size);
  function priorityOf(part: Part): number {
    // Thinking is counted in a way of its own, so it cannot share a row.
    if (part.trait === "thinking") return Infinity;
    return part.kind === "tool" ? Number.MAX_VALUE : lengths.get(part)!;
  }
  const single = new Set(
    largestFirst(parts, priorityOf).slice(0, PARTS - sharedRows),
  );
  const shared = largestFirst(
    [...Map.groupBy(parts.filter((part) => !single.has(part)), keyOf).values()]
      .map((some) => ({
        some,
        bytes: sum(some.map((part) => lengths.get(part))),
      })),
    ({ bytes }) => bytes,
  ).map(({ some }) => some);
  return {
    rows: [...single, ...shared.slice(0, sharedRows).map(merge)],
    beyond: shared.slice(sharedRows).flat(),
  };
}

function keyOf({ group, owner }: Part): string {
  return `${group}\n${ownerName(owner)}`;
}

function merge(parts: Part[]): PartRow {
  if (parts.length === 1) return parts[0];
  const [{ kind, group, owner, path }] = parts;
  return {
    ...{ kind, group, owner, path },
    name: `${formatInteger(parts.length)} smaller parts of ${ownerName(owner)}`,
    spans: parts.flatMap((part) => part.spans),
    merged: parts.length,
  };
}
