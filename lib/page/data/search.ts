/** Finds parts among many sessions. This runs in the browser for a file, and on the server for a live page. */
import { sum } from "../../base/numbers.ts";
import { sumOf } from "../../pricing/amount.ts";
import { rankBy } from "../../query/group.ts";
import type { FoundParts, PartItem, PartQuery } from "./types.ts";

/** Returns a function that says whether a text has every word of a search. */
export function matcher(find = ""): (text: string) => boolean {
  const words = normalize(find).split(/\s+/).map((word) =>
    bareName(word) || word
  );
  return (text) => {
    const searched = normalize(text);
    return words.every((word) => searched.includes(word));
  };
}

function normalize(text: string): string {
  return text.toLowerCase().replaceAll("\\", "/");
}

/** Drops what people put around a file's name, as in `"a.go"`, `@a.go`, `./a.go` and `a.go:12`. */
function bareName(word: string): string {
  return word.replace(/^[@"'`“‘]*(?:(?:\.\.?|~)\/)*|(?::\d+)*["'`”’]*$/g, "");
}

export function partMatcher(
  { find, kind, owner }: PartQuery,
): (part: PartItem) => boolean {
  const matches = matcher(find);
  return (part) =>
    (!kind || part.kind === kind) && (!owner || part.owner === owner) &&
    matches(`${part.name} ${part.owner ?? ""}`);
}

/** Returns a key that is the same for a part that every session sends, such as a tool's definition. */
export function identityOf(part: PartItem): string {
  return part.inConversation
    ? `${part.session}\n${part.id}`
    : `${part.kind}\n${part.owner}\n${part.name}`;
}

/** Adds up parts of one identity into one row, which opens the text of the first. */
export function addUpParts(some: PartItem[]): PartItem {
  return some.length === 1 ? some[0] : {
    ...some[0],
    ...sumOf(some),
    turns: sum(some.map(({ turns }) => turns)),
    alike: sum(some.map(({ alike }) => alike ?? 1)),
  };
}

/** Returns the costliest of the parts that matched, in at most `most` rows. */
export function costliestFound(matched: PartItem[], most: number): FoundParts {
  const costliestFirst = (parts: PartItem[]) =>
    rankBy("weight", rankBy("tokens", parts));
  const rows = [...Map.groupBy(costliestFirst(matched), identityOf).values()]
    .map(addUpParts);
  return {
    parts: costliestFirst(rows).slice(0, most),
    cheaper: Math.max(0, rows.length - most),
  };
}
