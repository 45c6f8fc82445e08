/** The rows of `--by` as a table. */
import { BY_ROWS, NARROW } from "../../limits.ts";
import { sum } from "../base/numbers.ts";
import { dollars, formatInteger } from "../base/text.ts";
import { localTime } from "../base/time.ts";
import { signedDollars } from "../query/answer_words.ts";
import type { AnsweredReport } from "../query/answers.ts";
import { columns, fit, folded, paragraphs, widthOf, wrap } from "./columns.ts";
import { percent } from "../format/figures.ts";
import type { Row } from "../query/groupings.ts";
import { isSplitting, isTime, type Key } from "../query/keys.ts";
import { type BillKind, KIND_LABELS } from "../format/labels.ts";
import { headline, type ViewLayout } from "./usage_table.ts";

/** Rows have one `unsized`, where the default view has two kinds. */
const LABELS = {
  ...KIND_LABELS,
  unsized: "Not recorded, or not traced to any text",
};

/** A column of figures, each for one row or for all those that are folded. */
type Column = [heading: string, figure: (rows: Row[]) => string];

const ESTIMATES: Column = ["estimated", (rows) => {
  const cost = sum(rows.map(({ estimated }) => estimated?.cost));
  return cost ? signedDollars(cost) : "";
}];

/** The blanks between two columns. */
const GAP = 2;

export function rowsTable(
  report: AnsweredReport,
  rows: Row[],
  keys: Key[],
  { columns: width, before }: Required<ViewLayout>,
): string {
  const hasEstimates = rows.some(({ estimated }) => estimated?.cost);
  const figures = [
    ...figureColumns(report, keys, width),
    ...hasEstimates ? [ESTIMATES] : [],
  ];
  const headings = keys.flatMap((key) =>
    key === "prompt" ? ["typed", key] : key
  );
  const figuresOf = (some: Row[]) => figures.map(([, figure]) => figure(some));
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
    hasEstimates
      ? wrap(
        `A cost that could only be estimated is in the row "${LABELS.unsized}". Without --by, it is added to its own row.`,
        "",
        width,
      )
      : [],
  );
}

/** Equal parts of `room`, but that what one does not need goes to the others. */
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
  const costOf = (costs: (number | null | undefined)[]) =>
    costs.includes(null) ? null : sum(costs);
  const now = (rows: Row[]) => costOf(rows.map((row) => row.cost_usd));
  const earlier = (rows: Row[]) =>
    costOf(rows.map((row) => row.before_cost_usd));
  const shown = (cost: number | null) =>
    cost === null ? "unknown" : dollars(cost);
  const share = (cost: number | null, whole: number) =>
    cost === null ? "" : percent(cost, whole);
  const difference = (a: number | null, b: number | null) =>
    a === null || b === null ? null : a - b;
  const tokens: Column = [
    "tokens",
    (rows) => formatInteger(sum(rows.map(tokensOf))),
  ];
  const turns: Column = [
    "turns",
    (rows) => formatInteger(sum(rows.map((row) => row.spending?.requests))),
  ];
  // Without a price, tokens are all that there is to go by.
  const hasRoom = width >= NARROW.forBars && !lastLimit && !comparison &&
    !keys.includes("prompt") && keys.length < 3;
  return [
    ["cost", (rows) => shown(now(rows))],
    ...comparison
      ? [
        ["before", (rows) => shown(earlier(rows))],
        [
          "change",
          (rows) => signedDollars(difference(now(rows), earlier(rows))),
        ],
      ] satisfies Column[]
      : total.unpriced
      ? []
      : [["share", (rows) => share(now(rows), total.cost)]] satisfies Column[],
    ...lastLimit && !total.unpriced
      ? [[
        "reads free",
        (rows) =>
          share(
            difference(now(rows), sum(rows.map((row) => row.readCost))),
            total.cost - total.readCost,
          ),
      ]] satisfies Column[]
      : [],
    ...keys.some(isSplitting) ||
        width < NARROW.forBars && (lastLimit || comparison)
      ? []
      : [turns],
    ...hasRoom || total.unpriced ? [tokens] : [],
  ];
}

function tokensOf({ spending, tokens_sent }: Row): number {
  return spending
    ? sum(Object.values(spending.usage)) + spending.unreported_output_tokens
    : tokens_sent!;
}

/** A prompt has two cells: when it was typed, and its words. */
function namesOf({ by, typed }: Row, key: Key, isTight: boolean): string[] {
  const name = by[key] || (key === "skill" ? "(none)" : "(not recorded)");
  if (key === "prompt") {
    const time = typed?.started
      ? localTime(typed.started).slice("YYYY-".length)
      : "";
    return [time, name];
  }
  if (key === "model" && isTight) {
    return [name.replace(/^claude-|-\d{8}$/g, "")];
  }
  return [isSplitting(key) && LABELS[name as BillKind] || name];
}
