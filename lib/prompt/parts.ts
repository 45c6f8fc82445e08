import { LONG_TEXT_CHARS } from "../../limits.ts";
import { asList, asText, type Json } from "../base/json.ts";
import { withPlugin } from "../claude_code/names.ts";
import { textOf } from "./content.ts";
import { serverLabel } from "./label.ts";
import { messageParts } from "./message_parts.ts";
import { numberRepeats } from "./names.ts";
import { type Part, toolPart, wholePart } from "./part.ts";
import { allItems, type Prompt, referrersByTool } from "./prompt.ts";
import { surroundingsOf } from "./surroundings.ts";

/** The parts of a prompt, in its order. They never overlap. */
export function partsOf(prompt: Prompt): Part[] {
  const around = surroundingsOf({
    tools: () => prompt.tools.map((item) => item.block),
    system: () => prompt.system.map((item) => item.block),
    message: (index) => prompt.messages[index],
  });
  const tools = prompt.tools.map((item) => toolPart(item, around));
  const [only, second] = tools.filter((part) => !part.refused);
  if (only && !second) only.trait ??= "only tool";

  const parts = [
    ...tools,
    ...connectorParts(prompt.settings),
    ...messageParts({ items: prompt.system }, around),
    ...prompt.messages.flatMap((message, index) =>
      messageParts(message, around, index)
    ),
  ];
  const referrers = referrersByTool(allItems(prompt));
  const plugins = new Set(parts.flatMap((part) => part.owner.plugin ?? []));
  for (const part of parts) {
    part.owner = withPlugin(part.owner, plugins);
    if (part.kind !== "tool") continue;
    part.loadedBy = referrers.get(part.name)?.map(({ path }) => path);
    if (part.loadedBy && part.trait === "deferred") part.trait = "loaded";
  }
  return numberRepeats(mergeThinking(parts));
}

/** Warns if a long stretch of the client's text follows no marker that we know. */
export function layoutWarnings(parts: Part[]): string[] {
  let chars = 0;
  for (const part of parts) {
    chars = part.unclaimed ? chars + textOf(part).length : 0;
    if (chars > LONG_TEXT_CHARS) {
      return [
        "a long text follows no marker that we know, so its owner is client. Claude Code's layout may have changed",
      ];
    }
  }
  return [];
}

/** Merges all thinking into one part. Signatures bind the blocks to each other, so none can be counted alone. */
function mergeThinking(parts: Part[]): Part[] {
  const thinking = parts.filter((part) => part.trait === "thinking");
  if (thinking.length) {
    thinking[0].spans = thinking.flatMap((part) => part.spans);
  }
  return parts.filter((part) =>
    part.trait !== "thinking" || part === thinking[0]
  );
}

/** Makes a part for each MCP server that the API itself connects to. */
export function connectorParts(settings: Json): Part[] {
  return asList(settings.mcp_servers).map((block, index) => {
    const name = asText(block.name);
    const label = serverLabel(name, `${name} connector`);
    return {
      ...wholePart({ path: `/mcp_servers/${index}`, block }, label),
      refused: "the endpoint refuses MCP servers",
    };
  });
}
