import { asList, asText, BadInput, isJson, type Json } from "../base/json.ts";
import { inlineTool, referencesIn } from "./blocks.ts";

/** A tool or a content block, with its JSON Pointer into the saved request. */
export interface Item {
  path: string;
  block: Json;
  /** The result of `itemFingerprint`, kept after its first call. */
  digest?: number;
}

/** `[start, end)` in UTF-16 units. */
export type Range = [start: number, end: number];

/** An item, or a range of its text. */
export interface Span {
  item: Item;
  range?: Range;
  /** The tool result that the item is inside, if it is. */
  host?: Item;
}

export interface Message {
  role: string;
  /** Its other fields, such as `output_config`. */
  fields: Json;
  items: Item[];
}

/**
 * A Messages request in which each string is a text block. Items keep their
 * paths through any edit, so a part can be found in every variant.
 */
export interface Prompt {
  settings: Json;
  tools: Item[];
  system: Item[];
  messages: Message[];
}

/** Gives the body back, or throws a `BadInput` that names the first thing out of place. */
export function checkRequest(body: unknown): Json {
  if (!isJson(body) || body.messages === undefined) {
    throw notRequest("it has no `messages`");
  }
  const { tools, system, messages } = body;
  if (!isList(tools ?? [])) throw notList("/tools");
  if (!isContent(system || [])) throw notList("/system");
  if (!isList(messages)) throw notList("/messages");
  messages.forEach(({ role, content }, at) => {
    if (typeof role !== "string") {
      throw notRequest(`/messages/${at} has no role`);
    }
    if (!isContent(content)) throw notList(`/messages/${at}/content`);
  });
  return body;
}

/** Throws as `checkRequest` does. */
export function readPrompt(body: unknown): Prompt {
  const { tools, system, messages, ...settings } = checkRequest(body);
  return {
    settings,
    tools: itemsOf(tools, "/tools"),
    system: itemsOf(system || [], "/system"),
    messages: asList(messages).map(readMessage),
  };
}

/** Message number `index` of a checked request. */
export function readMessage(
  { role, content, ...fields }: Json,
  index: number,
): Message {
  return {
    role: asText(role),
    fields,
    items: itemsOf(content, `/messages/${index}/content`),
  };
}

/** Whether the request had a string here, not a list of blocks. */
export function wasString(item: Item): boolean {
  return /\/(system|content)$/.test(item.path);
}

/** The tool that an item defines, if it defines one. */
export function toolOf({ path, block }: Item): Json | undefined {
  return path.startsWith("/tools/") ? block : inlineTool(block);
}

/** Every item, in the order that the model reads them. */
export function allItems({ tools, system, messages }: Prompt): Item[] {
  return [...tools, ...system, ...messages.flatMap((message) => message.items)];
}

/** Maps a tool's name to the items that refer to it, with an entry for each reference. */
export function referrersByTool(items: Item[]): Map<unknown, Item[]> {
  const referrers = new Map<unknown, Item[]>();
  for (const item of items) {
    for (const name of referencesIn(item.block)) {
      referrers.getOrInsert(name, []).push(item);
    }
  }
  return referrers;
}

/** A copy with each block replaced by what `edit` gives, or dropped for null. */
export function editBlocks(
  prompt: Prompt,
  edit: (block: Json, path: string) => Json | null,
): Prompt {
  const each = (items: Item[]) =>
    items.flatMap((item) => {
      const block = edit(item.block, item.path);
      if (!block) return [];
      return block === item.block ? item : { path: item.path, block };
    });
  return {
    settings: prompt.settings,
    tools: each(prompt.tools),
    system: each(prompt.system),
    messages: prompt.messages.map((message) => ({
      ...message,
      items: each(message.items),
    })),
  };
}

/** The blocks of a list, or a string as one text block. */
export function itemsOf(content: unknown, path: string): Item[] {
  return typeof content === "string"
    ? [{ path, block: { type: "text", text: content } }]
    : asList(content).map((block, at) => ({ path: `${path}/${at}`, block }));
}

function isList(value: unknown): value is Json[] {
  return Array.isArray(value) && value.every(isJson);
}

function isContent(value: unknown): boolean {
  return typeof value === "string" || isList(value);
}

function notList(path: string): BadInput {
  return notRequest(`${path} is not a list of objects`);
}

function notRequest(why: string): BadInput {
  return new BadInput(`is not a Messages request: ${why}`);
}
