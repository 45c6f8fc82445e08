/** Cuts the limits that were hit and the comparison down to what the page shows. */
import { LIMIT_PROMPTS } from "../../../limits.ts";
import type { SessionSummary } from "../../ledger/summary.ts";
import { add, sumOf } from "../../pricing/amount.ts";
import type { AnsweredReport } from "../../query/answers.ts";
import { rankBy } from "../../query/group.ts";
import { countsTowards, type UsageLimit } from "../../query/usage_limits.ts";
import { turnsOf } from "../../query/usage_report.ts";
import { roundAmount, sumOfTurns, turnTotalOf } from "./amounts.ts";
import { costsOf, labelledTotals, promptItems } from "./costs.ts";
import type { ComparisonItem, LimitItem, PageIndex } from "./types.ts";

export function answerItems(
  report: AnsweredReport,
): Pick<PageIndex, "hits" | "isLastLimit" | "comparison" | "now"> {
  const { limits = [], lastLimit, comparison, earlier, now } = report;
  return {
    hits: limits.map((limit) => limitItem(limit, report)).reverse(),
    isLastLimit: Boolean(lastLimit),
    comparison: comparison &&
      { ...comparison, earlier: earlierCosts(earlier!.summaries) },
    now,
  };
}

function limitItem(
  limit: UsageLimit,
  { summaries, turns, measure }: AnsweredReport,
): LimitItem {
  const { kind, family, from, hit, resets, used } = limit;
  const onPage = turns.filter((turn) => countsTowards(limit, turn));
  const prompts = promptItems(onPage)
    .map(({ costs, ...prompt }) => ({ ...prompt, ...sumOfTurns(costs) }));
  function wholeOf(session: string, id: number) {
    const all = costsOf(summaries.find((one) => one.id === session)!).prompts;
    return sumOfTurns(all.find((prompt) => prompt.id === id)!.costs);
  }
  return {
    kind,
    family,
    from,
    hit,
    resets,
    ...turnTotalOf(used.rows),
    outside: {
      ...roundAmount(add(sumOf(used.rows), sumOf(onPage), -1)),
      turns: used.rows.length - onPage.length,
    },
    prompts: rankBy(measure, prompts).slice(0, LIMIT_PROMPTS).map((prompt) => ({
      ...prompt,
      whole: wholeOf(prompt.session, prompt.id),
    })),
  };
}

function earlierCosts(sessions: SessionSummary[]): ComparisonItem["earlier"] {
  const byProject = Map.groupBy(sessions, ({ repository }) => repository);
  return [...byProject].flatMap(([project, some]) =>
    labelledTotals(turnsOf(some)).map((row) => ({ ...row, project }))
  );
}
