/** What the ledger keeps of a request's body. */
import { asList, asText, type Json } from "../base/json.ts";
import { BILLING, COMPACTION } from "../claude_code/layout.ts";
import { senderOf } from "../claude_code/senders.ts";
import { fingerprint } from "../prompt/fingerprint.ts";
import { connectorParts } from "../prompt/parts.ts";
import { itemsOf } from "../prompt/prompt.ts";
import { preambleOf } from "../sizing/estimate/models.ts";
import { type Area, AREAS, pathsOf, type PromptTree } from "./request_paths.ts";
import { firstSentIn, type UniquePart } from "./unique_parts.ts";
import { type Node, tails } from "./prompt_tree.ts";
import type { Origin } from "./turn.ts";

/** The end of a request's path in each area, and what else can void its cache. */
export interface IndexedRequest extends Record<Area, Node> {
  request: number;
  model: string;
  /** Equal for two requests of one session, if both or neither is a subagent's. */
  sender: number;
  subagent: boolean;
  /** It asks for a summary of the conversation. */
  compaction: boolean;
  /** The settings that void the cache when they change. */
  settings: number;
  /** The client's billing block, which is on no path since the API drops it. */
  billing: string;
  /** Whether `system` is one string, not a list. */
  systemIsText: boolean;
  /** The deferred tools, by their place in `tools`. They are on no path either. */
  deferred: Map<number, string>;
  /** The message that holds the last cache breakpoint; -1 if none does. */
  breakpoint: number;
  /** An estimate of what the API adds to a request with tools. */
  preamble: number;
  origin?: Origin;
  /** The request that this one continues. */
  parent?: IndexedRequest;
}

export function indexRequest(
  tree: PromptTree,
  request: number,
  body: Json,
  origin?: Origin,
): IndexedRequest {
  const model = asText(body.model);
  const tools = (body.tools ?? []) as Json[];
  const messages = body.messages as Json[];
  const system = itemsOf(body.system || [], "/system");
  const first = asText(system[0]?.block.text);
  const billing = first.startsWith(BILLING) ? first : "";
  const sender = senderOf(body, first);
  const { thinking, tool_choice, speed, output_config } = body;
  const deferred = new Map<number, string>();
  tools.forEach((tool, index) =>
    tool.defer_loading && deferred.set(index, asText(tool.name))
  );
  for (const part of connectorParts(body)) {
    tree.catalog.unique(part, { request, model });
  }
  return {
    request,
    model,
    origin,
    sender: fingerprint(sender),
    subagent: sender.subagent || origin?.task !== undefined,
    compaction: asksForSummary(messages),
    settings: fingerprint([thinking, tool_choice, speed, output_config]),
    billing,
    systemIsText: typeof body.system === "string",
    deferred,
    breakpoint: origin?.breakpoint ?? lastBreakpoint(body),
    preamble: tools.length && !origin?.partial
      ? preambleOf(model, tool_choice)
      : 0,
    parent: undefined,
    ...pathsOf(tree, {
      request,
      model,
      tools,
      system: system.slice(billing ? 1 : 0),
      messages,
    }),
  };
}

/** The parts that one prompt has and the other lacks, once for each copy. */
export function difference(
  before: IndexedRequest | undefined,
  now: IndexedRequest,
): { left: UniquePart[]; added: UniquePart[] } {
  const [old, fresh]: UniquePart[][] = [[], []];
  for (const area of AREAS) {
    const [oldNodes, freshNodes] = tails(before?.[area], now[area]);
    collectParts(oldNodes, old);
    collectParts(freshNodes, fresh);
  }
  if (!old.length) return { left: old, added: fresh };
  const copies = Map.groupBy(old, (unique) => unique);
  // Each old copy cancels one new one.
  const added = fresh.filter((unique) => !copies.get(unique)?.pop());
  return { left: [...copies.values()].flat(), added };
}

function collectParts(nodes: Node[], parts: UniquePart[]): void {
  for (const node of nodes) {
    for (const unique of node.uniqueParts) parts.push(unique);
  }
}

/** The parts of a prompt, once for each copy. */
export function partsIn(indexed: IndexedRequest): UniquePart[] {
  return difference(undefined, indexed).added;
}

/** Gives each part to the first of these requests that has it, as if they had come in this order. */
export function reassignParts(requests: IndexedRequest[]): void {
  const firsts = new Map<UniquePart, IndexedRequest>();
  for (const indexed of requests) {
    const { added } = difference(indexed.parent, indexed);
    for (const unique of added) firsts.getOrInsert(unique, indexed);
  }
  for (const [unique, first] of firsts) {
    if (unique.request === first.request) continue;
    Object.assign(unique, firstSentIn(first, unique.part));
  }
}

function asksForSummary(messages: Json[]): boolean {
  const { content } = messages.findLast(({ role }) => role !== "system") ?? {};
  return itemsOf(content, "").some(({ block }) =>
    COMPACTION.test(asText(block.text))
  );
}

function lastBreakpoint({ messages, cache_control }: Json): number {
  const list = messages as Json[];
  return cache_control
    ? list.length - 1
    : list.findLastIndex(({ content }) =>
      asList(content).some((block) => block.cache_control)
    );
}
