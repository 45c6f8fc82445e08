/** What the API's kinds of block and tool mean for sizing. */
import { PATH_CHARS } from "../../limits.ts";
import { asJson, asText, isJson, type Json } from "../base/json.ts";

/** The fields that hold further blocks. A call's `input` is not one, as it holds data. */
const NESTING_FIELDS = ["content", "source", "tool_references", "tool_changes"];

/** Typed tools that the count endpoint takes. Any other runs on the server. */
const COUNTED_TOOLS =
  /^(custom$|(bash|text_editor|computer|browser|memory|advisor|wait)_)/;

export function isText(block: Json): block is Json & { text: string } {
  return block.type === "text" && typeof block.text === "string";
}

export function isThinking(block: Json): boolean {
  return block.type === "thinking" || block.type === "redacted_thinking";
}

export function isCall(block: Json): boolean {
  return asText(block.type).endsWith("tool_use");
}

export function isResult(block: Json): boolean {
  return asText(block.type).endsWith("tool_result");
}

/** Whether the block adds or removes a tool in the middle of a conversation. */
export function isToolChange(block: Json): boolean {
  return block.type === "tool_addition" || block.type === "tool_removal";
}

export function isServerTool(tool: Json): boolean {
  return typeof tool.type === "string" && !COUNTED_TOOLS.test(tool.type);
}

/** Whether the block's content is a URL or an uploaded file. */
export function isRemote(block: Json): boolean {
  const { type } = asJson(block.source);
  return type === "url" || type === "file" || block.type === "container_upload";
}

/** The tool that a `tool_addition` defines on the spot, if it does. */
export function inlineTool(block: Json): Json | undefined {
  const { definition } = asJson(block.tool);
  return isToolChange(block) && isJson(definition) ? definition : undefined;
}

/** The name of the tool that this very block refers to, or empty. */
export function referenceOf(block: Json): string {
  const target = isToolChange(block) ? asJson(block.tool) : block;
  return target.type === "tool_reference"
    ? asText(target.tool_name ?? target.name)
    : "";
}

/** The names of the tools that the block, or one inside it, refers to. */
export function referencesIn(block: Json): string[] {
  return nestedBlocks(block).map(([inner]) => referenceOf(inner)).filter(
    Boolean,
  );
}

/** The block and all blocks inside it, each with its path from the block. */
export function nestedBlocks(
  value: unknown,
  path = "",
  found: [Json, string][] = [],
): [Json, string][] {
  if (Array.isArray(value)) {
    value.forEach((inner, index) =>
      nestedBlocks(inner, `${path}/${index}`, found)
    );
  } else if (isJson(value)) {
    found.push([value, path]);
    for (const key of NESTING_FIELDS) {
      if (typeof value[key] === "object") {
        nestedBlocks(value[key], `${path}/${key}`, found);
      }
    }
  }
  return found;
}

/** Removes the nested blocks that `drop` picks. Returns null if it picks the block itself. */
export function pruneBlocks(
  block: Json,
  drop: (block: Json) => boolean,
): Json | null {
  if (drop(block)) return null;
  if (!nestedBlocks(block).some(([inner]) => drop(inner))) return block;
  const copy = { ...block };
  for (const key of NESTING_FIELDS) {
    const value = block[key];
    if (Array.isArray(value)) {
      copy[key] = value.flatMap((inner) =>
        pruneBlocks(asJson(inner), drop) ?? []
      );
    } else if (isJson(value)) copy[key] = pruneBlocks(value, drop);
  }
  return copy;
}

/** Copies what names a block: its ids, and the short fields of a call's input. */
export function withoutLongTexts(block: Json): Json {
  const { type, id, name, tool_use_id, server_name, input } = block;
  const short = Object.entries(asJson(input)).filter(([, value]) =>
    typeof value === "string" && value.length <= PATH_CHARS
  );
  return {
    type,
    id,
    name,
    tool_use_id,
    server_name,
    input: Object.fromEntries(short),
  };
}
