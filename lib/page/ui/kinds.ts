/** The kinds of cost: their order, and what a label does not say of them. */
import { formatInteger, plural } from "../../base/text.ts";
import { NOT_RECORDED, unrecordedSize } from "../../format/labels.ts";
import type { CostKind } from "../../ledger/cost_row.ts";
import type { PageState } from "./page_state.ts";

/** What an older client leaves out of its transcript, wholly or in part. */
const AT_THE_START: CostKind[] = [
  "client",
  "tool",
  "mcp",
  "skill",
  "agent",
  "memory",
];

/** In the order in which a prompt is stacked: what is fixed, then what grows. */
export const STACK_ORDER: CostKind[] = [
  "unrecorded",
  ...AT_THE_START,
  "style",
  "hook",
  "summary",
  "user",
  "assistant",
  "thinking",
  "call",
  "result",
  "file",
  "unsized",
];

const MEANINGS: Partial<Record<CostKind, string>> = {
  unsized: "Such as what the API adds around tools and messages.",
  skill: "Their list, and the text of those that were loaded.",
};

const CLEAR = "`/clear` between tasks";

/** What makes each kind of cost larger or smaller, in words that follow "What moves it:". */
export const WHAT_MOVES: Record<CostKind, string> = {
  unrecorded:
    "the MCP servers, plugins and memory files that you have on, and the number of turns. The rest is Claude Code's own.",
  unsized: "nothing that the recorded text shows.",
  client: "nothing but the number of turns, as Claude Code writes this itself.",
  tool:
    "turning off tools that you never use, with `claudetto-capture trim`. The core tools have to stay.",
  mcp: "turning off servers that you never use, and keeping tool search on.",
  skill:
    "hiding skills that you never use, and shortening those that you load.",
  agent:
    "removing agents that you never use, and shortening their descriptions.",
  memory: "shortening these files, or moving what few tasks need into a skill.",
  style: "shortening the style, or choosing the default one in `/config`.",
  hook: "having your hooks print less, or less often.",
  summary: `${CLEAR}, which leaves no summary to carry.`,
  user: `pasting only the part that matters, and ${CLEAR}.`,
  assistant: `the length of a conversation, so ${CLEAR}.`,
  thinking: `a lower \`/effort\` on routine work, and ${CLEAR}.`,
  call:
    `the length of a conversation, so ${CLEAR}. The edits themselves are the work.`,
  result: `quieter commands, and ${CLEAR}.`,
  file: `smaller files, leaving wide searches to a subagent, and ${CLEAR}.`,
  output:
    "a lower `/effort` or a cheaper model on routine work. The rest is the work that you asked for.",
  extras:
    "only how often you have Claude search the web or ask an advisor model.",
};

export function isPartlyRecorded(
  { summary }: PageState,
  kind: CostKind,
): boolean {
  return summary.partialSessions > 0 && AT_THE_START.includes(kind);
}

/** Returns what a reader should know about a kind beyond its label, or an empty string. */
export function noteOn(page: PageState, kind: CostKind): string {
  if (kind === "unrecorded") {
    const size = unrecordedSize(page.summary.unrecordedTokensATurn);
    return `${size}. ${NOT_RECORDED}`;
  }
  if (!isPartlyRecorded(page, kind)) return MEANINGS[kind] ?? "";
  const { summary: { partialSessions }, sessions, index } = page;
  const where = partialSessions < sessions.length
    ? ` in ${formatInteger(partialSessions)} of ${
      plural(sessions.length, index.of)
    }`
    : "";
  return `Partly not recorded${where}, so the true cost is higher.`;
}

/** Returns the kinds that a reader will look for, but that no transcript recorded. */
export function unrecordedKinds({ summary }: PageState): CostKind[] {
  if (!summary.partialSessions) return [];
  const sought: CostKind[] = ["tool", "mcp", "memory"];
  return sought.filter((kind) =>
    !summary.owners.some((one) => one.kind === kind)
  );
}
