/** A summary is mostly its turns. Their figures load several times faster as one array than as objects. */
import type { TurnRow } from "../ledger/cost_row.ts";

type PackedTurns = ReturnType<typeof packTurns>;

/** A figure that is not set is packed as NaN, and a boolean as 0 or 1. */
const FIGURES = [
  "request",
  "conversation",
  "started",
  "replied",
  "isAnswered",
  "previousPrompt",
  "tokens",
  "cost",
  "readCost",
  "weight",
  "unpriced",
  "estimatedTokens",
  "estimatedCost",
] as const;

export function packTurns(turns: TurnRow[]) {
  return {
    labels: turns.map(({ labels }) => labels),
    rates: turns.map(({ rates }) => rates),
    usages: JSON.stringify(turns.map(({ usage }) => usage)),
    figures: Float64Array.from(
      turns.flatMap((turn) => FIGURES.map((name) => Number(turn[name] ?? NaN))),
    ),
  };
}

export function unpackTurns(packed: PackedTurns): TurnRow[] {
  const { labels, rates, figures } = packed;
  const usages: TurnRow["usage"][] = JSON.parse(packed.usages);
  return usages.map((usage, at) => {
    const start = at * FIGURES.length;
    return {
      labels: labels[at],
      rates: rates[at],
      usage,
      request: figures[start],
      conversation: ifSet(figures[start + 1]) ?? null,
      started: ifSet(figures[start + 2]),
      replied: ifSet(figures[start + 3]),
      isAnswered: Boolean(figures[start + 4]),
      previousPrompt: figures[start + 5],
      tokens: figures[start + 6],
      cost: figures[start + 7],
      readCost: figures[start + 8],
      weight: figures[start + 9],
      unpriced: Boolean(figures[start + 10]),
      estimatedTokens: figures[start + 11],
      estimatedCost: figures[start + 12],
    };
  });
}

function ifSet(figure: number): number | undefined {
  return Number.isNaN(figure) ? undefined : figure;
}
