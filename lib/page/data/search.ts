/** Finding parts among many sessions: in the browser for a file, and on the server when live. */
import { sum } from "../../base/numbers.ts";
import { sumOf } from "../../pricing/amount.ts";
import { rankBy } from "../../query/group.ts";
import type { FoundParts, PartItem, PartQuery } from "./types.ts";

/** Whether a text has every word that is searched for. */
export function matcher(find = ""): (text: string) => boolean {
  const words = find.toLowerCase().split(/\s+/);
  return (text) => {
    const lower = text.toLowerCase();
    return words.every((word) => lower.includes(word));
  };
}

export function partMatcher(
  { find, kind, owner }: PartQuery,
): (part: PartItem) => boolean {
  const matches = matcher(find);
  return (part) =>
    (!kind || part.kind === kind) && (!owner || part.owner === owner) &&
    matches(`${part.name} ${part.owner ?? ""}`);
}

/** Returns a name that is the same for what each session sends again, such as a tool's definition. */
export function identityOf(part: PartItem): string {
  return part.inConversation
    ? `${part.session}\n${part.id}`
    : `${part.kind}\n${part.owner}\n${part.name}`;
}

/** One row for some parts of one identity. The first leads to the text. */
export function addedUp(some: PartItem[]): PartItem {
  return some.length === 1 ? some[0] : {
    ...some[0],
    ...sumOf(some),
    turns: sum(some.map(({ turns }) => turns)),
    alike: sum(some.map(({ alike }) => alike ?? 1)),
  };
}

/** The `most` dearest of the parts that matched. */
export function dearestFound(matched: PartItem[], most: number): FoundParts {
  const dearestFirst = (parts: PartItem[]) =>
    rankBy("weight", rankBy("tokens", parts));
  const rows = [...Map.groupBy(dearestFirst(matched), identityOf).values()]
    .map(addedUp);
  return {
    parts: dearestFirst(rows).slice(0, most),
    cheaper: Math.max(0, rows.length - most),
  };
}
