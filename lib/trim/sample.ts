/** The prompt that one trial saw, by owner. */
import { sum } from "../base/numbers.ts";
import { type Owner, ownerName } from "../base/owner.ts";
import type { Inventory, SettingsInForce } from "../claude_code/control.ts";
import { textOf } from "../prompt/content.ts";
import { partsOf } from "../prompt/parts.ts";
import type { Prompt } from "../prompt/prompt.ts";
import { estimatePart, estimateRest } from "../sizing/estimate/estimate.ts";
import type { Report } from "../sizing/report.ts";

export interface Sample {
  tokens: number;
  basis: "counted" | "estimated";
  /** The lifetime that the request asks of the cache, if it uses one. */
  cacheTtl?: string;
  /** By the owner's name. */
  owners: Map<string, { owner: Owner; tokens: number; text: string }>;
}

/** What a trial with no cuts shows of the client. */
export interface Baseline extends Inventory {
  sample: Sample;
  inForce: SettingsInForce;
}

/** Uses the counts in `report` if every part that can be counted has one, and otherwise only estimates. */
export function sampleOf(prompt: Prompt, report?: Report): Sample {
  const model = String(prompt.settings.model);
  const parts = partsOf(prompt);
  const uncounted = report?.parts.filter((line) => line.tokens === null) ?? [];
  const full = uncounted.length > parts.filter((part) => part.refused).length
    ? undefined
    : report?.summary.full ?? undefined;
  const lines = Map.groupBy(report?.parts ?? [], (line) => line.owner);
  const partsByOwner = Map.groupBy(parts, (part) => ownerName(part.owner));
  const owners: Sample["owners"] = new Map();
  for (const [name, some] of partsByOwner) {
    const sizes = full === undefined
      ? some.map((part) => estimatePart(part, model))
      : lines.get(name)?.map((line) => line.tokens) ?? [];
    const text = some.map(textOf).join("\n");
    owners.set(name, { owner: some[0].owner, tokens: sum(sizes), text });
  }
  if (full !== undefined) return { tokens: full, basis: "counted", owners };
  const inParts = sum([...owners.values()].map(({ tokens }) => tokens));
  const tokens = Math.round(inParts + estimateRest(prompt, parts));
  return { tokens, basis: "estimated", owners };
}

/** Adds up the tokens of the owners with these names. */
export function tokensIn({ owners }: Sample, names: string[]): number {
  return sum(names.map((name) => owners.get(name)?.tokens));
}

/** The size without hooks' output, which can differ from one start to the next. */
export function steadyTokens({ tokens, owners }: Sample): number {
  const hooks = [...owners.values()].filter((one) => one.owner.kind === "hook");
  return tokens - sum(hooks.map((hook) => hook.tokens));
}
