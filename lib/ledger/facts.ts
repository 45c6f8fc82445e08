/** What the ledger knows of a session while it holds the text, for working out savings. */
import { asText } from "../base/json.ts";
import { elapsed } from "../base/time.ts";
import type { Amount } from "../pricing/amount.ts";
import type { Bill } from "../pricing/bill.ts";
import type { Rates } from "../pricing/prices.ts";
import { isResult } from "../prompt/blocks.ts";
import type { Presence } from "./part_presence.ts";
import { type BilledTurn, isBilled, type PricedTurn } from "./priced_turn.ts";
import type { CacheMiss, ConversationRow, PartRow, Saving } from "./summary.ts";
import { blockOf, type UniquePart } from "./unique_parts.ts";
import { thinkingTokens } from "./unreported_output.ts";

/** Its result is kept in the summary, so it must be small and hold no text but names. */
export type SavingsFinder = (facts: SessionFacts) => Saving[];

export interface SessionFacts {
  id: string;
  client?: string;
  /** Those that some turn carried. */
  parts: PartFacts[];
  conversations: ConversationFacts[];
  /** What a turn would have been billed at on another model. */
  ratesOn(model: string, turn: TurnFacts): Rates | undefined;
}

export interface PartFacts
  extends Pick<PartRow, "name" | "owner" | "tokens" | "amount"> {
  /** Its place in `Detail.parts`. */
  id: number;
  /** The first request that carried it. */
  request: number;
  /** The length of a file, a result, a skill, a hook's output or a memory section. */
  chars: number;
  /** For a result: the id of its call. */
  call?: string;
  /** For the result of a shell command, the program that it ran. */
  program?: string;
  /** What came to the copies of a text that their prompt had further up. */
  repeat?: { amount: Amount; copies: number };
}

export interface ConversationFacts
  extends Pick<ConversationRow, "kind" | "fixed"> {
  /** A subagent's type, and whether the call that started it named a model. */
  agent?: string;
  modelWasNamed?: boolean;
  turns: TurnFacts[];
}

export interface TurnFacts {
  request: number;
  model: string;
  /** The id in the request, which may be a cloud provider's. */
  requestedModel: string;
  started?: number;
  /** Of the prompt as it was sent, with any output that was not reported. */
  bill: Bill;
  rates?: Rates;
  /** The effort that its reply records. Only a transcript has it. */
  effort?: string;
  /** How many tokens of its output were thinking. 0 where no effort is recorded. */
  thinkingTokens: number;
  /** The time since the conversation's turn before began. Unset for its first. */
  pauseMs?: number;
  /** The tokens that it missed only because the cache had expired. */
  expired: number;
}

export function partFacts(
  uniqueParts: UniquePart[],
  parts: PartRow[],
  repeats: Presence["repeats"],
): PartFacts[] {
  return uniqueParts.filter(({ id }) => parts[id].turns).map((unique) => {
    const { id, part, request, chars } = unique;
    const { name, owner, tokens, amount } = parts[id];
    const block = blockOf(part);
    return {
      id,
      name,
      owner,
      tokens,
      amount,
      request,
      chars,
      program: part.program,
      call: isResult(block) ? asText(block.tool_use_id) : undefined,
      repeat: repeats.get(unique),
    };
  });
}

/** A transcript labels a subagent's turns. A run has only what their call `asked` for. */
export function conversationFacts(
  { kind, fixed, turns, asked }: Pick<ConversationRow, "kind" | "fixed"> & {
    turns: PricedTurn[];
    asked?: { agent: string; model: string };
  },
  misses: Map<BilledTurn, CacheMiss>,
): ConversationFacts {
  const labels = turns[0].reply?.labels;
  const agent = labels?.agent ?? asked?.agent;
  return {
    kind,
    fixed,
    agent: kind === "subagent" ? agent : undefined,
    modelWasNamed: labels?.modelWasNamed ?? Boolean(asked?.model),
    turns: turns.filter(isBilled).map((turn) =>
      turnFacts(turn, misses.get(turn))
    ),
  };
}

function turnFacts(turn: BilledTurn, miss?: CacheMiss): TurnFacts {
  const { model, rates, reply: { started }, passes: [bill], before } = turn;
  const effort = turn.reply.labels?.effort ?? undefined;
  return {
    request: turn.request,
    model,
    requestedModel: turn.indexed.model,
    started,
    bill: { ...bill, output: bill.output + turn.output.estimatedTokens },
    rates,
    effort,
    thinkingTokens: effort ? thinkingTokens(turn) : 0,
    pauseMs: elapsed(before?.reply.started, started),
    expired: miss?.cause === "expired" && !miss.alsoChanged
      ? miss.amount.tokens
      : 0,
  };
}
