/** What a source (a run's files, a pack, a transcript) gives the ledger. */
import type { Json } from "../base/json.ts";
import type { Report } from "../sizing/report.ts";

/**
 * One request, or news of one: a live source gives the body first, and the
 * reply and the counts later under the same number. Bodies come in order. One
 * that comes again has the same messages, and corrects the tools and system text.
 */
export interface Turn {
  request: number;
  /**
   * A Messages request that `checkRequest` has passed. Where a source hands out
   * the same tool or message object again, the ledger need not compare it. A list
   * of messages that is handed out again may have grown, but not changed otherwise.
   */
  body?: Json;
  reply?: Reply;
  /** May leave out the parts that an earlier turn's counts had. */
  counts?: Pick<Report, "summary" | "parts">;
  /** From a transcript, which knows more than a body says. */
  origin?: Origin;
}

export interface Origin {
  /** Only turns of one thread can continue each other. */
  thread: string;
  /** Set for a subagent: its task, or else its type. */
  task?: string;
  /** The version of Claude Code. */
  client?: string;
  /** The body has the conversation, but not the start of the prompt. */
  partial: boolean;
  /** The message that holds the last cache breakpoint; -1 if none does. */
  breakpoint?: number;
}

/** What came back for a request. */
export interface Reply {
  status: number;
  model: string;
  /** When the request was sent, in milliseconds since 1970. */
  started?: number;
  complete: boolean;
  usage: Json | null;
  /** The API's own `cache_miss_reason`, where the reply has one. */
  missReason?: string;
  /** The proxy answered in place of a model. */
  dryRun?: boolean;
  /** A refusal before any output, which has usage but costs nothing. */
  uncharged?: boolean;
  // The rest is known only from a transcript.
  /** It is another session's, or outside the period. It gives sizes but is in no total. */
  foreign?: boolean;
  /** When its first line was written. Periods and days go by this. */
  replied?: number;
  /** False if no line of it has a `stop_reason`, so that its output may be stale. */
  stopped?: boolean;
  /** An estimate of what all its lines hold. */
  written?: Written;
  /** Web searches that the results of its calls record. */
  searches?: number;
  labels?: ReplyLabels;
}

/** The estimated tokens of a reply's blocks. */
export interface Written {
  visible: number;
  thinking: number;
  /** A block of thinking can be empty, and still have been billed. */
  hasThinking: boolean;
}

/** What a transcript says of a reply's circumstances. */
export interface ReplyLabels {
  branch: string | null;
  /** The version of Claude Code. */
  version: string | null;
  /** `main`, a subagent's type, or null where that was not recorded. */
  agent: string | null;
  /** The call that started the subagent named its model. Unset if that call is not known. */
  modelWasNamed?: boolean;
  skill: string | null;
  /** The effort that the reply records, such as `high`. */
  effort: string | null;
  /** How the client was started, such as `cli` or `sdk-py`. */
  entrypoint: string | null;
  /** A number that stands for the account. No output shows it. */
  account?: number;
  /** What the user last typed. */
  prompt: TypedPrompt | null;
}

export interface TypedPrompt {
  /** Its place among the prompts of its session, from 1. */
  id: number;
  /** Its first words, with secrets masked. */
  text: string;
  started?: number;
}
