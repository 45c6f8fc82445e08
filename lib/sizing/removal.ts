import { asJson, asList, type Json } from "../base/json.ts";
import {
  isCall,
  isRemote,
  isResult,
  isServerTool,
  isText,
  pruneBlocks,
  referenceOf,
  referencesIn,
} from "../prompt/blocks.ts";
import {
  allItems,
  editBlocks,
  itemsOf,
  type Prompt,
  type Span,
  toolOf,
} from "../prompt/prompt.ts";
import { hasLoadedTool, STUB_TEXT, STUB_TOOL } from "./wire.ts";

/** Two prompts that differ by the spans and nothing else. */
export type Pair = [withPart: Prompt, withoutPart: Prompt];

/** The prompt without what the count endpoint refuses. */
export function withoutUncountable(prompt: Prompt): Prompt {
  const servers = allItems(prompt)
    .filter((item) => isServerTool(toolOf(item) ?? {}));
  return editBlocks(
    remove(prompt, servers.map((item) => ({ item }))),
    (block) => pruneBlocks(block, isRemote),
  );
}

/**
 * The prompt with and without some spans. If the second needs a stub in order
 * to be valid, the first gets it too, so that the stub is not in the difference.
 * Otherwise the first is `prompt` itself.
 */
export function pairFor(prompt: Prompt, spans: Span[]): Pair {
  const left = remove(prompt, spans);
  const paths = new Set(spans.map((span) => span.item.path));
  let withPart = prompt;

  const isEmptied = (index: number) =>
    prompt.messages[index].role !== "system" &&
    prompt.messages[index].items.length > 0 &&
    !left.messages[index].items.length;
  if (prompt.messages.some((_, index) => isEmptied(index))) {
    const messages = prompt.messages.map((message, index) =>
      isEmptied(index)
        ? { ...message, items: [...message.items, STUB_TEXT] }
        : message
    );
    withPart = { ...withPart, messages };
  }
  if (spans.some((span) => span.item.block.is_error)) {
    withPart = editBlocks(
      withPart,
      (block, path) =>
        paths.has(path) && block.is_error
          ? { ...block, is_error: false }
          : block,
    );
  }
  const losesLastLoadedTool = left.tools.length < prompt.tools.length &&
    !hasLoadedTool(left.tools);
  if (
    losesLastLoadedTool &&
    (prompt.tools.length > 1 || !hasLoadedTool(prompt.tools))
  ) {
    withPart = { ...withPart, tools: [...withPart.tools, STUB_TOOL] };
  }
  const forced = asJson(prompt.settings.tool_choice).name;
  if (forced && spans.some((span) => toolOf(span.item)?.name === forced)) {
    const settings = { ...withPart.settings, tool_choice: { type: "auto" } };
    withPart = { ...withPart, settings };
  }
  return [withPart, withPart === prompt ? left : remove(withPart, spans)];
}

/** Returns a call without its input, or a result without its content. Returns null for any other block. */
export function emptyBlock(block: Json): Json | null {
  if (isCall(block)) return { ...block, input: {} };
  if (!isResult(block)) return null;
  if (block.type === "tool_result" || block.type === "mcp_tool_result") {
    // A reference stays: what it loads is charged to its tool.
    const references = asList(block.content).filter(referenceOf);
    return { ...block, content: references.length ? references : "" };
  }
  if (referencesIn(block).length) return block;
  // A server tool's result cannot be empty. Its smallest form is an error.
  const content = { type: `${block.type}_error`, error_code: "unavailable" };
  return { ...block, content };
}

/** Groups spans by the path of their outermost block. */
export function spansByBlock(spans: Span[]): Map<string, Span[]> {
  return Map.groupBy(spans, ({ item, host = item }) => host.path);
}

function remove(prompt: Prompt, spans: Span[]): Prompt {
  const byPath = spansByBlock(spans);
  const removedTools = new Set(
    spans.flatMap((span) => toolOf(span.item)?.name ?? []),
  );
  return editBlocks(prompt, (block, path) => {
    const own = byPath.get(path);
    const left = own ? withoutSpans(block, own) : block;
    return left && removedTools.size
      ? pruneBlocks(left, (inner) => removedTools.has(referenceOf(inner)))
      : left;
  });
}

/** A tool result without some of what it holds. */
function withoutInner(result: Json, path: string, spans: Span[]): Json {
  const byPath = Map.groupBy(spans, (span) => span.item.path);
  const left = itemsOf(result.content, `${path}/content`).flatMap<Json>(
    ({ path, block }) => {
      const own = byPath.get(path);
      return own ? isText(block) && withoutSpans(block, own) || [] : block;
    },
  );
  const asString = typeof result.content === "string" || !left.length;
  return { ...result, content: asString ? left[0]?.text ?? "" : left };
}

function withoutSpans(block: Json, spans: Span[]): Json | null {
  const { host } = spans[0];
  if (host && !isText(block)) return withoutInner(block, host.path, spans);
  if (!isText(block)) return emptyBlock(block);
  let text = "";
  let from = 0;
  for (const { range: [start, end] = [0, Infinity] } of spans) {
    text += block.text.slice(from, start);
    from = end;
  }
  text += block.text.slice(from);
  return text.trim() ? { ...block, text } : null;
}
