/** The wording that the run's table and its page share. */
import type { CacheMissLine } from "../analysis/cache_miss.ts";
import { type Totals, weightOf } from "../analysis/ledger.ts";
import {
  type Run,
  type RunLine,
  summaryOf,
  type TurnLine,
} from "../analysis/run.ts";
import { sum } from "../base/numbers.ts";
import { plural } from "../base/text.ts";
import { percent, tokenFigure } from "./figures.ts";

const CAUSES: Record<CacheMissLine["cause"], string> = {
  tools: "the tools changed",
  system: "the system text changed",
  messages: "an earlier message changed",
  model: "the model changed",
  settings: "thinking, effort, speed or tool choice changed",
  expired: "the cache had expired",
  unknown: "no cause found in the requests",
};

export function missCause({ cause, name, path }: CacheMissLine): string {
  return CAUSES[cause] + (name ? `: ${name}` : "") + (path ? ` (${path})` : "");
}

export function sentFigure({ tokens_sent, estimate }: Totals): string {
  return tokenFigure(tokens_sent, estimate);
}

/** A group's share of all that was sent. */
export function shareOf(group: Totals, { shown }: Run): string {
  return percent(weightOf(group)!, sum(shown.groups.map(weightOf)));
}

export function promptTotal({ usage }: RunLine): number {
  return sum([
    usage.input_tokens,
    usage.cache_creation_input_tokens,
    usage.cache_read_input_tokens,
  ]);
}

/** Whether there is any cost to show. Without one, tokens stand alone. */
export function hasCosts({ turns }: Run): boolean {
  return turns.some((turn) => turn.cost_usd);
}

export function headline({ summary, turns }: Run): string {
  const conversations = new Set(
    turns.flatMap((turn) => turn.conversation ?? []),
  );
  return `${plural(summary.requests, "request")} in ${
    plural(conversations.size, "conversation")
  }`;
}

/** The totals of some turns, and their models. */
export function turnTotals(turns: TurnLine[]): RunLine & { models: string } {
  const models = [...new Set(turns.map((turn) => turn.model ?? "unknown"))];
  return { ...summaryOf("", turns), models: models.join(", ") };
}

/** The turns of each conversation, by its number. */
export function conversationsOf({ turns }: Run): [string, TurnLine[]][] {
  return [...Map.groupBy(turns, (turn) => String(turn.conversation ?? "?"))];
}
