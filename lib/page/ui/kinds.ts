/** The kinds of cost: their order, and what a label does not say of them. */
import { formatInteger, plural } from "../../base/text.ts";
import { NOT_RECORDED } from "../../format/labels.ts";
import type { CostKind } from "../../ledger/cost_row.ts";
import type { PageState } from "./page_state.ts";

/** In the order in which a prompt is stacked: what is fixed, then what grows. */
export const STACKED: CostKind[] = [
  "unrecorded",
  "client",
  "tool",
  "mcp",
  "skill",
  "agent",
  "memory",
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

/** What an older client leaves out of its transcript, wholly or in part. */
const AT_THE_START: CostKind[] = [
  "client",
  "tool",
  "mcp",
  "skill",
  "agent",
  "memory",
];

const MEANINGS: Partial<Record<CostKind, string>> = {
  unrecorded: NOT_RECORDED,
  unsized: "Such as what the API adds around tools and messages.",
  skill: "Their list, and the text of those that were loaded.",
};

export function isPartlyRecorded(
  { summary }: PageState,
  kind: CostKind,
): boolean {
  return summary.partialSessions > 0 && AT_THE_START.includes(kind);
}

export function noteOn(page: PageState, kind: CostKind): string {
  if (!isPartlyRecorded(page, kind)) return MEANINGS[kind] ?? "";
  const { summary: { partialSessions }, sessions, index } = page;
  const where = partialSessions < sessions.length
    ? ` in ${formatInteger(partialSessions)} of ${
      plural(sessions.length, index.of)
    }`
    : "";
  return `Partly not recorded${where}, so the true cost is higher.`;
}

/** Kinds that a reader will look for, and of which the transcripts have nothing. */
export function unrecordedKinds({ summary }: PageState): CostKind[] {
  const sought: CostKind[] = summary.partialSessions
    ? ["tool", "mcp", "memory"]
    : [];
  return sought.filter((kind) =>
    !summary.owners.some((one) => one.kind === kind)
  );
}
