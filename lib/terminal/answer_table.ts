/** What a history's table begins with: where a session stands, the limits that were hit, a comparison. */
import { FEW_ROWS } from "../../limits.ts";
import { largestFirst, sum } from "../base/numbers.ts";
import { formatChange, formatCost, formatDollars } from "../format/money.ts";
import { formatInteger, plural } from "../base/text.ts";
import { dayOf, localTime, MINUTE_MS } from "../base/time.ts";
import {
  changeInWords,
  effectInWords,
  LIMIT_CAVEAT,
  limitInWords,
  modelShiftsInWords,
  nowInWords,
  timeOn,
} from "../query/answer_words.ts";
import type { AnsweredReport } from "../query/answers.ts";
import { columns, wrap } from "./columns.ts";
import type { Comparison, Effects, PeriodTotal } from "../query/comparison.ts";
import { pathEnd } from "../format/figures.ts";
import type { SetupChange } from "../query/setup_changes.ts";
import type { UsageLimit } from "../query/usage_limits.ts";

/** `isDefaultView` is false above the rows of `--by`. */
export function answerLines(
  report: AnsweredReport,
  width: number,
  isDefaultView: boolean,
): string[] {
  const { now, asked = 0, period, limits = [], lastLimit, comparison } = report;
  const text = (sentences: string[]) =>
    sentences.flatMap((sentence) => wrap(sentence, "", width));
  const blocks = [
    now && isDefaultView ? text(nowInWords(now, asked)) : [],
    lastLimit
      ? text(windowOf(lastLimit))
      : isDefaultView
      ? text(limitsHit(limits, (period?.until ?? asked) < asked))
      : [],
    comparison
      ? [
        ...text(periodsOf(comparison)),
        ...effectRows(comparison, width),
        ...comparison.effects.prices
          ? text([modelShiftsInWords(comparison)])
          : [],
      ]
      : [],
    comparison ? changeRows(comparison.changes, width) : [],
  ];
  return blocks.filter((lines) => lines.length).flatMap((
    lines,
  ) => ["", ...lines]).slice(1);
}

function windowOf(limit: UsageLimit): string[] {
  const { from, hit, resets, family } = limit;
  return [
    `You hit the ${limitInWords(limit)} at ${
      localTime(hit)
    }. Its window ran from ${timeOn(from, hit)} to ${
      timeOn(resets, hit)
    }. Below is ${family ? "that model's" : "the"} use in it up to the hit.`,
    LIMIT_CAVEAT,
  ];
}

function limitsHit(limits: UsageLimit[], isPast: boolean): string[] {
  const last = limits.at(-1);
  if (!last) return [];
  const when = (time: number) => localTime(time).replace(" ", "T");
  // After a period that has ended, a later limit may have been hit.
  const window = isPast
    ? `--since ${when(last.from)} --until ${when(last.hit + MINUTE_MS)}`
    : "--last-limit";
  const start = limits.length > 1
    ? `You hit ${limits.length} usage limits, last the ${limitInWords(last)}`
    : `You hit the ${limitInWords(last)}`;
  return [
    `${start} at ${
      localTime(last.hit)
    }. To see what used it up: \`claudetto-capture history ${window} --by prompt\``,
  ];
}

function periodsOf({ before, after, effects }: Comparison): string[] {
  function period(name: string, total: PeriodTotal): string {
    const { since, until, turns } = total;
    const cost = formatCost(total).replace("unknown", "an unknown cost");
    const dates = `${localTime(since)} to ${timeOn(until, since)}`;
    return `${name} ${dates}, ${cost} for ${plural(turns, "turn")}`;
  }
  const difference = after.cost - before.cost;
  return [
    period("Before:", before),
    period("After:", after),
    effects.turns !== null && !Object.values(effects).some(Boolean)
      ? "Nothing differs."
      : effects.turns !== null
      ? `Why it cost ${formatDollars(Math.abs(difference))} ${
        difference < 0 ? "less" : "more"
      }:`
      : before.turns
      ? "The difference cannot be explained without a price for every model."
      : "The earlier period has no turns, so there is no difference to explain.",
  ];
}

function effectRows({ effects }: Comparison, width: number): string[] {
  const known = Object.entries(effects).filter(([, cost]) => cost) as [
    keyof Effects,
    number,
  ][];
  const rows = largestFirst(known, ([, cost]) => Math.abs(cost))
    .map(([name, cost]) => [formatChange(cost), effectInWords(name, cost)]);
  return columns("r", rows, width - 2).map((line) => `  ${line}`);
}

/** The changes that cost or saved most. Those that one upgrade brought are one row. */
function changeRows(changes: SetupChange[], width: number): string[] {
  if (!changes.length) return [];
  const together = Map.groupBy(
    changes,
    (change) => change.version ? `${change.project} ${change.at}` : change,
  );
  const merged = [...together.values()].map((some) => ({
    ...some[0],
    tokens: sum(some.map(({ tokens }) => tokens)),
    cost_usd: some.some(({ cost_usd }) => cost_usd === null)
      ? null
      : sum(some.map(({ cost_usd }) => cost_usd)),
    words: some.length > 1 ? upgradeInWords(some) : changeInWords(some[0]),
  }));
  const shown = largestFirst(
    merged,
    ({ cost_usd, tokens }) => Math.abs(cost_usd ?? tokens),
  ).slice(0, FEW_ROWS);
  const isOneProject = changes.every(({ project }) =>
    project === changes[0].project
  );
  const lines = shown.sort((a, b) => a.at - b.at).map((
    { at, project, words, tokens, cost_usd },
  ) =>
    `${dayOf(at)}${
      isOneProject || !project ? "" : `, ${pathEnd(project)}`
    }: ${words}: ${tokens > 0 ? "+" : ""}${
      formatInteger(tokens)
    } tokens a turn, ${formatChange(cost_usd)} since`
  );
  const others = merged.length - shown.length;
  return [
    "What changed at the start of your prompts:",
    ...lines.flatMap((line) =>
      wrap(line, "  ", width - 2).map((part) => `  ${part}`)
    ),
    ...others ? [`  --json has ${plural(others, "smaller change")}.`] : [],
  ];
}

function upgradeInWords(changes: SetupChange[]): string {
  const [largest] = largestFirst(changes, ({ tokens }) => Math.abs(tokens));
  const first = changeInWords({ ...largest, version: null }).replace(
    /^The/,
    "the",
  );
  return `Claude Code went from ${
    largest.previousVersion ?? "another version"
  } to ${largest.version}, with ${changes.length} changes (${first})`;
}
