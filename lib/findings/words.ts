/** Words that several kinds of finding share. */
import type { Owner, OwnerKind } from "../base/owner.ts";
import { plural } from "../base/text.ts";
import { dayOf } from "../base/time.ts";
import { formatDollars } from "../format/money.ts";
import type { NamedPart } from "../ledger/summary.ts";
import type { Amount } from "../pricing/amount.ts";
import type { Change, Draft, Outcome } from "./rule.ts";
import { worthOf } from "./savings.ts";

const NOUNS: Partial<Record<OwnerKind, string>> = {
  tool: "the tool",
  mcp: "the MCP server",
  skill: "the skill",
  agent: "the agent",
  plugin: "the plugin",
  hook: "the hook",
  result: "the tool",
  style: "your output style",
};

/** `the skill deploy`. A file goes by its path. */
export function inWords({ kind, name }: Owner): string {
  if (kind === "skill" && name.endsWith(":*")) {
    return `the set of skills ${name}`;
  }
  return [NOUNS[kind], name].filter(Boolean).join(" ");
}

/** The same, to start a sentence. */
export function asSubject(owner: Owner): string {
  return inWords(owner).replace(
    /^(?:the|your) /,
    (word) => word[0].toUpperCase() + word.slice(1),
  );
}

/** An order such as `Hide it`, to follow other words. */
export function inMidSentence(order: string): string {
  return order[0].toLowerCase() + order.slice(1);
}

/** `a, b and c`. */
export function joined(words: string[]): string {
  return [words.slice(0, -1).join(", "), words.at(-1)].filter(Boolean)
    .join(" and ");
}

/** `$1.20`, or tokens where there is no price. The sign is left out. */
export function amountInWords({ cost, tokens, unpriced }: Amount): string {
  return unpriced
    ? plural(Math.round(Math.abs(tokens)), "token")
    : formatDollars(Math.abs(cost));
}

/** `Saves about $1.20`, or for a ceiling `It cost $1.20`. */
export function figureInWords(
  { amount, saving }: Pick<Draft, "amount" | "saving">,
): string {
  const verb = saving === "replayed" ? "Saves about" : "It cost";
  return `${verb} ${amountInWords(amount)}`;
}

/** A sentence on whether a change has paid. */
export function outcomeInWords(
  { name, saved }: Outcome,
  { since, isEverywhere }: Change,
): string {
  const extent = isEverywhere
    ? `since ${dayOf(since) ?? "then"}`
    : "in some projects";
  if (!saved) {
    return `${name} is in force ${extent}. Whether it paid cannot be told, as the work may have changed with it.`;
  }
  const result = worthOf({ amount: saved }) < 0 ? "been a loss of" : "saved";
  return `${name} has ${result} about ${amountInWords(saved)} ${extent}.`;
}

/** `"Bash npm test" (8,413 tokens), …` */
export function listed(parts: NamedPart[]): string {
  return parts.map(({ name, tokens }) =>
    `"${name.replace(/ \(result\)$/, "")}" (${plural(tokens, "token")})`
  ).join(", ");
}
