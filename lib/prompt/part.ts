import { asText, type Json } from "../base/json.ts";
import { isServerTool } from "./blocks.ts";
import { type Item, type Range, type Span, toolOf } from "./prompt.ts";
import type { PartLabel } from "./section.ts";
import type { Surroundings } from "./surroundings.ts";

export type Kind = "tool" | "block" | "section";

/** One row of a report, before it is measured. */
export interface Part extends PartLabel {
  kind: Kind;
  path: string;
  range?: Range;
  spans: Span[];
  /** What sets its size apart from the same content elsewhere. */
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

/** A part that is all of an item. */
export function whole(item: Item, label: PartLabel): Part {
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

/** The part of an item that defines a tool. A deferred one is not loaded yet. */
export function toolPart(item: Item, around: Surroundings): Part {
  const tool = toolOf(item)!;
  const name = asText(tool.name) || asText(tool.type) || "unnamed tool";
  const server = around.serverOf(name) ?? asText(tool.mcp_server_name);
  const part = whole(
    item,
    server
      ? { group: `mcp:${server}`, owner: { kind: "mcp", name: server }, name }
      : { group: "tools", owner: { kind: "tool", name }, name },
  );
  part.kind = "tool";
  if (isServerTool(tool)) part.refused = "the endpoint refuses server tools";
  else if (tool.defer_loading) part.trait = "deferred";
  return part;
}
