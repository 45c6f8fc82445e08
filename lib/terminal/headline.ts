/** The first lines of a table: what the period cost, and which projects and sessions cost most. */
import { SCREEN, SCRIPTED_SHARE } from "../../limits.ts";
import { formatInteger, plural } from "../base/text.ts";
import { percent, shortId } from "../format/figures.ts";
import { formatCost, formatDollars } from "../format/money.ts";
import type { TurnRow } from "../ledger/cost_row.ts";
import type { SessionSummary } from "../ledger/summary.ts";
import { sumOf } from "../pricing/amount.ts";
import { groupCosts, rankBy } from "../query/group.ts";
import { tokensSent, usageOf } from "../query/turn_tokens.ts";
import type { UsageReport } from "../query/usage_report.ts";
import { isScripted } from "../claude_code/transcript/lines.ts";
import { fit, inline, wrap } from "./columns.ts";

export function headline(report: UsageReport, width: number): string[] {
  const { summaries, total, dryRun, beyondReplies } = report;
  const usage = usageOf(report.turns);
  const [first] = summaries;
  /** A sentence that is too long is broken between its halves. */
  const say = (...halves: string[]) =>
    (halves.join(" ").length <= width ? [halves.join(" ")] : halves)
      .flatMap((text) => wrap(text, "  ", width));
  const turns = plural(report.turns.length, "turn");
  const subject = summaries.length === 1
    ? [`${turns} of`, `${first.kind} ${fit(first.id, width - 8)}`]
    : [
      `${turns} in ${plural(summaries.length, first.kind)},`,
      daysOf(report),
    ];
  if (dryRun) {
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
      formatDollars(total.cost)
    } at list prices`
    : total.unpriced || !report.turns.some((turn) => turn.isAnswered)
    ? "An unknown cost"
    : "No bill";
  const sent = tokensSent(usage);
  const cached = sent
    ? ` (${percent(usage.cache_read_input_tokens, sent)} from the cache)`
    : "";
  const unreported = sumOf(report.turns).estimatedTokens;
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
    ...beyondReplies
      ? say(
        `Claude Code's own total has ${formatDollars(beyondReplies)} more:`,
        "compactions, titles and the like",
      )
      : [],
  ];
}

/** Lists the largest shares of the cost: by project and session, or within one session. */
export function largestShares(report: UsageReport, width: number): string[] {
  const { summaries, turns, total, measure } = report;
  if (!total.weight) return [];

  function line(
    start: string,
    keyOf: (turn: TurnRow) => string,
    nameOf = (key: string) => key,
  ): string[] {
    const groups = groupCosts(turns, keyOf);
    const largest = rankBy(measure, groups.values()).slice(0, SCREEN.owners);
    const items = largest.map((group): [string, string] => [
      nameOf(keyOf(group.rows[0])),
      total.cost ? formatCost(group) : plural(group.tokens, "token"),
    ]);
    return groups.size > 1 ? [inline(start, items, width)] : [];
  }

  const [first] = summaries;
  const isOneProject = first.repository &&
    summaries.every(({ repository }) => repository === first.repository);
  return [
    ...isOneProject
      ? [`Project: ${fit(first.repository!, width - "Project: ".length)}`]
      : line(
        "Top projects: ",
        ({ labels }) => labels.project ?? "unknown",
        (path) => withoutStart(path, Math.floor(width / 4) + 1),
      ),
    ...summaries.length === 1
      ? line("Of that: ", conversationNamer(first))
      : line(
        `Top ${first.kind}s: `,
        ({ labels }) => labels.session,
        (id) => shortId(id, first.kind),
      ),
    ...wrap(scriptedShare(report), "  ", width),
  ];
}

/** Scripts can spend much that their owner never sees. This is empty unless they did. */
function scriptedShare({ turns, total, measure }: UsageReport): string {
  const scripted = sumOf(
    turns.filter(({ labels }) => isScripted(labels.entrypoint)),
  );
  if (scripted[measure] <= SCRIPTED_SHARE * total[measure]) return "";
  const share = percent(scripted[measure], total[measure]);
  const cost = total.cost ? `${formatCost(scripted)} (${share})` : share;
  return `Scripted sessions (-p or the SDK) came to ${cost}: see \`--by entrypoint\``;
}

/** A path that is too long loses its first names. */
function withoutStart(path: string, width: number): string {
  return path.length > width
    ? `…${path.slice(1 - width).replace(/^[^\\/]*(?=[\\/])/, "")}`
    : path;
}

/** Returns a function that names the kind of conversation that a turn is in. */
function conversationNamer(
  { conversations }: SessionSummary,
): (turn: TurnRow) => string {
  const subagents = conversations.filter(({ kind }) => kind === "subagent");
  const names = {
    main: "main conversation",
    subagent: plural(subagents.length, "subagent"),
    compaction: "compacting",
    side: "titles and the like",
  };
  return ({ conversation }) =>
    names[conversations[conversation! - 1]?.kind ?? "side"];
}

function daysOf({ turns }: UsageReport): string {
  const days = [...new Set(turns.map(({ labels }) => labels.day))]
    .filter((day) => day !== null).sort();
  return [...new Set([days[0], days.at(-1)])].join(" to ") || "no date";
}
