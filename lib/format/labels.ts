/** What the terminal and the page call each kind of cost. */
import { plural } from "../base/text.ts";
import type { CostKind } from "../ledger/cost_row.ts";

export const KIND_LABELS: Record<CostKind, string> = {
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

/** The size of what was not recorded, rounded as a mean should be. */
export function unrecordedSize(tokensATurn: number): string {
  const tokens = plural(Number(tokensATurn.toPrecision(2)), "token");
  return `About ${tokens} at the start of every turn`;
}

export const WEIGHTED_SHARES =
  "A model has no price, so shares are of tokens, with output counting most and cache reads least.";
