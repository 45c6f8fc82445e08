/**
 * A summary is mostly its turns. Loaded as objects, each with its field names,
 * they would be half of what a run from the cache does.
 */
import type { TurnRow } from "../../ledger/cost_row.ts";
import type { SessionSummary } from "../../ledger/summary.ts";

export interface PackedSummary extends Omit<SessionSummary, "turns"> {
  turns: ReturnType<typeof fieldsOf>[];
  /** The turns' usage as JSON, which loads faster than objects do. */
  usage: string;
}

const fieldsOf = (turn: TurnRow) =>
  [
    turn.labels,
    turn.request,
    turn.conversation,
    turn.started,
    turn.replied,
    turn.isAnswered,
    turn.rates,
    turn.previousPrompt,
    turn.tokens,
    turn.cost,
    turn.readCost,
    turn.weight,
    turn.unpriced,
    turn.estimatedTokens,
    turn.estimatedCost,
  ] as const;

export function packTurns(summary: SessionSummary): PackedSummary {
  return {
    ...summary,
    turns: summary.turns.map(fieldsOf),
    usage: JSON.stringify(summary.turns.map(({ usage }) => usage)),
  };
}

export function unpackTurns(
  { usage, ...summary }: PackedSummary,
): SessionSummary {
  const usages: TurnRow["usage"][] = JSON.parse(usage);
  const turns = summary.turns.map((fields, at): TurnRow => ({
    labels: fields[0],
    request: fields[1],
    conversation: fields[2],
    started: fields[3],
    replied: fields[4],
    usage: usages[at],
    isAnswered: fields[5],
    rates: fields[6],
    previousPrompt: fields[7],
    tokens: fields[8],
    cost: fields[9],
    readCost: fields[10],
    weight: fields[11],
    unpriced: fields[12],
    estimatedTokens: fields[13],
    estimatedCost: fields[14],
  }));
  return { ...summary, turns };
}
