/** Offline estimates of tokens. `docs/accuracy.md` has the method and its error. */
import { asJson, asList, asText, type Json } from "../../base/json.ts";
import { sum } from "../../base/numbers.ts";
import { BILLING } from "../../claude_code/layout.ts";
import {
  isCall,
  isRemote,
  isResult,
  isText,
  isThinking,
  referenceOf,
} from "../../prompt/blocks.ts";
import type { Part } from "../../prompt/part.ts";
import { type Prompt, type Span, toolOf } from "../../prompt/prompt.ts";
import { imageTokens, pdfTokens } from "./media.ts";
import {
  type Generation,
  generationOf,
  GENERATIONS,
  preambleOf,
} from "./models.ts";

/** The tokens that the API puts around each thing, as recorded bills show them. */
const FRAMING = {
  request: 4,
  tool: 3,
  call: 25,
  argument: 12,
  result: 14,
  document: 35,
  outputFormat: 135,
  thinkingBudget: 29,
};

/** Anthropic's own tools are sent as a type, and the API writes their text. */
const TYPED_TOOLS = Object.entries({
  advisor_: 740,
  code_execution_: 1_750,
  memory_: 1_080,
  tool_search_: 190,
  web_fetch_: 550,
  web_search_: 1_710,
});

/** A signature is a header, then the whole thinking, even where the text is a summary. */
const SIGNATURE_HEADER_CHARS = 250;

export function estimateText(text: string, model: string): number {
  return Math.ceil(generationOf(model).weigh(text));
}

/** A part's own content, as a count by difference would give it. */
export function estimatePart(part: Part, model: string): number {
  if (part.trait === "deferred") return 0;
  return partTokens(part, generationOf(model));
}

/** Estimates a part under each of `GENERATIONS`, in their order. */
export function estimatePartForAll(part: Part): number[] {
  return GENERATIONS.map((generation) => partTokens(part, generation));
}

function partTokens({ spans }: Part, generation: Generation): number {
  return Math.ceil(sum(spans.map((span) => spanTokens(span, generation))));
}

/** The tokens around a part that a count by difference leaves in the rest. */
export function framingOf(part: Part, model: string): number {
  return sum(part.spans.map(({ item, host, range }) => {
    const { block, path } = host ?? item;
    // Of the spans that share a block, the one that starts it has its framing.
    if (range?.[0] || host && !/\/content(\/0)?$/.test(item.path)) return 0;
    const message = /^\/messages\/\d+\/content(\/0)?$/.test(path)
      ? generationOf(model).message
      : 0;
    if (isResult(block)) return message + FRAMING.result;
    return message + callFraming(block, model);
  }));
}

/** One block of a reply, as the model's output. */
export function estimateBlock(block: Json, model: string): number {
  return blockTokens(block, generationOf(model)) + callFraming(block, model);
}

function callFraming(block: Json, model: string): number {
  return isCall(block)
    ? FRAMING.call + estimateText(asText(block.name), model)
    : 0;
}

/** What a request holds beside its parts: with their estimates, the whole of it. */
export function estimateRest({ settings }: Prompt, parts: Part[]): number {
  const model = asText(settings.model);
  const hasTools = parts.some((part) => part.kind === "tool");
  const { schema } = asJson(
    asJson(settings.output_config).format ?? settings.output_format,
  );
  return sum([
    FRAMING.request,
    hasTools ? preambleOf(model, settings.tool_choice) : 0,
    parts.some((part) => part.trait === "deferred" || part.trait === "loaded")
      ? generationOf(model).deferral
      : 0,
    asJson(settings.thinking).type === "enabled" ? FRAMING.thinkingBudget : 0,
    schema ? FRAMING.outputFormat + estimateText(spaced(schema), model) : 0,
    ...parts.map((part) => framingOf(part, model)),
  ]);
}

function spanTokens({ item, range }: Span, generation: Generation): number {
  const text = asText(item.block.text);
  if (item.path.startsWith("/system") && text.startsWith(BILLING)) return 0;
  if (range) return generation.weigh(text.slice(...range));
  const tool = toolOf(item);
  return tool
    ? toolTokens(tool, generation)
    : blockTokens(item.block, generation);
}

function toolTokens(tool: Json, { weigh }: Generation): number {
  const { type, name, description, input_schema: parameters } = tool;
  const typed = TYPED_TOOLS.find(([start]) => asText(type).startsWith(start));
  return typed?.[1] ??
    FRAMING.tool + weigh(spaced({ description, name, parameters }));
}

function blockTokens(block: Json, generation: Generation): number {
  const { weigh } = generation;
  if (isText(block)) return weigh(block.text);
  // What a reference loads is charged to its tool.
  if (referenceOf(block)) return 0;
  if (isThinking(block)) {
    const { length } = asText(block.signature ?? block.data);
    return Math.max(
      weigh(asText(block.thinking)),
      (length - SIGNATURE_HEADER_CHARS) / generation.signatureChars,
    );
  }
  if (isCall(block)) {
    return sum(
      Object.entries(asJson(block.input)).map(([name, value]) =>
        FRAMING.argument + weigh(name) +
        weigh(typeof value === "string" ? value : spaced(value))
      ),
    );
  }
  const source = asJson(block.source);
  const data = asText(source.data);
  if (block.type === "image") return imageTokens(data, generation);
  if (source.type === "text") return FRAMING.document + weigh(data);
  const content = block.content ?? source.content;
  if (typeof content === "string") return weigh(content);
  if (Array.isArray(content)) {
    // A URL or an uploaded file is a part of its own.
    const own = asList(content).filter((inner) => !isRemote(inner));
    return sum(own.map((inner) => blockTokens(inner, generation)));
  }
  if (block.type === "document") return pdfTokens(data);
  return block.type === "tool_result" ? 0 : weigh(spaced(content ?? block));
}

/** JSON as the model reads it: on one line, with a space after each colon and comma. */
function spaced(value: unknown): string {
  return JSON.stringify(value).replace(/":|,(?=["{[\d])/g, "$& ");
}
