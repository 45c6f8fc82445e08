/** What the guard decides and says. Every function here is pure. */
import type { Beginning, Submission, Usage } from "./engine.ts";

/** Writing this many tokens costs about $0.50, which is worth a question. */
const COLD_TOKENS = 100_000;

export const STOP = "Stop";
export const GO_ON = "Go on";
export const GO_ON_UNASKED = "Go on without asking again for this prompt";
export const DO_NOT_SEND = "Do not send it";
export const SEND = "Send it";

/** What one typed prompt has spent, together with its subagents. */
export interface Prompt {
  startedAt: number;
  usd: number;
  turns: number;
  /** The cost when the user last chose to go on. Infinity means never to ask again. */
  allowedUsd: number;
  isStopped: boolean;
}

/** The fields that the guard reads in the lines of `history --json`. */
export interface HistoryLine {
  type: string;
  by?: { owner: string };
  cold_turn_usd?: number | null;
  cache_expires?: string | null;
}

export function newPrompt(startedAt: number): Prompt {
  return { startedAt, usd: 0, turns: 0, allowedUsd: 0, isStopped: false };
}

/** Reads what follows `/tokens guard`. Gives 0 for `off`, and undefined for a bad amount. */
export function parseLimit(typed: string): number | undefined {
  if (typed.toLowerCase() === "off") return 0;
  const amount = /^\$?(\d{0,6}(?:\.\d\d?)?)$/.exec(typed)?.[1];
  return Number(amount) || undefined;
}

export function describeLimit(limit: number): string {
  return limit
    ? `The guard asks each time that one prompt has cost another ${
      formatDollars(limit)
    },\nand before a large prompt is sent to an expired cache. /tokens guard off ends it.`
    : "The guard is off. /tokens guard 5 makes it ask when one prompt has cost $5.";
}

/** Tells whether the cost has reached a multiple of the limit that the user has not allowed. */
export function isQuestionDue(prompt: Prompt, limit: number): boolean {
  // In whole cents, so that a sum such as 4.999999 counts as the 5.00 that is shown.
  const multiples = (usd: number) =>
    Math.floor(Math.round(usd * 100) / Math.round(limit * 100));
  return limit > 0 && !prompt.isStopped &&
    multiples(prompt.usd) > multiples(prompt.allowedUsd);
}

export function costQuestion(
  { usd, turns }: Prompt,
  rowsByOwner: HistoryLine[],
): string {
  const owner = rowsByOwner.find(({ type }) => type === "row")?.by?.owner;
  const cause = owner && owner !== "unsized"
    ? ` The largest cause is ${describeOwner(owner)}.`
    : "";
  const count = turns === 1 ? "1 turn" : `${turns} turns`;
  return `This prompt has cost ${
    formatDollars(usd)
  } in ${count}.${cause} Stop it?`;
}

/** Gives the change that an answer makes. Anything but a choice to go on is a Stop. */
export function afterAnswer({ usd }: Prompt, answer: string): Partial<Prompt> {
  if (answer === GO_ON) return { allowedUsd: usd };
  if (answer === GO_ON_UNASKED) return { allowedUsd: Infinity };
  return { isStopped: true };
}

/** Reads why a question got no answer from Claude Code's error. */
export function whyUnanswered(error: string): "esc" | "timeout" | "fault" {
  if (error.includes("The user doesn't want")) return "esc";
  return error.includes("No response after") ? "timeout" : "fault";
}

export function isTyped({ origin }: Submission): boolean {
  return origin.kind === "composer" || origin.kind === "bridge";
}

/** Tells whether a prompt is large, and its cache is not known to be warm or turned off. */
export function mayBeCold(usage: Usage): boolean {
  const cache = usage.promptCache;
  return tokensToWrite(usage) >= COLD_TOKENS &&
    (!cache || !cache.isWarm && cache.expiresAt !== undefined);
}

/**
 * Gives the question for a prompt that may be cold, or undefined if it is not.
 * After a resume, Claude Code knows only how the cache stood at that moment,
 * and an older one knows no more at any time. Then `history` tells whether it
 * has expired.
 */
export function coldQuestion(
  usage: Usage,
  beginning: Beginning | undefined,
  history: HistoryLine[],
  time: number,
): string | undefined {
  const now = history.find(({ type }) => type === "now");
  const hasExpired = usage.promptCache ||
    beginning?.prompt_cache_likely_expired ||
    Date.parse(now?.cache_expires ?? "") <= time;
  if (!hasExpired) return undefined;
  const usd = beginning?.estimated_cache_write_usd ?? now?.cold_turn_usd;
  const tokens = tokensToWrite(usage).toLocaleString("en");
  const cost = usd ? `, for about ${formatDollars(usd)}` : "";
  return `The cache has expired, so this prompt writes ${tokens} tokens to it again${cost}. ` +
    "/clear avoids that. Send it?";
}

/**
 * Claude Code reports a plugin's stop as Claude's own doing, or as a reason to
 * run the tool again. This corrects such a report to say that the user stopped it.
 */
export function asStoppedByUser(report: string): string {
  return report
    .replaceAll("was stopped by Claude</", "was stopped by the user</")
    .replace(
      /\[Tool call did not complete: the turn was ended[^\]]*\]/g,
      "[Request interrupted by user for tool use]",
    );
}

function describeOwner(owner: string): string {
  // A file's name must not reach the terminal as a control code.
  return owner.replace(/\p{C}/gu, " ")
    .replace(/^result:/, "the results of ")
    .replace(/^call:/, "the calls of ")
    .replace(/^(file|memory):/, "")
    .replace(/^(output|assistant)$/, "what Claude wrote")
    .replace(/^client$/, "Claude Code's own text");
}

function tokensToWrite({ promptCache, context }: Usage): number {
  return (promptCache ? promptCache.recacheTokens : context.tokens) ?? 0;
}

function formatDollars(usd: number): string {
  return `$${usd.toFixed(2)}`;
}
