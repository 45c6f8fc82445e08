/** The limits that were hit and the comparison, cut down to what the page shows. */
import { LIMIT_PROMPTS } from "../../../limits.ts";
import { sum } from "../../base/numbers.ts";
import type { SessionSummary } from "../../ledger/summary.ts";
import type { AnsweredReport } from "../../query/answers.ts";
import { rowsOf } from "../../query/groupings.ts";
import { overviewOf } from "../../query/overview.ts";
import { countsTowards, type UsageLimit } from "../../query/usage_limits.ts";
import type { Spending } from "../../query/usage_report.ts";
import { costRows, costsOf, withEllipsis } from "./costs.ts";
import { billedIn } from "./spent.ts";
import type { ComparisonItem, LimitItem, PageIndex, Used } from "./types.ts";

export function answerItems(
  report: AnsweredReport,
): Pick<PageIndex, "hits" | "lastLimit" | "comparison" | "isAskedFor"> {
  const { summaries, limits = [], lastLimit, comparison, earlier, now } =
    report;
  return {
    hits: limits.map((limit) => limitItem(limit, summaries)).reverse(),
    lastLimit: lastLimit && Object.fromEntries(
      overviewOf(report).map((
        { kind, amount },
      ) => [kind, amount.cost - amount.readCost]),
    ),
    comparison: comparison &&
      { ...comparison, earlier: earlierCosts(earlier!) },
    isAskedFor: Boolean(now),
  };
}

function limitItem(limit: UsageLimit, sessions: SessionSummary[]): LimitItem {
  const { kind, family, from, hit, resets, cache_read_cost_usd } = limit;
  const within = sessions.flatMap((session) => {
    const turns = session.turns.filter((turn) => countsTowards(limit, turn));
    return turns.length ? { ...session, turns } : [];
  });
  const wholeOf = (id: string, started: number) =>
    billedIn(
      costsOf(sessions.find((session) => session.id === id)!).prompts
        .find((prompt) => prompt.started === started)!.costs,
    );
  return {
    kind,
    family,
    from,
    hit,
    resets,
    ...used(limit, cache_read_cost_usd ?? 0),
    prompts: rowsOf(within, ["prompt"]).filter(({ typed }) => typed)
      .slice(0, LIMIT_PROMPTS).map(({ by, typed, spending, readCost }) => ({
        book: typed!.session,
        started: typed!.started,
        text: withEllipsis(by.prompt!),
        whole: wholeOf(typed!.session, typed!.started),
        ...used(spending!, readCost),
      })),
  };
}

function used({ requests, usage, cost_usd }: Spending, readCost: number): Used {
  return {
    turns: requests,
    tokens: sum(Object.values(usage)),
    cost: cost_usd ?? 0,
    unpriced: requests > 0 && cost_usd === null,
    readCost,
  };
}

function earlierCosts(sessions: SessionSummary[]): ComparisonItem["earlier"] {
  const byProject = Map.groupBy(sessions, ({ repository }) => repository);
  return [...byProject].flatMap(([project, some]) =>
    costRows(some.flatMap(({ turns }) => turns)).map((row) => ({
      ...row,
      project,
    }))
  );
}
