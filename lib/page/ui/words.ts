/** The page's names for things, and what they mean. */
import { lastName } from "../../base/paths.ts";
import { formatInteger } from "../../base/text.ts";
import type { Basis, ConversationRow } from "../../ledger/summary.ts";
import type { FindingItem, PartItem, SessionItem } from "../data/types.ts";

export const BASIS_LABELS: Record<Basis, string> = {
  counted: "Counted by the API",
  billed: "Billed: its share of what the prompt grew by",
  estimated: "Estimated from its text, as no bill gives its size",
};

export const FINDING_LABELS: Record<FindingItem["kind"], string> = {
  no_cache: "No prompt cache",
  subagent_model: "Subagents' model",
  unused: "Never used",
  repeat: "Repeated text",
  large_results: "Large results",
  fixed_text: "Sent every turn",
  cache_miss: "Cache misses",
  cache_ttl: "Cache lifetime",
  compaction: "Long conversations",
  effort: "High effort",
};

export const CONVERSATION_LABELS: Record<ConversationRow["kind"], string> = {
  main: "Main",
  subagent: "Subagent",
  compaction: "Compaction",
  side: "Side request",
};

/** Names the sum of all conversations of a kind. */
export const TOTAL_LABELS: Record<ConversationRow["kind"], string> = {
  main: "Main conversation",
  subagent: "Subagents",
  compaction: "Compactions",
  side: "Side requests",
};

/** Returns the note below a count of output tokens, for those that no reply reported. */
export function unreportedInWords(tokens: number): string {
  return `Plus about ${
    formatShort(tokens)
  } unreported, which the cost includes`;
}

/** Returns undefined where uses are not counted, as for a file. */
export function usesInWords(uses?: number | null): string | undefined {
  if (uses === null || uses === undefined) return undefined;
  return uses ? formatInteger(uses) : "Never used";
}

/** Joins the notes that apply, as in `3 turns · cache miss`. */
export function joinNotes(...notes: unknown[]): string {
  return notes.filter(Boolean).join(" · ");
}

const SHORT = new Intl.NumberFormat("en", {
  notation: "compact",
  maximumSignificantDigits: 3,
});

/** Writes `1234567` as `1.23M`. */
export function formatShort(number: number): string {
  return SHORT.format(Math.round(number));
}

/** Shortens a long path to its last three names, which usually tell it from others. */
export function shortPath(path = ""): string {
  return path.replace(/^.{8,}?((?:[\\/][^\\/]+){3})$/, "…$1");
}

/** Returns a part's name without the folders of a path, or the file of a section. */
export function shortName(name: string): string {
  const [, call] = /^(.*) \((?:call|result)\)$/.exec(name) ?? [];
  return call?.replace(/ (?:[…/]|\w:\\)\S*[\\/](?=\S+$)/, " ") ??
    name.replace(/^(user|assistant): |^mcp__.+?__/, "").split(" > ").at(-1)!;
}

/** Returns the words that tell a part from the other parts of its owner. */
export function partLabel({ name, kind, owner = "" }: PartItem): string {
  const label = kind === "file" ? lastName(owner) : shortName(name);
  return label.startsWith(`${owner} `) && (kind === "call" || kind === "result")
    ? label.slice(owner.length + 1)
    : label;
}

export function sessionLabel({ id, title }: SessionItem): string {
  return title ?? id;
}
