/** Where the bill went, for a terminal: a row for each kind, with its largest owners below it. */
import { NARROW, SCREEN } from "../../limits.ts";
import { sum } from "../base/numbers.ts";
import type { Owner } from "../base/owner.ts";
import { formatInteger } from "../base/text.ts";
import { add, type Amount, sumOf } from "../pricing/amount.ts";
import type { AnsweredReport } from "../query/answers.ts";
import { bar, columns, fit, folded, inline, wrap } from "./columns.ts";
import { costFigure, pathEnd, percent } from "../format/figures.ts";
import { KIND_LABELS, NOT_RECORDED } from "../format/labels.ts";
import { type KindRow, measureOf, overviewOf } from "../query/overview.ts";

const ESTIMATED = "~ partly estimated";

/** Gives the table with at most so many kinds, and one row for the others. */
export function overviewTable(
  report: AnsweredReport,
  width: number,
): (kinds: number) => string[] {
  const { total } = report;
  const rows = overviewOf(report);
  const measure = measureOf(report);
  const whole = sum(rows.map(({ amount }) => amount[measure]));
  // How a plan weighs cache reads is not published, so a limit gets both shares.
  const hasSecondShare = Boolean(report.lastLimit) && measure === "cost";
  const lessReads = ({ cost, readCost }: Amount) =>
    Math.max(0, cost - readCost);
  const figure = (amount: Amount) =>
    total.cost ? costFigure(amount) : formatInteger(amount.tokens);
  /** Marked if it would read otherwise without estimates. */
  const marked = (amount: Amount, known: Amount) =>
    (figure(amount) === figure(known) ? "" : "~") + figure(amount);

  function cells(label: string, some: KindRow[]) {
    const amount = sumOf(some.map((row) => row.amount));
    const estimated = sumOf(some.map((row) => row.estimated));
    const owners = some.length > 1 ? [] : some[0].owners;
    const hasBar = width >= NARROW.forBars && !hasSecondShare &&
      some.length === 1;
    return {
      label: owners.length > SCREEN.owners
        ? `${label} (${formatInteger(owners.length)})`
        : label,
      figure: marked(amount, add({ ...amount }, estimated, -1)),
      shares: [
        percent(amount[measure], whole),
        ...hasSecondShare ? [percent(lessReads(amount), lessReads(total))] : [],
      ],
      bar: hasBar ? bar(amount[measure] / rows[0].amount[measure]) : "",
      owners: owners.slice(0, SCREEN.owners).filter((row, at) =>
        !at || row.amount[measure] >= SCREEN.ownerShare * whole
      ).map((
        row,
      ): [string, string] => [
        shortName(row.owner),
        marked(row.amount, row.sent),
      ]),
    };
  }

  return (kinds) => {
    if (!rows.length) return [];
    const shown = folded(
      rows,
      (row) => cells(KIND_LABELS[row.kind], [row]),
      (tail) => cells("Everything else", tail),
      kinds,
    );
    const heading = [
      total.weight ? "Where it went" : "What was sent",
      total.cost ? "cost" : "tokens",
      "share",
      ...hasSecondShare ? ["reads free"] : [],
      "",
    ];
    const figures = Math.max(
      heading[1].length,
      ...shown.map((row) => row.figure.length),
    );
    const room = width - figures - "    100.0%".length -
      (hasSecondShare ? "  reads free".length : 0);
    const [head, ...lines] = columns("lrrr".slice(0, heading.length - 1), [
      heading,
      ...shown.map((
        { label, figure, shares, bar },
      ) => [fit(label, room), figure, ...shares, bar]),
    ], Infinity);
    const body = shown.flatMap(({ owners }, at) =>
      owners.length ? [lines[at], inline("  ", owners, width)] : lines[at]
    );
    const notes = [
      body.some((line) => /(?<= )~[\d$≥<]/.test(line)) && `${ESTIMATED}.`,
      hasSecondShare && "The second share is if cache reads are free.",
      measure === "weight" &&
      "A model has no price, so shares are of tokens, with output counting most and cache reads least.",
      rows.some(({ kind }) => kind === "unrecorded") && NOT_RECORDED,
    ];
    return [head, ...body, ...wrap(notes.filter(Boolean).join(" "), "", width)];
  };
}

function shortName({ kind, name = "" }: Owner): string {
  return kind === "file" || kind === "memory" ? pathEnd(name) : name;
}
