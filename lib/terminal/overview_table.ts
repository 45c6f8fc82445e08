/** Where the bill went, for a terminal: a row for each kind, with its largest owners below it. */
import { NARROW, SCREEN } from "../../limits.ts";
import type { Owner } from "../base/owner.ts";
import { formatInteger } from "../base/text.ts";
import { type Amount, costWithoutReads, sumOf } from "../pricing/amount.ts";
import type { AnsweredReport } from "../query/answers.ts";
import { bar, columns, fit, folded, inline, wrap } from "./columns.ts";
import { formatMarkedCost, formatMarkedTokens } from "../format/money.ts";
import { pathEnd, percent } from "../format/figures.ts";
import {
  KIND_LABELS,
  NOT_RECORDED,
  unrecordedSize,
  WEIGHTED_SHARES,
} from "../format/labels.ts";
import {
  type KindTotal,
  overviewOf,
  unrecordedTokensATurn,
} from "../query/overview.ts";

const ESTIMATED = "~ partly estimated";

/** Gives the table with at most so many kinds, and one row for the others. */
export function overviewTable(
  report: AnsweredReport,
  width: number,
): (kinds: number) => string[] {
  const { total, measure } = report;
  const rows = overviewOf(report);
  const whole = total[measure];
  const unrecorded = unrecordedSize(unrecordedTokensATurn(report));
  // How a plan weighs cache reads is not published, so a limit gets both shares.
  const hasSecondShare = Boolean(report.lastLimit) && measure === "cost";
  const figure = (amount: Amount) =>
    total.cost ? formatMarkedCost(amount) : formatMarkedTokens(amount);

  function cells(label: string, some: KindTotal[]) {
    const amount = sumOf(some);
    const owners = some.length > 1 ? [] : some[0].owners;
    const hasBar = width >= NARROW.forBars && !hasSecondShare &&
      some.length === 1;
    return {
      label: owners.length > SCREEN.owners
        ? `${label} (${formatInteger(owners.length)})`
        : label,
      figure: figure(amount),
      isUnrecorded: some.length === 1 && some[0].kind === "unrecorded",
      shares: [
        percent(amount[measure], whole),
        ...hasSecondShare
          ? [percent(costWithoutReads(amount), costWithoutReads(total))]
          : [],
      ],
      bar: hasBar ? bar(amount[measure] / rows[0][measure]) : "",
      owners: owners.slice(0, SCREEN.owners).filter((row, at) =>
        !at || row[measure] >= SCREEN.ownerShare * whole
      ).map((
        row,
      ): [string, string] => [
        shortName(row.owner),
        figure(row),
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
    const body = shown.flatMap(({ owners, isUnrecorded }, at) => [
      lines[at],
      ...owners.length ? [inline("  ", owners, width)] : [],
      ...isUnrecorded ? [fit(`  ${unrecorded}`, width)] : [],
    ]);
    const notes = [
      body.some((line) => /(?<= )~[\d$≥<]/.test(line)) && `${ESTIMATED}.`,
      hasSecondShare && "The second share is if cache reads are free.",
      measure === "weight" &&
      WEIGHTED_SHARES,
      rows.some(({ kind }) => kind === "unrecorded") && NOT_RECORDED,
    ];
    return [head, ...body, ...wrap(notes.filter(Boolean).join(" "), "", width)];
  };
}

function shortName({ kind, name = "" }: Owner): string {
  return kind === "file" || kind === "memory" ? pathEnd(name) : name;
}
