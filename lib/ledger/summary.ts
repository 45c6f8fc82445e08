/** What the ledger says of one run or session. Every output is a view of these. */
import type { Owner } from "../base/owner.ts";
import type { Amount } from "../pricing/amount.ts";
import type { TurnRow } from "./cost_row.ts";
import type { OwnerTable } from "./owner_table.ts";

/** How a size is known: by two counts, as a share of a bill, or offline. */
export type Basis = "counted" | "billed" | "estimated";

/** Among a summary's uses, this stands for an agent that ran and could be any. */
export const UNKNOWN_AGENT = "agent:";

/** Which run or session a summary is of. */
export interface Heading {
  kind: "run" | "session";
  id: string;
  /** A session's working folder. */
  project?: string;
  /** That folder, less any worktree. */
  repository?: string;
  /** Whether a session ran under `-p` or the SDK, and not in a terminal or an editor. */
  headless?: boolean;
}

/** The totals of a run or session. It is plain data and holds no prompt text but names. */
export interface SessionSummary extends Heading {
  /** When its first request was sent. */
  started?: number;
  dryRun: boolean;
  /** The version of Claude Code that sent its last request, where that is known. */
  client?: string;
  /** Its transcript lacks the start of some prompts. */
  partial: boolean;
  turns: TurnRow[];
  conversations: ConversationRow[];
  misses: CacheMiss[];
  /** The same bill as `turns`, split by owner. */
  costs: OwnerTable;
  /** How its first main conversation began, also if that was before the period. */
  opening?: Opening;
  /** Calls and loads, by the owner's name. */
  uses: Map<string, number>;
  /** Dollars that the client's own total holds beyond the recorded replies. */
  beyondReplies?: number;
  /** Its main conversation was compacted, and has had no reply since. */
  justCompacted?: boolean;
  /** When the client last compacted its main conversation unasked, and at what size. */
  autoCompaction?: { time: number; tokens: number };
  /** How many of its subagents have no transcript, so that their cost is missing. */
  missingSubagents?: number;
  /** Most of its replies report far fewer tokens than their prompts held, as some relays do. */
  hasLowUsage: boolean;
  savings: Saving[];
  warnings: string[];
}

/** The start of a session's prompts: all but the conversation. */
export interface Opening {
  started?: number;
  model: string;
  client?: string;
  /** The transcript lacks some of it. */
  partial: boolean;
  /** By the bill, so with what the transcript lacks. */
  tokens: number;
  owners: { owner: Owner; tokens: number; chars: number }[];
}

export interface ConversationRow {
  id: number;
  kind: "main" | "subagent" | "compaction" | "side";
  /** A subagent's task, or else the user's first words. */
  title: string | null;
  /** The tokens that a compaction would leave: tools, system text, memory and lists. */
  fixed: number;
}

/** Stands in for a part's name where only the client's billing block differs. */
export const BILLING_CHANGED = "billing header";

export interface CacheMiss {
  request: number;
  /** After a pause that outlasted the cache, this is `expired` whatever else changed. */
  cause:
    | "tools"
    | "system"
    | "messages"
    | "model"
    | "settings"
    | "expired"
    | "breakpoint"
    | "unknown";
  path: string | null;
  /** The part that changed at `path`, or the tool that was removed there. */
  name?: string;
  owner?: Owner;
  /** For an expired cache: the request changed as well, so a longer life would not have helped. */
  alsoChanged?: boolean;
  /** The API's own reason, where the reply has one. */
  reason?: string;
  /** The start of the prompt was not recorded, so a change there could not be seen. */
  partial: boolean;
  /** The time since the turn before began, if both times are known. */
  pauseMs?: number;
  /** What the turn before left cached and this one paid for again, at its cost above a read. */
  amount: Amount;
  /** The changed part as it was and as it is, by its place in `Detail.parts`. */
  was?: number;
  now?: number;
}

/** The evidence for one finding, from one summary. Those of equal `kind`, `owner`, `option` and `program` add up. */
export interface Saving {
  kind: string;
  owner?: Owner;
  /** What was replayed, such as a lifetime or a window. */
  option?: string | number;
  /** The program whose results it is about. */
  program?: string;
  /** For fixed text, its length in characters. */
  chars?: number;
  /** Negative where a replay came out dearer. */
  amount: Amount;
  /** How many copies, results, pauses or compactions it rests on. */
  cases: number;
  largest: NamedPart[];
  /** Whether the session already does what the finding would advise. Unset if it cannot tell. */
  isFollowed?: boolean;
}

export interface NamedPart {
  name: string;
  /** Its size in one prompt. */
  tokens: number;
  weight: number;
  /** Its place in `Detail.parts` of the summary with this id. */
  part: number;
  summary: string;
}

/** A summary's parts, and which of them each turn carried. It keeps their text alive. */
export interface Detail {
  parts: PartRow[];
  /** Lists what each turn added and dropped. Turns that are in no total are among them, since a later one can build on them. */
  steps(): Step[];
}

/** One part, however many turns carried it. */
export interface PartRow {
  name: string;
  group: string;
  owner: Owner;
  /** Its size in one prompt. */
  tokens: number;
  basis: Basis;
  /** What it cost, over all its copies and turns. */
  amount: Amount;
  /** The request that first carried it. */
  entered: number;
  turns: number;
  /** The most times that one prompt held it. */
  copies: number;
  text(): string;
}

/** A turn's prompt is that of `from` (or nothing), less `left`, plus `added`. */
export interface Step {
  request: number;
  from?: number;
  /** The thread of a transcript that the turn is in. It can hold a file's path. */
  thread?: string;
  /** Places in `Detail.parts`, once for each copy. */
  added: number[];
  left: number[];
}

export interface SessionAnalysis {
  summary: SessionSummary;
  detail: Detail;
}
