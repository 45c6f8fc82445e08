/**
 * Lets go of the bulk of a ledger's text. A table needs only sizes and names, so
 * a transcript of any length then takes little memory. No figure changes by it.
 */
import { asJson, asText, type Json } from "../base/json.ts";
import type { OwnerKind } from "../base/owner.ts";
import { withoutLongTexts } from "../prompt/blocks.ts";
import { estimatePartForAll } from "../sizing/estimate/estimate.ts";
import type { Node } from "./prompt_tree.ts";
import type { PromptTree } from "./request_paths.ts";
import {
  blockOf,
  canRepeat,
  type UniquePart,
  wordingOf,
} from "./unique_parts.ts";

/** The text of other owners is small, and titles and `--compare` still read it. */
const BULKY: OwnerKind[] = ["file", "result", "call", "thinking", "assistant"];

/** Returns a function that forgets the tree's text whenever it holds more than so many tokens. */
export function textForgetter(
  { nodes, catalog: { uniqueParts } }: PromptTree,
  keptTokens: number,
): () => void {
  const forgotten = { nodes: 0, parts: 0 };
  let [countedParts, heldTokens] = [0, 0];
  return () => {
    while (countedParts < uniqueParts.length) {
      heldTokens += uniqueParts[countedParts++].estimate;
    }
    if (heldTokens <= keptTokens) return;
    forgetText(
      nodes.slice(forgotten.nodes),
      uniqueParts.slice(forgotten.parts),
    );
    forgotten.nodes = nodes.length;
    forgotten.parts = uniqueParts.length;
    heldTokens = 0;
  };
}

function forgetText(nodes: Node[], uniqueParts: UniquePart[]): void {
  for (const node of nodes.filter(({ json }) => json.role)) {
    node.json = shellOf(node.json);
    // Only a run's counts need these, and a run keeps its text.
    node.uniqueMessage.parts = [];
  }
  for (const unique of uniqueParts) {
    const { part } = unique;
    const block = blockOf(part);
    // A subagent is known by the prompt of the call that started it.
    if (!BULKY.includes(part.owner.kind) || asJson(block.input).prompt) {
      continue;
    }
    unique.estimates = estimatePartForAll(part);
    if (canRepeat(unique)) unique.wording ??= wordingOf(part);
    part.spans = [{
      item: { path: part.path, block: withoutLongTexts(block) },
    }];
    part.call = undefined;
    // A name can be a slice of the text, which would keep all of that in memory.
    part.name = structuredClone(part.name);
  }
}

/** Returns what is still asked of a message. It equals no real one, so a node is then found by its fingerprint. */
function shellOf({ role, content }: Json): Json {
  return {
    role: asText(role),
    content: Array.isArray(content) ? [] : "",
    isShell: true,
  };
}
