/** Groups turns by the keys of `--by`, into rows that the page can filter and add up. */
import { PROMPT_LABEL_CHARS } from "../../../limits.ts";
import type { Labels, TurnRow } from "../../ledger/cost_row.ts";
import type { ConversationRow, SessionSummary } from "../../ledger/summary.ts";
import { groupCosts } from "../../query/group.ts";
import { roundAmount, turnTotalOf } from "./amounts.ts";
import { labelsOf } from "./labels.ts";
import type { LabelledTotal, PromptItem, TurnTotal } from "./types.ts";

interface SessionCosts {
  total: TurnTotal;
  costs: LabelledTotal[];
  prompts: PromptItem[];
  conversations: (TurnTotal & Pick<ConversationRow, "kind">)[];
}

/** A live page needs the costs of every session again whenever one grows, so they are kept. */
const cache = new WeakMap<SessionSummary, SessionCosts>();

export function costsOf(session: SessionSummary): SessionCosts {
  return cache.getOrInsertComputed(session, ({ turns, conversations }) => {
    const byConversation = Map.groupBy(turns, (turn) => turn.conversation);
    return {
      total: turnTotalOf(turns),
      conversations: conversations.map(({ id, kind }) => ({
        kind,
        ...turnTotalOf(byConversation.get(id) ?? []),
      })),
      costs: labelledTotals(turns),
      prompts: promptItems(turns),
    };
  });
}

/** Lists the typed prompts that led to these turns. */
export function promptItems(turns: TurnRow[]): PromptItem[] {
  const byPrompt = Map.groupBy(
    turns.filter(({ labels }) => labels.prompt),
    ({ labels }) => `${labels.session} ${labels.prompt!.id}`,
  );
  return [...byPrompt.values()].map((some) => {
    const { session, prompt } = some[0].labels;
    const { id, started, text } = prompt!;
    // A turn keeps only the start of what was typed.
    const ending = text.length < PROMPT_LABEL_CHARS ? "" : "…";
    const costs = labelledTotals(some);
    return { session, id, started, text: text + ending, costs };
  });
}

export function labelledTotals(turns: TurnRow[]): LabelledTotal[] {
  const keys = new Map<Labels, string>();
  const groups = groupCosts(
    turns,
    ({ labels }) =>
      keys.getOrInsertComputed(
        labels,
        () => JSON.stringify(labelsOf(labels)),
      ),
  );
  return [...groups.values()].map((group) => ({
    ...labelsOf(group.rows[0].labels),
    ...roundAmount(group),
    turns: group.rows.length,
  }));
}
