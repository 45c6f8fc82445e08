/** `--compare`: why one period cost more or less than the one before it. */
import { largestFirst, sum } from "../base/numbers.ts";
import type { Period } from "../base/time.ts";
import type { SessionSummary, TurnRow } from "../ledger/summary.ts";
import { promptTokens } from "../pricing/bill.ts";
import { costOf, dollarsFor, type Rates, rounded } from "../pricing/prices.ts";
import { type SetupChange, setupChanges } from "./setup_changes.ts";
import { billFor } from "./turn_bill.ts";
import { spendingOf } from "./usage_report.ts";

export interface PeriodSummaries extends Period {
  summaries: SessionSummary[];
}

export interface PeriodTotal extends Period {
  turns: number;
  cost_usd: number | null;
}

/** In dollars. They add up to the difference, and are all null if that cannot be explained. */
export type Effects = Record<
  "turns" | "prompt_size" | "cache" | "output" | "prices",
  number | null
>;

export interface Comparison {
  before: PeriodTotal;
  after: PeriodTotal;
  effects: Effects;
  changes: SetupChange[];
}

/** What an average turn comes to at one model's rates. */
interface Weights {
  /** Had its prompt read the previous one from the cache, and written the rest for five minutes. */
  ideal: number;
  /** Its prompt, above that. */
  cache: number;
  output: number;
}

export function comparisonOf(
  earlier: PeriodSummaries,
  later: PeriodSummaries,
): Comparison {
  const turnsOf = ({ summaries }: PeriodSummaries) =>
    summaries.flatMap(({ turns }) => turns);
  const [was, is] = [turnsOf(earlier), turnsOf(later)];
  const [before, after] = [totalOf(earlier, was), totalOf(later, is)];
  return {
    before,
    after,
    effects: before.cost_usd && after.cost_usd !== null && is.length
      ? effectsOf(was, is, before.cost_usd, after.cost_usd)
      : {
        turns: null,
        prompt_size: null,
        cache: null,
        output: null,
        prices: null,
      },
    changes: setupChanges([...earlier.summaries, ...later.summaries]),
  };
}

function totalOf({ since, until }: Period, turns: TurnRow[]): PeriodTotal {
  return {
    since,
    until,
    turns: turns.length,
    cost_usd: turns.length ? spendingOf(turns).cost_usd : 0,
  };
}

function effectsOf(
  was: TurnRow[],
  is: TurnRow[],
  costBefore: number,
  costAfter: number,
): Effects {
  const rates = dearest(
    dearest(was, (turn) => turn.model),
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

/** The turns of the group that cost most. */
function dearest(
  turns: TurnRow[],
  groupOf: (turn: TurnRow) => unknown,
): TurnRow[] {
  const groups = Map.groupBy(turns.filter((turn) => turn.rates), groupOf);
  const costs = new Map(
    groups.values().map((
      some,
    ) => [some, sum(some.map((turn) => turn.cost_usd))]),
  );
  return largestFirst([...costs.keys()], (some) => costs.get(some)!)[0];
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
