/** Costs by the keys of `--by`, in rows that the page can filter and add up. */
import { PROMPT_LABEL_CHARS } from "../../../limits.ts";
import { sum } from "../../base/numbers.ts";
import type {
  ConversationRow,
  SessionSummary,
  TurnRow,
} from "../../ledger/summary.ts";
import { TURN_KEYS } from "../../query/groupings.ts";
import { spendingOf } from "../../query/usage_report.ts";
import { spentOf } from "./spent.ts";
import type { Billed, CostRow, PromptItem, TurnLabels } from "./types.ts";

interface SessionCosts {
  total: Billed;
  costs: CostRow[];
  prompts: PromptItem[];
  conversations: (Billed & Pick<ConversationRow, "kind">)[];
}

/** A live page asks for every session's again whenever one grows. */
const known = new WeakMap<SessionSummary, SessionCosts>();

export function costsOf(session: SessionSummary): SessionCosts {
  return known.getOrInsertComputed(session, () => {
    const typed = session.turns.filter((turn) => turn.labels?.prompt);
    const byPrompt = Map.groupBy(typed, (turn) => turn.labels!.prompt!.started);
    const byConversation = Map.groupBy(
      session.turns,
      (turn) => turn.conversation,
    );
    return {
      total: spentIn(session.turns),
      conversations: session.conversations.map(({ id, kind }) => ({
        kind,
        ...spentIn(byConversation.get(id) ?? []),
      })),
      costs: costRows(session.turns),
      prompts: [...byPrompt].map(([started, turns]) => ({
        book: session.id,
        started,
        text: withEllipsis(turns[0].labels!.prompt!.text),
        costs: costRows(turns),
      })),
    };
  });
}

/** A turn keeps only the start of what was typed. */
export function withEllipsis(typed: string): string {
  return typed.length < PROMPT_LABEL_CHARS ? typed : `${typed}…`;
}

export function labelsOf(turn: TurnRow): TurnLabels {
  const { day, model, branch, agent, skill, version } = TURN_KEYS;
  return {
    day: day(turn) ?? undefined,
    model: model(turn),
    branch: branch(turn) ?? undefined,
    agent: agent(turn) ?? undefined,
    skill: skill(turn) ?? undefined,
    version: version(turn) ?? undefined,
  };
}

export function costRows(turns: TurnRow[]): CostRow[] {
  const alike = Map.groupBy(turns, (turn) => JSON.stringify(labelsOf(turn)));
  return [...alike.values()].map((some) => ({
    ...labelsOf(some[0]),
    ...spentIn(some),
  }));
}

function spentIn(turns: TurnRow[]): Billed {
  return {
    turns: turns.length,
    ...spentOf({
      tokens: sum(Object.values(spendingOf(turns).usage)),
      cost: sum(turns.map((turn) => turn.cost_usd)),
      unpriced: turns.some((turn) => turn.usage && turn.cost_usd === null),
    }),
  };
}
