/** `trim`'s result, for a terminal. */
import { CUT_NAME_COLUMNS } from "../../limits.ts";
import { ownerName } from "../base/owner.ts";
import { formatInteger, plain, plural } from "../base/text.ts";
import { entriesOf } from "../claude_code/settings/switches.ts";
import { shellWord } from "../cli/shell.ts";
import { amountInWords } from "../findings/words.ts";
import { formatDollars } from "../format/money.ts";
import { paragraphs, wrap } from "../terminal/columns.ts";
import { percent } from "../format/figures.ts";
import type { Advised } from "./advised.ts";
import type { NextSteps } from "./next_steps.ts";
import type { Verdict } from "./plan.ts";
import type { TrimResult } from "./result.ts";
import { whatStops } from "./stops.ts";

export function trimTable(result: TrimResult, next: NextSteps): string {
  const { cut = [], kept = [] } = Object.groupBy(
    result.verdicts,
    (verdict) => verdict.status,
  );
  const hasSettings = Object.keys(result.settings).length > 0;
  return paragraphs(
    result.notes.flatMap((note) => wrap(note, "")),
    headline(result, cut.length > 0),
    cutRows(result, cut),
    keptLines(kept),
    ...result.advised.map(advisedLines),
    !hasSettings
      ? []
      : result.written
      ? writtenLines(result, next, cut.length > 0)
      : unwrittenLines(result, next, cut),
  );
}

function headline(result: TrimResult, hasCuts: boolean): string[] {
  const { before, after, basis, tokens_sent, cost_usd, advised } = result;
  if (before === null || after === null) return [];
  const [from, to] = [before, after].map((n) => formatTokens(result, n));
  if (!hasCuts) {
    return advised.length
      ? []
      : [`Nothing to cut. The prompt has ${from} tokens (${basis}).`];
  }
  const less = percent(before - after, before);
  const cost = cost_usd === null ? "" : `, or ${formatDollars(cost_usd)}`;
  const saved = `${plural(tokens_sent, "token")}${cost}`;
  return [
    `The prompt goes from ${from} to ${to} tokens (${basis}): ${less} less.`,
    ...tokens_sent
      ? wrap(`Over your history, that would have saved ${saved}.`)
      : [],
  ];
}

/** A name is never shortened, as it may have to be typed after `--keep`. */
function cutRows(result: TrimResult, cuts: Verdict[]): string[] {
  const nameOf = ({ owner }: Verdict) => plain(ownerName(owner));
  const lengths = cuts.map((cut) => nameOf(cut).length);
  const width = Math.max(
    "turn off".length,
    ...lengths.filter((length) => length <= CUT_NAME_COLUMNS),
  );
  const row = (tokens: string, name: string, stops: string): string[] => {
    const start = `${tokens.padStart(7)}  ${name.padEnd(width)}  `;
    return name.length <= width
      ? [start + stops]
      : [start.trimEnd(), ...row("", "", stops)];
  };
  const byReason = [...Map.groupBy(cuts, ({ reason }) => reason)];
  return byReason.flatMap(([reason, some], index) => [
    ...index ? [""] : [],
    `${reason[0].toUpperCase()}${reason.slice(1)}:`,
    ...row("tokens", "turn off", "what stops working"),
    ...some.flatMap((cut) =>
      row(formatTokens(result, cut.tokens!), nameOf(cut), whatStops(cut))
    ),
  ]);
}

/** A reason speaks of one thing, so the others that share it are named after it. */
function keptLines(kept: Verdict[]): string[] {
  return [...Map.groupBy(kept, ({ reason }) => reason)].flatMap(
    ([reason, some]) => {
      const [first, ...others] = some.map(({ owner }) => ownerName(owner));
      const likewise = others.length ? ` Likewise ${others.join(", ")}.` : "";
      return wrap(`Kept ${first}: ${reason}.${likewise}`);
    },
  );
}

function advisedLines(advised: Advised): string[] {
  const { settings, amount, evidence, givesUp, whySkipped } = advised;
  const change = entriesOf(settings)
    .map(({ path, value }) => `${path.at(-1)} to ${JSON.stringify(value)}`)
    .join(" and ");
  return wrap(
    whySkipped ? `Not setting ${change}: ${whySkipped}.` : [
      `Setting ${change} would have saved about ${amountInWords(amount)}.`,
      evidence,
      givesUp,
    ].join(" "),
  );
}

function writtenLines(
  { basis }: TrimResult,
  next: NextSteps,
  hasCuts: boolean,
): string[] {
  const budget = [
    "To check that the prompt stays at this size, wherever that file is:",
    `  ${next.budget}`,
    ...basis === "estimated"
      ? [
        "A budget is checked by counting, so adjust that figure to its first count.",
      ]
      : [],
  ];
  return [
    "Written, and confirmed by a trial:",
    `  ${next.path}`,
    "To take it back:",
    `  ${next.undo}`,
    ...hasCuts ? budget : [],
    "To see what it saved, after some days of work:",
    `  ${next.compare}`,
  ];
}

function unwrittenLines(
  { settings }: TrimResult,
  next: NextSteps,
  [first]: Verdict[],
): string[] {
  // In a list, an object of one field stays on one line.
  const json = JSON.stringify(settings, null, 2)
    .replace(/^( +)\{\n +(.*)\n +\}/gm, "$1{ $2 }");
  const keep = first && shellWord(ownerName(first.owner));
  return [
    `Settings for ${next.path}:`,
    ...json.split("\n"),
    "",
    "Nothing was changed. To write them:",
    `  ${next.write}`,
    ...keep ? wrap(`To leave one on, add \`--keep ${keep}\` or the like.`) : [],
  ];
}

function formatTokens({ basis }: TrimResult, tokens: number): string {
  return `${basis === "estimated" ? "~" : ""}${formatInteger(tokens)}`;
}
