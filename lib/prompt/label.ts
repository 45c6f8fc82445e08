import type { Owner } from "../base/owner.ts";

/** What a report calls a part, and whose the part is. */
export interface PartLabel {
  group: string;
  owner: Owner;
  name: string;
  /** The client wrote it in a message, after no marker that we know. */
  unclaimed?: boolean;
}

export function conversationLabel(owner: Owner, name: string): PartLabel {
  return { group: "conversation", owner, name };
}

export function contextLabel(owner: Owner, name: string): PartLabel {
  return { group: "context", owner, name };
}

export function toolLabel(tool: string, name: string): PartLabel {
  return { group: "tools", owner: { kind: "tool", name: tool }, name };
}

export function serverLabel(server: string, name: string): PartLabel {
  return { group: `mcp:${server}`, owner: { kind: "mcp", name: server }, name };
}
