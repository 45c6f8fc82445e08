/** Cuts, names and estimates each distinct tool, system block and message once. */
import { REPEAT_CHARS, RESULT_START_CHARS } from "../../limits.ts";
import { asText, isCount, type Json } from "../base/json.ts";
import { sum } from "../base/numbers.ts";
import { type Owner, ownerName } from "../base/owner.ts";
import { maskSecrets } from "../base/secrets.ts";
import { withoutReminderTags } from "../claude_code/layout.ts";
import { isCall, isResult, referencesIn } from "../prompt/blocks.ts";
import { textOf } from "../prompt/content.ts";
import { fingerprint, itemFingerprint } from "../prompt/fingerprint.ts";
import type { Part } from "../prompt/part.ts";
import type { Item } from "../prompt/prompt.ts";
import { estimatePart, framingOf } from "../sizing/estimate/estimate.ts";
import { generationOf, GENERATIONS } from "../sizing/estimate/models.ts";

/** One part, however many requests carry it, to whichever models. */
export interface UniquePart {
  /** Its place among all unique parts. */
  id: number;
  part: Part;
  /** The number of the first request that carried it. */
  request: number;
  /** That request's model, which the estimates are for. */
  model: string;
  estimate: number;
  /** Once its text is forgotten, its estimate under each of `GENERATIONS`. */
  estimates?: number[];
  /** An estimate of the tokens that the API puts around it. */
  framing: number;
  /** By model, where the count endpoint gave its size. */
  counts?: Map<string, number>;
  /** Parts with the same text have the same number here. It is unset until another part may have that text. */
  wording?: number;
  /** The length of its text, for an owner whose copies are waste. */
  chars: number;
}

/** A tool, a block of `system` or a message. */
export interface UniqueMessage {
  uniqueParts: UniquePart[];
  /** The same, each with its place in this message. A unique part has that of its first copy. */
  parts: Part[];
  /** A fingerprint for each of its blocks. */
  blocks: number[];
  /** What user and model said in it, without what the client added. */
  dialogueHashes: number[];
  /** The tools that it refers to. */
  references: string[];
}

export interface UniqueParts {
  uniqueParts: UniquePart[];
  /** `cut` is called only if no message has this `key` yet. */
  uniqueMessage(
    key: number,
    items: Item[],
    cut: () => Part[],
    firstRequest: FirstRequest,
  ): UniqueMessage;
  unique(part: Part, firstRequest: FirstRequest): UniquePart;
}

interface FirstRequest {
  request: number;
  model: string;
}

/** The owners whose text a user can keep from being sent twice. */
const REPEATABLE = ["file", "result", "hook", "memory", "skill"];

export function createUniqueParts(
  rename: (owner: Owner) => Owner,
): UniqueParts {
  const uniqueParts: UniquePart[] = [];
  const byPart = new Map<number, UniquePart>();
  const byLength = new Map<number, UniquePart>();
  const catalog = new Map<number, UniqueMessage>();

  function unique(part: Part, firstRequest: FirstRequest): UniquePart {
    part.owner = rename(part.owner);
    if (part.owner.kind === "memory") part.group = ownerName(part.owner);
    const inSystem = part.path.startsWith("/system");
    const key = fingerprint(
      [ownerName(part.owner), inSystem, part.group, part.trait],
      contentFingerprint(part),
    );
    return byPart.getOrInsertComputed(key, () => {
      // A tool's and a server's names are taken whole. Others were masked as they were made.
      if (part.kind === "tool") part.name = maskSecrets(part.name);
      if (part.owner.kind === "mcp") part.group = maskSecrets(part.group);
      const chars = REPEATABLE.includes(part.owner.kind)
        ? textOf(part).trim().length
        : 0;
      const made: UniquePart = {
        id: uniqueParts.length,
        part,
        ...firstSentIn(firstRequest, part),
        estimates: undefined,
        wording: undefined,
        chars,
      };
      uniqueParts.push(made);
      // Most texts have a length of their own, and so need no fingerprint.
      const first = canRepeat(made) ? byLength.getOrInsert(chars, made) : made;
      for (const alike of first === made ? [] : [first, made]) {
        alike.wording ??= wordingOf(alike.part);
      }
      return made;
    });
  }

  function uniqueMessage(
    key: number,
    items: Item[],
    cut: () => Part[],
    firstRequest: FirstRequest,
  ): UniqueMessage {
    return catalog.getOrInsertComputed(key, () => {
      const parts = cut();
      return {
        uniqueParts: parts.map((part) => unique(part, firstRequest)),
        parts,
        blocks: items.map(itemFingerprint),
        dialogueHashes: parts.filter(({ group, trait }) =>
          group === "conversation" && !trait
        ).map(dialogueHash),
        references: items.flatMap((item) => referencesIn(item.block)),
      };
    });
  }

  return { uniqueParts, uniqueMessage, unique };
}

/** Returns the fields of a unique part that depend on which request carried it first. */
export function firstSentIn(
  { request, model }: FirstRequest,
  part: Part,
): Pick<UniquePart, "request" | "model" | "estimate" | "framing" | "counts"> {
  return {
    request,
    model,
    estimate: estimatePart(part, model) + omittedTokens(part),
    framing: framingOf(part, model),
    counts: part.trait === "deferred" ? new Map([[model, 0]]) : undefined,
  };
}

/**
 * Blind to how the client wraps a text. For one model it is in a system message,
 * and for another between tags, which may be at the end of a result.
 */
function contentFingerprint(part: Part): number {
  const block = blockOf(part);
  const [{ item, range }] = part.spans;
  if (part.kind === "section" || block.type === "text") {
    const text = asText(item.block.text).slice(...range ?? []);
    return fingerprint(withoutReminderTags(text));
  }
  if (block.type !== "tool_result") return itemFingerprint(item);
  // Results are most of a session. With the call's id, their start and length tell them apart.
  const text = textOf(part).trim();
  const start = text.slice(0, RESULT_START_CHARS);
  return fingerprint([block.tool_use_id, text.length, start]);
}

/** The client's own wording around a text, where a transcript does not have it. */
function omittedTokens({ spans: [{ item, range }] }: Part): number {
  const { omitted_tokens: tokens } = item.block;
  return isCount(tokens) && !range?.[0] ? tokens : 0;
}

/** Returns a number that is equal for parts with the same text. */
export function wordingOf(part: Part): number {
  return fingerprint(textOf(part).trim());
}

/** Estimates a part for a model, which may have another tokenizer than the one that it was first sent to. */
export function estimateFor(
  { part, estimates }: UniquePart,
  model: string,
): number {
  return estimates?.[GENERATIONS.indexOf(generationOf(model))] ??
    estimatePart(part, model);
}

/** Whether a second copy of it is waste. A short result only says that a call worked. */
export function canRepeat({ part, chars }: UniquePart): boolean {
  return chars >=
    (part.owner.kind === "result" ? REPEAT_CHARS.result : REPEAT_CHARS.other);
}

/** The estimates of some parts, with the tokens around them. */
export function framedEstimate(parts: UniquePart[]): number {
  return sum(parts.map(({ estimate, framing }) => estimate + framing));
}

/** Whether it is of a reply. */
export function isFromModel(
  { part: { owner: { kind } } }: UniquePart,
): boolean {
  return kind === "assistant" || kind === "call" || kind === "thinking";
}

/** The block that a part is of, or inside. */
export function blockOf({ spans: [{ item, host = item }] }: Part): Json {
  return host.block;
}

/** A call or result goes by its id, since the client clears old contents. */
function dialogueHash(part: Part): number {
  const block = blockOf(part);
  if (isCall(block) || isResult(block)) {
    return fingerprint([block.id, block.tool_use_id]);
  }
  return block.type === "text"
    ? fingerprint(asText(block.text).slice(...part.range ?? []))
    : itemFingerprint(part.spans[0].item);
}
