/** The default view of a usage report: what it cost, where that went, and what to do. */
import { COLUMNS, FEW_ROWS, SCREEN } from "../../limits.ts";
import { largestFirst, sum } from "../base/numbers.ts";
import { dollars, formatInteger, plural } from "../base/text.ts";
import { dayOf } from "../base/time.ts";
import type { SessionSummary, TurnRow } from "../ledger/summary.ts";
import type { Amount } from "../pricing/amount.ts";
import { actionList, type Length } from "./action_list.ts";
import { fit, inline, paragraphs, wrap } from "./columns.ts";
import { costFigure, percent } from "../format/figures.ts";
import { overviewTable } from "./overview_table.ts";
import {
  spendingOf,
  turnsOf,
  type UsageReport,
} from "../query/usage_report.ts";

export interface ViewLayout {
  columns?: number;
  /** Lines to put above it, which share its screen. */
  before?: string[];
}

/** From the fullest view to the barest. The first that fits the screen is shown. */
const LENGTHS: (Length & { kinds: number })[] = [
  ...countdown(2 * SCREEN.kinds, SCREEN.kinds)
    .map((kinds) => ({ kinds, actions: FEW_ROWS, withEvidence: true })),
  ...countdown(2 * SCREEN.kinds, SCREEN.fewestKinds)
    .map((kinds) => ({ kinds, actions: FEW_ROWS, withEvidence: false })),
  ...countdown(FEW_ROWS - 1, 1).map((actions) => ({
    kinds: SCREEN.fewestKinds,
    actions,
    withEvidence: false,
  })),
];

export function usageTable(
  report: UsageReport,
  { columns: width = COLUMNS, before = [] }: ViewLayout = {},
): string {
  const top = [...headline(report, width), ...splits(report, width)];
  const overview = overviewTable(report, width);
  const actions = actionList(report, width);
  let view = "";
  for (const length of LENGTHS) {
    view = paragraphs(before, top, overview(length.kinds), actions(length));
    if (view.split("\n").length <= SCREEN.lines) break;
  }
  return view;
}

function countdown(from: number, to: number): number[] {
  return Array.from({ length: from - to + 1 }, (_, at) => from - at);
}

export function headline(report: UsageReport, width: number): string[] {
  const { summaries, requests, usage, total } = report;
  const [first] = summaries;
  /** A sentence that is too long is broken between its halves. */
  const say = (...halves: string[]) =>
    (halves.join(" ").length <= width ? [halves.join(" ")] : halves)
      .flatMap((text) => wrap(text, "  ", width));
  const turns = plural(requests, "turn");
  const subject = summaries.length === 1
    ? [`${turns} of`, `${first.kind} ${fit(first.id, width - 8)}`]
    : [
      `${turns} in ${plural(summaries.length, first.kind)},`,
      daysOf(summaries),
    ];
  if (summaries.every((summary) => summary.dryRun)) {
    return [
      ...say(...subject),
      ...say(
        "This was a dry run:",
        "no model was called, and nothing was billed.",
      ),
    ];
  }

  const cost = total.cost
    ? `${total.unpriced ? "At least " : ""}${
      dollars(total.cost)
    } at list prices`
    : total.unpriced || report.cost_usd === null
    ? "An unknown cost"
    : "No bill";
  const sent = sum(Object.values(usage)) - usage.output_tokens;
  const cached = sent
    ? ` (${percent(usage.cache_read_input_tokens, sent)} from the cache)`
    : "";
  const { unreported_output_tokens: unreported, unrecorded_cost_usd: more } =
    report;
  return [
    ...say(`${cost} for ${subject[0]}`, subject[1]),
    ...say(
      `${formatInteger(sent)} tokens sent${cached},`,
      `${formatInteger(usage.output_tokens)} of output`,
    ),
    ...unreported
      ? say(
        `The cost includes ~${formatInteger(unreported)} more of output,`,
        "which went unreported",
      )
      : [],
    ...more
      ? say(
        `Claude Code's own total has ${dollars(more)} more:`,
        "compactions, titles and the like",
      )
      : [],
  ];
}

/** The largest shares of the cost: by project and session, or within one session. */
function splits(report: UsageReport, width: number): string[] {
  const { summaries, total } = report;
  if (!total.weight) return [];
  const line = (
    start: string,
    shares: Map<string, TurnRow[]>,
    nameWidth = width,
  ) =>
    shares.size > 1
      ? [inline(start, largestShares(shares, total, nameWidth), width)]
      : [];
  const turnsBy = (nameOf: (summary: SessionSummary) => string) =>
    new Map(
      Map.groupBy(summaries, nameOf).entries()
        .map(([name, some]) => [name, turnsOf(some)]),
    );
  const folderOf = ({ repository, project }: SessionSummary) =>
    repository ?? project ?? "";
  const folders = [...new Set(summaries.map(folderOf))];

  const [first] = summaries;
  return [
    ...folders.length === 1 && folders[0]
      ? [`Project: ${fit(folders[0], width - "Project: ".length)}`]
      : line(
        "Top projects: ",
        turnsBy((summary) => folderOf(summary) || "unknown"),
        Math.floor(width / 4) + 1,
      ),
    ...summaries.length === 1
      ? line("Of that: ", conversationsOf(first))
      : line(
        `Top ${first.kind}s: `,
        turnsBy(({ kind, id }) => kind === "run" ? id : id.slice(0, 8)),
      ),
  ];
}

/** By cost, or by tokens where no cost is known. */
function largestShares(
  shares: Map<string, TurnRow[]>,
  total: Amount,
  nameWidth: number,
): [name: string, figure: string][] {
  const sizes = [...shares].map(([name, turns]) => ({
    name,
    cost: turns.reduce((cost, turn) => cost + (turn.cost_usd ?? 0), 0),
    unpriced: total.unpriced &&
      turns.some((turn) => turn.usage && turn.cost_usd === null),
    tokens: total.cost ? 0 : sum(Object.values(spendingOf(turns).usage)),
  }));
  return largestFirst(sizes, ({ cost, tokens }) => cost || tokens)
    .slice(0, SCREEN.owners)
    .map((
      size,
    ) => [
      withoutStart(size.name, nameWidth),
      total.cost ? costFigure(size) : plural(size.tokens, "token"),
    ]);
}

/** A path that is too long loses its first names. */
function withoutStart(path: string, width: number): string {
  return path.length > width
    ? `…${path.slice(1 - width).replace(/^[^\\/]*(?=[\\/])/, "")}`
    : path;
}

/** The turns of the main conversations, of all subagents, and of the client's own requests. */
function conversationsOf(
  { conversations, turns }: SessionSummary,
): Map<string, TurnRow[]> {
  const subagents = conversations.filter(({ kind }) => kind === "subagent");
  const names = {
    main: "main conversation",
    subagent: plural(subagents.length, "subagent"),
    compaction: "compacting",
    side: "titles and the like",
  };
  const kinds = new Map<unknown, keyof typeof names>(
    conversations.map(({ id, kind }) => [id, kind]),
  );
  return Map.groupBy(
    turns,
    (turn) => names[kinds.get(turn.conversation) ?? "side"],
  );
}

function daysOf(summaries: SessionSummary[]): string {
  const times = summaries.flatMap(({ turns }) => [turns[0], turns.at(-1)])
    .map((turn) => turn?.replied ?? NaN).filter(Number.isFinite)
    .sort((a, b) => a - b);
  const days = [times[0], times.at(-1)!].map((time) =>
    dayOf(time) ?? "no date"
  );
  return [...new Set(days)].join(" to ");
}
