/** `--compare`: why one period cost more or less than the one before it. */
import { MODEL_SHIFT } from "../../limits.ts";
import { largestFirst, sum } from "../base/numbers.ts";
import type { Period } from "../base/time.ts";
import type { TurnRow } from "../ledger/cost_row.ts";
import type { SessionSummary } from "../ledger/summary.ts";
import { type Amount, sumOf } from "../pricing/amount.ts";
import { promptTokens } from "../pricing/bill.ts";
import { costOf, dollarsFor, type Rates, rounded } from "../pricing/prices.ts";
import { groupCosts, rankBy } from "./group.ts";
import { type SetupChange, setupChanges } from "./setup_changes.ts";
import { billFor } from "./turn_tokens.ts";
import { turnsOf } from "./usage_report.ts";

export interface PeriodSummaries extends Period {
  summaries: SessionSummary[];
}

export interface PeriodTotal extends Period, Amount {
  turns: number;
}

/** The reasons for a difference in cost, in dollars. They add up to the difference, and are all null if that cannot be explained. */
export type Effects = Record<
  "turns" | "prompt_size" | "cache" | "output" | "prices",
  number | null
>;

/** A model's share of the turns in each period, from 0 to 1. */
export interface ModelShift {
  model: string;
  before: number;
  after: number;
}

export interface Comparison {
  before: PeriodTotal;
  after: PeriodTotal;
  effects: Effects;
  /** The models whose share of the turns rose most and fell most, where the share moved noticeably. */
  modelShifts: ModelShift[];
  changes: SetupChange[];
}

/** What an average turn comes to at one model's rates. */
interface Weights {
  /** What its prompt would cost if it read the previous one from the cache, and wrote the rest for five minutes. */
  ideal: number;
  /** What its prompt cost above that. */
  cache: number;
  output: number;
}

export function comparisonOf(
  earlier: PeriodSummaries,
  later: PeriodSummaries,
): Comparison {
  const [was, is] = [turnsOf(earlier.summaries), turnsOf(later.summaries)];
  const [before, after] = [periodTotal(earlier, was), periodTotal(later, is)];
  return {
    before,
    after,
    effects: before.cost && !before.unpriced && !after.unpriced && is.length
      ? effectsOf(was, is, before.cost, after.cost)
      : {
        turns: null,
        prompt_size: null,
        cache: null,
        output: null,
        prices: null,
      },
    modelShifts: modelShifts(was, is),
    changes: setupChanges([...earlier.summaries, ...later.summaries]),
  };
}

function periodTotal({ since, until }: Period, turns: TurnRow[]): PeriodTotal {
  return { since, until, turns: turns.length, ...sumOf(turns) };
}

function modelShifts(was: TurnRow[], is: TurnRow[]): ModelShift[] {
  const [earlier, later] = [was, is].map((turns) =>
    Map.groupBy(turns, ({ labels }) => labels.model ?? "an unnamed model")
  );
  const shifts = [...new Set([...earlier.keys(), ...later.keys()])].map((
    model,
  ) => ({
    model,
    before: (earlier.get(model)?.length ?? 0) / was.length,
    after: (later.get(model)?.length ?? 0) / is.length,
  }));
  const rise = ({ before, after }: ModelShift) => after - before;
  const byRise = largestFirst(shifts, rise);
  return [...byRise.slice(0, 1), ...byRise.slice(1).slice(-1)]
    .filter((shift) => Math.abs(rise(shift)) >= MODEL_SHIFT);
}

function effectsOf(
  was: TurnRow[],
  is: TurnRow[],
  costBefore: number,
  costAfter: number,
): Effects {
  const rates = costliestGroup(
    costliestGroup(was, (turn) => turn.labels.model),
    (turn) => turn.rates?.input,
  )[0].rates!;
  const [before, after] = [
    averageWeights(was, rates),
    averageWeights(is, rates),
  ];
  const costOfATurn = costBefore / was.length;
  const dollarsAWeight = costOfATurn / (sum(Object.values(before)) || Infinity);
  const effect = (name: keyof Weights) =>
    rounded((after[name] - before[name]) * is.length * dollarsAWeight);
  const explained = {
    turns: rounded((is.length - was.length) * costOfATurn),
    prompt_size: effect("ideal"),
    cache: effect("cache"),
    output: effect("output"),
  };
  return {
    ...explained,
    prices: rounded(costAfter - costBefore - sum(Object.values(explained))),
  };
}

function costliestGroup(
  turns: TurnRow[],
  keyOf: (turn: TurnRow) => unknown,
): TurnRow[] {
  const groups = groupCosts(turns.filter((turn) => turn.rates), keyOf);
  return rankBy("cost", groups.values())[0].rows;
}

function averageWeights(turns: TurnRow[], rates: Rates): Weights {
  const weights = { ideal: 0, cache: 0, output: 0 };
  for (const turn of turns) {
    const bill = billFor(turn);
    const read = Math.min(turn.previousPrompt, promptTokens(bill));
    const ideal = dollarsFor(read, rates.cache_read) +
      dollarsFor(promptTokens(bill) - read, rates.cache_write_5m);
    const output = dollarsFor(bill.output, rates.output);
    weights.ideal += ideal / turns.length;
    weights.cache += (costOf(bill, rates) - output - ideal) / turns.length;
    weights.output += output / turns.length;
  }
  return weights;
}
