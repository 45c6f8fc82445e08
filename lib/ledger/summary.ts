/** What the ledger says of one run or session. Every output is a view of these. */
import type { Json } from "../base/json.ts";
import type { Owner } from "../base/owner.ts";
import type { Amount } from "../pricing/amount.ts";
import type { Rates } from "../pricing/prices.ts";
import type { Labels } from "./turn.ts";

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
  /** Its first request, in milliseconds since 1970, or NaN. */
  started: number;
  dryRun: boolean;
  /** The version of Claude Code that sent its last request, where that is known. */
  client?: string;
  /** Its transcript lacks the start of some prompts. */
  partial: boolean;
  /** The share of the owner `unsized` that is that start. */
  unrecordedStart: Amount;
  turns: TurnRow[];
  conversations: ConversationRow[];
  misses: CacheMiss[];
  /** With `unsized`, in no order. */
  owners: OwnerRow[];
  groups: GroupRow[];
  /** A session's owners again, by day and model. */
  slices: Slice[];
  /** How its first main conversation began, also if that was before the period. */
  opening?: Opening;
  /** Calls and loads, by the owner's name. */
  uses: Map<string, number>;
  /** The replies' own tokens. */
  output: Amount;
  /** Web searches, and the iterations that a reply's totals leave out. */
  extras: Amount;
  /** Dollars that the client's own total holds beyond the recorded replies. */
  unrecorded?: number;
  /** Its main conversation was compacted, and has had no reply since. */
  justCompacted?: boolean;
  /** When the client last compacted its main conversation unasked, and at what size. */
  autoCompaction?: { time: number; tokens: number };
  savings: Saving[];
  warnings: string[];
}

export interface TurnRow {
  request: number;
  /** Null if its body could not be read. */
  conversation: number | null;
  model: string | null;
  started: number;
  /** When its reply came, or else `started`. Periods and days go by this. */
  replied: number;
  usage: Json | null;
  /** Output beyond what `usage` says. It is in `cost_usd`. */
  unreportedOutput: number;
  cost_usd: number | null;
  /** Unset if it was not billed, or its model has no price. */
  rates?: Rates;
  /** The size of its conversation's previous prompt, or 0. */
  previousPrompt: number;
  /** Unset in a run. */
  labels?: Labels;
}

/** What the turns of one model came to on one local day. */
export interface Slice {
  /** When one of them was answered. */
  replied: number;
  model: string | null;
  /** What each owner was `sent`, with `unsized`. Unset in a session's only slice, as the summary has it. */
  owners?: Pick<OwnerRow, "owner" | "sent" | "estimated">[];
  output: Amount;
  extras: Amount;
}

/** The start of a session's prompts: all but the conversation. */
export interface Opening {
  started: number;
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
  /** The API's own reason, where the reply has one. */
  reason?: string;
  /** The start of the prompt was not recorded, so a change there could not be seen. */
  partial: boolean;
  /** The pause before it outlasted the cache, whatever else changed. */
  expired: boolean;
  /** Since the turn before began. NaN if a time is not known. */
  pauseMs: number;
  /** What the turn before left cached and this one paid for again, at its cost above a read. */
  amount: Amount;
  /** The changed part as it was and as it is, by its place in `Detail.parts`. */
  was?: number;
  now?: number;
}

/** The figures of some parts. */
export interface Totals {
  /** Of the parts that were counted or billed. */
  sent: Amount;
  /** How many of those tokens were counted. */
  counted: number;
  /** Of the parts that have only an estimate. `unsized` holds these too. */
  estimated: Amount;
  /** Whether any part was counted or billed, if only as 0. */
  sized: boolean;
}

export interface OwnerRow extends Totals {
  owner: Owner;
  /** How many turns carried a part of it. */
  turns: number;
}

export interface GroupRow extends Totals {
  name: string;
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
  /** Also for turns that are in no total, since a later one can build on them. */
  steps: Step[];
}

/** One part, however many turns carried it. */
export interface PartRow {
  name: string;
  group: string;
  owner: Owner;
  /** Its size in one prompt. */
  tokens: number;
  basis: Basis;
  /** Over all its copies and turns. If it is estimated, `unsized` holds this too. */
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
  /** Places in `Detail.parts`, once for each copy. */
  added: number[];
  left: number[];
}

export interface SessionAnalysis {
  summary: SessionSummary;
  detail: Detail;
}
