/** What a screen calls each share of the bill. The page's script has these too. */
import type { OwnerKind } from "../base/owner.ts";

/** A kind of owner, or what is billed beside them. `unrecorded` is taken out of `unsized`. */
export type BillKind =
  | Exclude<OwnerKind, "plugin">
  | "unrecorded"
  | "output"
  | "extras";

export const KIND_LABELS: Record<BillKind, string> = {
  unrecorded: "Tools and instructions, not recorded",
  unsized: "Billed, but not traced to any text",
  client: "Claude Code's instructions and reminders",
  tool: "Descriptions of built-in tools",
  mcp: "Descriptions of MCP tools",
  skill: "Skills",
  agent: "Descriptions of subagents",
  memory: "CLAUDE.md and other memory files",
  style: "Your output style",
  hook: "What hooks printed",
  summary: "Summaries left by compacting",
  user: "What you typed or pasted",
  assistant: "Earlier replies, sent again",
  thinking: "Earlier thinking, sent again",
  call: "Earlier commands and edits, sent again",
  result: "What commands and tools returned",
  file: "Files that Claude read",
  output: "Claude's output: replies, edits, thinking",
  extras: "Web searches and other server work",
};

export const NOT_RECORDED =
  "Older versions of Claude Code did not record their tools, instructions and memory files. To measure them: `claudetto-capture --dry-run -- claude -p hi`";
