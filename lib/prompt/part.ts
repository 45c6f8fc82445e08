import { asText, type Json } from "../base/json.ts";
import { isServerTool } from "./blocks.ts";
import { type PartLabel, serverLabel, toolLabel } from "./label.ts";
import { type Item, type Range, type Span, toolOf } from "./prompt.ts";
import type { Surroundings } from "./surroundings.ts";

export type Kind = "tool" | "block" | "section";

/** One row of a report, before it is measured. */
export interface Part extends PartLabel {
  kind: Kind;
  path: string;
  range?: Range;
  spans: Span[];
  /** Why its size may differ from that of the same content elsewhere. */
  trait?: "thinking" | "only tool" | "deferred" | "loaded";
  /** For a loaded tool, the paths of the blocks that refer to it. */
  loadedBy?: string[];
  /** For the result of a shell command, the program that it ran. */
  program?: string;
  /** The call that it is the output of, which tells whether it is from a secret file. */
  call?: Json;
  /** Why the count endpoint refuses it. */
  refused?: string;
}

/** Makes a part that covers a whole item. */
export function wholePart(item: Item, label: PartLabel): Part {
  const { group, owner, name, unclaimed } = label;
  return {
    kind: "block",
    group,
    owner,
    name,
    unclaimed,
    path: item.path,
    spans: [{ item }],
  };
}

/** Makes the part for a tool's definition. A deferred tool is taken as not loaded. */
export function toolPart(item: Item, around: Surroundings): Part {
  const tool = toolOf(item)!;
  const name = asText(tool.name) || asText(tool.type) || "unnamed tool";
  const server = around.serverOf(name) ?? asText(tool.mcp_server_name);
  const label = server ? serverLabel(server, name) : toolLabel(name, name);
  const part = wholePart(item, label);
  part.kind = "tool";
  if (isServerTool(tool)) part.refused = "the endpoint refuses server tools";
  else if (tool.defer_loading) part.trait = "deferred";
  return part;
}
