import { NEIGHBOUR_CHARS } from "../../limits.ts";
import { sliceWhole } from "../base/text.ts";
import { isCall, isResult, isText, referencesIn } from "../prompt/blocks.ts";
import {
  allItems,
  type Item,
  type Message,
  type Prompt,
  referrersByTool,
  type Span,
  toolOf,
} from "../prompt/prompt.ts";
import { emptyBlock, type Pair, pairFor, spansByBlock } from "./removal.ts";
import { STUB_TEXT, STUB_TOOL, stubMessage } from "./wire.ts";

/**
 * Like `pairFor`, but the two prompts are the smallest valid ones that hold the
 * spans. A call takes the same time however large the whole prompt is.
 */
export function isolator(prompt: Prompt): (spans: Span[]) => Pair {
  const items = allItems(prompt);
  const byPath = new Map(items.map((item) => [item.path, item]));
  const indexOf = new Map(items.map((item, index) => [item.path, index]));
  const messageOf = new Map(
    prompt.messages.flatMap((message) =>
      message.items.map(({ path }) => [path, message])
    ),
  );
  const callsAndResults = Map.groupBy(items, callId);
  const tools = new Map(items.map((item) => [toolOf(item)?.name, item]));
  const referrers = referrersByTool(items);

  /** Lists what a valid request must hold beside the item: its call or result, and the tools that it refers to. */
  function requiredWith(item: Item): Item[] {
    const id = callId(item);
    return [
      ...(id ? callsAndResults.get(id) ?? [] : []),
      ...referencesIn(item.block).flatMap((name) => tools.get(name) ?? []),
    ];
  }

  return (spans) => {
    const kept = new Map<string, Item>();
    const moved: Span[] = [];
    const keepEmptied = ({ path, block }: Item) => {
      if (!kept.has(path)) {
        kept.set(path, { path, block: emptyBlock(block) ?? block });
      }
    };
    for (const [path, own] of spansByBlock(spans)) {
      const item = byPath.get(path);
      if (!item) continue;
      const near = own[0].host ? own : withNearbyText(item, own);
      kept.set(path, near[0].host ? item : near[0].item);
      near.forEach((span) => moved.push(span));
      // A deferred tool costs something only where a reference loads it.
      referrers.get(toolOf(item)?.name)?.forEach(keepEmptied);
    }
    // A map's loop also visits what is added to it on the way.
    for (const item of kept.values()) requiredWith(item).forEach(keepEmptied);

    const sorted = [...kept.values()]
      .sort((a, b) => indexOf.get(a.path)! - indexOf.get(b.path)!);
    const keptUnder = (name: string, whole: Item[], stub: Item) => {
      const some = sorted.filter((item) => item.path.startsWith(name));
      return some.length < whole.length ? [...some, stub] : some;
    };
    const messages = Map.groupBy(
      sorted.filter((item) => messageOf.has(item.path)),
      (item) => messageOf.get(item.path)!,
    );
    return pairFor({
      settings: prompt.settings,
      tools: keptUnder("/tools", prompt.tools, STUB_TOOL),
      system: keptUnder("/system", prompt.system, STUB_TEXT),
      messages: inValidOrder(messages),
    }, moved);
  };
}

function callId({ block }: Item): unknown {
  return isCall(block) ? block.id : isResult(block) && block.tool_use_id;
}

/** Moves the spans into a shorter copy of their text, which keeps a little on each side of them. */
function withNearbyText(item: Item, spans: Span[]): Span[] {
  const { path, block } = item;
  const [start] = spans[0].range ?? [];
  const [, end] = spans[spans.length - 1].range ?? [];
  if (!isText(block) || start === undefined || end === undefined) {
    return [{ item }];
  }
  const before = sliceWhole(block.text, start - NEIGHBOUR_CHARS, start);
  const rest = sliceWhole(block.text, start, end + NEIGHBOUR_CHARS);
  const copy = { path, block: { ...block, text: before + rest } };
  const shift = start - before.length;
  return spans.map(({ range }) => ({
    item: copy,
    range: range && [range[0] - shift, range[1] - shift],
  }));
}

/** The kept items of each message, with stubs where the order of roles needs them. */
function inValidOrder(kept: Map<Message, Item[]>): Message[] {
  const messages: Message[] = [];
  const lastRole = () => messages.at(-1)?.role;
  for (const [message, some] of kept) {
    if (lastRole() === "system" && message.role !== "assistant") {
      messages.push(stubMessage("assistant"));
    }
    const follows = message.role === "assistant"
      ? ["user", "system"]
      : ["user"];
    if (message.role !== "user" && !follows.includes(lastRole() ?? "")) {
      messages.push(stubMessage("user"));
    }
    // A stub stands in for the other blocks. Calls come last, results first.
    const stub = some.length < message.items.length ? [STUB_TEXT] : [];
    const items = message.role === "assistant"
      ? [...stub, ...some]
      : [...some, ...stub];
    messages.push({ ...message, items });
  }
  if ((lastRole() ?? "assistant") === "assistant") {
    messages.push(stubMessage("user"));
  }
  return messages;
}
