/** The rows of `--by` as a table. */
import { BY_ROWS, NARROW } from "../../limits.ts";
import { sum } from "../base/numbers.ts";
import { formatInteger } from "../base/text.ts";
import { localTime } from "../base/time.ts";
import { percent } from "../format/figures.ts";
import { KIND_LABELS } from "../format/labels.ts";
import { formatChange, formatCost, formatMarkedCost } from "../format/money.ts";
import type { CostKind } from "../ledger/cost_row.ts";
import { type Amount, costWithoutReads, sumOf } from "../pricing/amount.ts";
import type { AnsweredReport } from "../query/answers.ts";
import { isSplitting, isTime, type Key } from "../query/keys.ts";
import { type KeyedGroup, valueOf } from "../query/rows.ts";
import { columns, fit, folded, paragraphs, widthOf } from "./columns.ts";
import { headline } from "./headline.ts";
import type { ViewLayout } from "./usage_table.ts";

/** Rows have one `unsized`, where the default view has two kinds. */
const LABELS = {
  ...KIND_LABELS,
  unsized: "Not recorded, or not traced to any text",
};

/** A column of figures. `total` is the sum of `rows`: one row, or all those that are folded. */
type Column = [
  heading: string,
  figure: (total: Amount, rows: KeyedGroup[]) => string,
];

/** The blanks between two columns. */
const GAP = 2;

export function rowsTable(
  report: AnsweredReport,
  rows: KeyedGroup[],
  keys: Key[],
  { columns: width, before }: Required<ViewLayout>,
): string {
  const figures = figureColumns(report, keys, width);
  const headings = keys.flatMap((key) =>
    key === "prompt" ? ["typed", key] : key
  );
  const figuresOf = (some: KeyedGroup[]) =>
    figures.map(([, figure]) => figure(sumOf(some), some));
  const lines = [
    { figures: figures.map(([heading]) => heading), names: headings },
    ...folded(
      rows,
      (row) => ({
        figures: figuresOf([row]),
        names: keys.flatMap((key) => namesOf(row, key, keys.length > 1)),
      }),
      (tail) => ({
        figures: figuresOf(tail),
        names: [
          ...headings.slice(1).map(() => ""),
          `${formatInteger(tail.length)} more, in --csv`,
        ],
      }),
      keys.some(isTime) ? Infinity : BY_ROWS,
    ),
  ];
  const widest = (cells: string[]) =>
    cells.reduce((most, cell) => Math.max(most, widthOf(cell)), 0) + GAP;
  const rooms = shareOut(
    width + GAP -
      sum(
        figures.map((_, at) => widest(lines.map((line) => line.figures[at]))),
      ),
    headings.map((_, at) => widest(lines.map((line) => line.names[at]))),
  );
  const cut = (name: string, at: number) => {
    const room = rooms[at] - GAP;
    // A text that ends in an ellipsis loses its end, and any other its middle.
    return fit(
      headings[at] === "prompt" && widthOf(name) > room ? `${name}…` : name,
      room,
    );
  };
  return paragraphs(
    before,
    headline(report, width),
    columns(
      "r".repeat(figures.length) + "l".repeat(headings.length - 1),
      lines.map((line) => [...line.figures, ...line.names.map(cut)]),
      width,
    ),
    lines.some((line) => line.figures[0].startsWith("~"))
      ? ["~ partly estimated."]
      : [],
  );
}

/** Divides `room` equally, except that what one column does not need goes to the others. */
function shareOut(room: number, needs: number[]): number[] {
  const parts = [...needs];
  const smallestFirst = [...needs.keys()].sort((a, b) => needs[a] - needs[b]);
  smallestFirst.forEach((at, done) => {
    parts[at] = Math.min(
      needs[at],
      Math.max(GAP + 1, Math.floor(room / (needs.length - done))),
    );
    room -= parts[at];
  });
  return parts;
}

function figureColumns(
  { total, lastLimit, comparison }: AnsweredReport,
  keys: Key[],
  width: number,
): Column[] {
  const isSplit = keys.some(isSplitting);
  const earlier = (rows: KeyedGroup[]) => sumOf(rows.map((row) => row.before!));
  function change(now: Amount, rows: KeyedGroup[]): string {
    const before = earlier(rows);
    const isKnown = !now.unpriced && !before.unpriced;
    return formatChange(isKnown ? now.cost - before.cost : null);
  }
  const isNarrow = width < NARROW.forBars;
  const hasMoreColumns = lastLimit || comparison;
  const hasRoom = !isNarrow && !hasMoreColumns && !keys.includes("prompt") &&
    keys.length < 3;
  const all: (Column | false | undefined)[] = [
    ["cost", isSplit ? formatMarkedCost : formatCost],
    comparison && ["before", (_, rows) => formatCost(earlier(rows))],
    comparison && ["change", change],
    !comparison && !total.unpriced &&
    ["share", ({ cost }) => percent(cost, total.cost)],
    lastLimit && !total.unpriced && [
      "reads free",
      (amount) => percent(costWithoutReads(amount), costWithoutReads(total)),
    ],
    !isSplit && !(isNarrow && hasMoreColumns) &&
    [
      "turns",
      (_, rows) => formatInteger(sum(rows.map((row) => row.rows.length))),
    ],
    // Without a price, tokens are all that there is to go by.
    (hasRoom || total.unpriced) &&
    ["tokens", ({ tokens }) => formatInteger(tokens)],
  ];
  return all.filter((column) => Array.isArray(column));
}

/** A prompt has two cells: when it was typed, and its words. */
function namesOf({ sample }: KeyedGroup, key: Key, isTight: boolean): string[] {
  const name = valueOf(sample, key) ||
    (key === "skill" ? "(none)" : "(not recorded)");
  if (key === "prompt") {
    const started = sample.labels.prompt?.started;
    const time = started ? localTime(started).slice("YYYY-".length) : "";
    return [time, name];
  }
  if (key === "model" && isTight) {
    return [name.replace(/^claude-|-\d{8}$/g, "")];
  }
  return [isSplitting(key) && LABELS[name as CostKind] || name];
}
