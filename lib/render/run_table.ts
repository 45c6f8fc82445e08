import { bestCuts, offSwitch } from "../analysis/cuts.ts";
import { weightOf } from "../analysis/ledger.ts";
import type { Run, TurnLine } from "../analysis/run.ts";
import { largestFirst } from "../base/numbers.ts";
import { grouped, plain } from "../base/text.ts";
import { bar, columns, fit, folded, paragraphs, wrap } from "./columns.ts";
import { dollars, percent } from "./figures.ts";
import {
  conversationsOf,
  hasCosts,
  headline,
  missCause,
  promptTotal,
  sentFigure,
  shareOf,
  turnTotals,
} from "./run_words.ts";

/** A whole run's report, for a terminal. */
export function runTable(run: Run): string {
  const { summary, turns, shown: { groups }, unused, misses } = run;
  const priced = hasCosts(run);
  const prompts = promptTotal(summary);

  /** A titled table. Its second column from the end is the cost, if any has one. */
  function table<T>(
    title: string,
    align: string,
    heading: string[],
    items: T[],
    row: (item: T) => string[],
  ): string[] {
    const tail = (
      rest: T[],
    ) => [
      ...[...align].fill(""),
      `and ${grouped(rest.length)} more; --json has all`,
    ];
    const rows = [heading, ...folded(items, row, tail)];
    const lines = priced ? columns(align, rows) : columns(
      align.slice(0, -1),
      rows.map((cells) => cells.toSpliced(-2, 1)),
    );
    return items.length ? [title, ...lines] : [];
  }

  const usageHeading = ["fresh", "written", "read", "output", "cost"];
  function usageCells(some: TurnLine[]): string[] {
    const { usage, cost_usd, models } = turnTotals(some);
    const known = some.some((turn) => turn.usage);
    return [
      ...[
        usage.input_tokens,
        usage.cache_creation_input_tokens,
        usage.cache_read_input_tokens,
        usage.output_tokens,
      ].map((n) => known ? grouped(n) : "-"),
      dollars(cost_usd),
      models,
    ];
  }

  const cuts = bestCuts(groups, unused).flatMap((cut, index) => [
    fit(`${index + 1}. ${cut.name}`),
    `   ${sentFigure(cut)} tokens${
      cut.cost_usd ? `, ${dollars(cut.cost_usd)}` : ""
    }, ${cut.why}: ${plain(cut.how)}`,
  ]);
  return paragraphs(
    cuts.length ? ["Cut first (tokens sent over the run)", ...cuts] : [],
    [
      fit(`Run ${summary.run}: ${headline(run)}`),
      ...wrap(
        `${grouped(prompts)} prompt tokens` +
          (prompts
            ? ` (${
              percent(summary.usage.cache_read_input_tokens, prompts)
            } from the cache)`
            : "") +
          `, ${grouped(summary.usage.output_tokens)} output` +
          (summary.cost_usd
            ? `, ${dollars(summary.cost_usd)} at list prices`
            : ""),
      ),
    ],
    table(
      "Groups",
      "rrlr",
      ["sent", "share", "", "cost", "group"],
      groups,
      (group) => [
        sentFigure(group),
        shareOf(group, run),
        bar(weightOf(group)! / weightOf(groups[0])!),
        dollars(group.cost_usd),
        group.name,
      ],
    ),
    table(
      "Never called",
      "rr",
      ["sent", "cost", "to turn it off"],
      unused,
      (
        line,
      ) => [sentFigure(line), dollars(line.cost_usd), offSwitch(line.name)],
    ),
    table(
      "Cache misses",
      "rrr",
      ["request", "tokens", "extra", "cause"],
      largestFirst(misses, (miss) => miss.tokens),
      (
        miss,
      ) => [
        String(miss.request),
        grouped(miss.tokens),
        dollars(miss.cost_usd),
        missCause(miss),
      ],
    ),
    table(
      "Conversations",
      "rrrrrrr",
      ["conv", "turns", ...usageHeading, "model"],
      conversationsOf(run),
      ([name, some]) => [name, grouped(some.length), ...usageCells(some)],
    ),
    table(
      "Turns",
      "rrrrrrr",
      ["request", "conv", ...usageHeading, "model"],
      turns,
      (
        turn,
      ) => [
        String(turn.request),
        String(turn.conversation ?? "?"),
        ...usageCells([turn]),
      ],
    ),
  );
}
