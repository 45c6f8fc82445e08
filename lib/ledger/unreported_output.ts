/** Works out the output of the replies whose transcript kept only its first, tiny figure. */
import { ESTIMATE_ERROR, GROWTH, STALE_OUTPUT } from "../../limits.ts";
import type { Json } from "../base/json.ts";
import { asWritten } from "../claude_code/transcript/tool_inputs.ts";
import { billOf, promptTokens } from "../pricing/bill.ts";
import { isThinking } from "../prompt/blocks.ts";
import { estimateBlock } from "../sizing/estimate/estimate.ts";
import { difference } from "./indexed_request.ts";
import {
  addUnreportedOutput,
  type BilledTurn,
  isBilled,
  type PricedTurn,
} from "./priced_turn.ts";
import type { Written } from "./turn.ts";
import { framedEstimate, isFromModel } from "./unique_parts.ts";

/** The tokens that a reply has beyond its blocks, as real sessions with whole usage show. */
const REPLY_FRAMING = 6;

const NOTHING_WRITTEN: Written = {
  visible: 0,
  thinking: 0,
  hasThinking: false,
};

/** What a reply's own blocks suggest, in tokens. */
interface Estimate {
  tokens: number;
  /** How far off that typically is. */
  error: number;
  hasThinking: boolean;
}

/** Each turn's `before` must be set. */
export function recoverOutput(turns: PricedTurn[]): void {
  const nextTurns = new Map<PricedTurn | undefined, BilledTurn>();
  for (const turn of turns.filter(isBilled)) {
    nextTurns.getOrInsert(turn.before, turn);
  }
  for (const turn of turns) {
    const { reply } = turn;
    if (reply?.stopped !== false || !reply.usage || reply.uncharged) continue;
    const reported = billOf(reply.usage).output;
    const estimate = estimateOf(reply.written ?? NOTHING_WRITTEN);
    if (reported >= STALE_OUTPUT * estimate.tokens) continue;
    const next = nextTurns.get(turn);
    estimate.tokens += REPLY_FRAMING;
    const output = estimate.tokens + (next ? correction(estimate, next) : 0);
    addUnreportedOutput(turn, Math.max(0, Math.round(output) - reported));
  }
}

/** Thinking is mostly hidden, so it is taken to be the output that the reply's other blocks do not explain. */
export function thinkingTokens(
  { reply: { written }, output }: BilledTurn,
): number {
  if (!written?.hasThinking) return 0;
  return Math.max(0, output.tokens - written.visible - REPLY_FRAMING);
}

/** Adds a reply's next blocks to the estimate of its earlier ones. */
export function addWritten(
  blocks: Json[],
  model: string,
  earlier: Written = NOTHING_WRITTEN,
): Written {
  const written = { ...earlier };
  for (const block of blocks) {
    const tokens = estimateBlock(asWritten(block), model);
    written[isThinking(block) ? "thinking" : "visible"] += tokens;
    written.hasThinking ||= isThinking(block);
  }
  return written;
}

function estimateOf({ visible, thinking, hasThinking }: Written): Estimate {
  // A gateway can drop both the text and the signature, which are all that give a size.
  const thinkingError = hasThinking && !thinking
    ? ESTIMATE_ERROR.blankThinking
    : ESTIMATE_ERROR.thinking * thinking;
  return {
    tokens: visible + thinking,
    error: Math.hypot(ESTIMATE_ERROR.text * visible, thinkingError),
    hasThinking,
  };
}

/**
 * The next prompt grew by the reply and by what followed it. Where that differs
 * from their estimates, each takes a share by the square of its error, so a short
 * call is not blamed for a long result. 0 if the growth cannot be believed.
 */
function correction(reply: Estimate, next: BilledTurn): number {
  const turn = next.before!;
  const { left, added } = difference(turn.indexed, next.indexed);
  if (next.model !== turn.model || !added.some(isFromModel)) return 0;
  const keepsThinking = added.some(({ part }) => part.trait === "thinking");
  if (reply.hasThinking && !keepsThinking) return 0;
  const following = framedEstimate(added.filter((part) => !isFromModel(part)));
  const removed = framedEstimate(left);
  const growth = promptTokens(next.passes[0]) - promptTokens(turn.passes[0]);
  const gap = growth + removed - following - reply.tokens;

  const otherError = Math.hypot(
    ESTIMATE_ERROR.text * (following + removed),
    ESTIMATE_ERROR.reminders,
  );
  const error = Math.hypot(reply.error, otherError);
  const isTooSmall = reply.tokens + gap < GROWTH.least * reply.tokens;
  if (isTooSmall || gap > ESTIMATE_ERROR.believed * error) return 0;
  return gap * (reply.error / error) ** 2;
}
