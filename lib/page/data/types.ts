/** The data that the page's script is given. Here, "session" also covers a run of the proxy. */
import type { LimitHit } from "../../claude_code/transcript/refusals.ts";
import type { CostKind } from "../../ledger/cost_row.ts";
import type { Basis, ConversationRow } from "../../ledger/summary.ts";
import type { TypedPrompt } from "../../ledger/turn.ts";
import type { Finding } from "../../findings/findings.ts";
import type { Amount } from "../../pricing/amount.ts";
import type { Comparison } from "../../query/comparison.ts";
import type { Now } from "../../query/now.ts";

/** The sum of some turns, including their output. */
export interface TurnTotal extends Amount {
  turns: number;
}

/** What the page opens with. */
export interface PageIndex {
  of: "run" | "session";
  live: boolean;
  noText: boolean;
  sessions: SessionItem[];
  /** The summary of all sessions together. */
  summary: Summary;
  /** The largest parts of all sessions. Empty for one session, whose detail has them. */
  parts: PartItem[];
  /** The costliest typed prompts of all sessions. Empty for one session, whose detail has them. */
  prompts: PromptItem[];
  /** The usage limits that were hit, latest first. */
  hits: LimitItem[];
  /** Set under `--last-limit`, where the period is the window of the first of `hits`. */
  isLastLimit: boolean;
  comparison?: ComparisonItem;
  /** Under `--session`, where that session stands, with any turns after the period. */
  now?: Now;
  timeZone: UtcOffset[];
  /** Phrases that name what did not fit on the page. */
  leftOut: string[];
  /** On a live page: the files could not be read, and a warning says why. */
  behind?: boolean;
  /** The script sets this once a live page's command has stopped. */
  stopped?: boolean;
}

/** From the time `since`, local clocks are this many minutes ahead of UTC. */
export interface UtcOffset {
  since: number;
  minutes: number;
}

/** What a written page holds beside its index. A live one asks for each when needed. */
export interface EmbeddedData {
  /** Each session's `SessionDetail`, packed, by the session's id. */
  details: Record<string, string>;
  /** The texts, by the key in `PartItem.text`. */
  texts: Record<number, PartText>;
}

export interface PartText {
  text: string;
  /** The length of the whole text, of which `text` may be only the start. */
  chars: number;
}

export interface SessionItem extends TurnTotal {
  id: string;
  project?: string;
  /** Its project's folder, without any worktree. */
  repository?: string;
  title: string | null;
  /** In milliseconds since 1970. */
  started?: number;
  misses: number;
  costs: LabelledTotal[];
  /** On a live page, it changes when the session does. */
  version?: number;
  /** On a live page: it had a turn a moment ago. */
  running?: boolean;
  dryRun: boolean;
}

/** What `--by` would group a turn under. A key with no value is left out. */
export type TurnLabels = Partial<Record<typeof LABEL_KEYS[number], string>>;

export const LABEL_KEYS = [
  "day",
  "model",
  "branch",
  "agent",
  "skill",
  "effort",
  "entrypoint",
  "version",
] as const;

/** The turns of one session that have the same labels. */
export type LabelledTotal = TurnTotal & TurnLabels;

/** What the user typed once, and the turns that followed from it. */
export interface PromptItem extends TypedPrompt {
  session: string;
  costs: LabelledTotal[];
}

/** What a window had used by the time that its limit was hit. */
export interface LimitItem extends TurnTotal, LimitHit {
  /** The costliest prompts that are on the page. `whole` includes their turns outside the window. */
  prompts: (TurnTotal & Omit<PromptItem, "costs"> & { whole: TurnTotal })[];
  /** The window's turns that the page's period, project or session leaves out. */
  outside: TurnTotal;
}

export interface ComparisonItem extends Comparison {
  /** The earlier period's turns, by repository and labels. */
  earlier: (LabelledTotal & { project?: string })[];
}

export interface Summary extends TurnTotal {
  dryRun: boolean;
  /** The tokens of all prompts, of which `cached` were read from the cache. */
  prompt: number;
  cached: number;
  output: number;
  /** Output that the replies did not report. It is in the cost, and not in `output`. */
  unreportedOutput: number;
  /** The dollars that the client's own totals hold beyond the replies. */
  beyondReplies: number | null;
  /** How many of the sessions lack the start of some prompts. */
  partialSessions: number;
  /** The mean size of that start. */
  unrecordedTokensATurn: number;
  /** The total for each kind of conversation that occurred. */
  conversations: Partial<Record<ConversationRow["kind"], TurnTotal>>;
  /** Their costs add up to `cost`. */
  owners: OwnerItem[];
  advice: Advice;
  warnings: string[];
}

export interface OwnerItem extends Amount {
  kind: CostKind;
  name?: string;
  plugin?: string;
  basis: Basis;
  uses: number | null;
  turns: number;
  /** Set where it stands for this many small owners of its kind. */
  folded?: number;
}

export interface Advice {
  /** The steps that are worth at least `SMALL_FINDING` of the bill, best first. */
  steps: FindingItem[];
  /** Unused things are small one by one, so the page shows these together. */
  smallCuts: FindingItem[];
  /** Sentences on whether earlier changes paid. */
  outcomes: string[];
  withoutAction: ReasonItem[];
}

export interface Figure extends Amount {
  /** Its share of the bill, from 0 to 1. */
  share: number;
}

/** Its figure is that of `findings` and `smaller` together. */
export interface ReasonItem extends Figure {
  /** Words that follow "It", such as "has stopped". */
  reason: string;
  findings: FindingItem[];
  smaller: Figure & { count: number };
}

type ShownFields = "kind" | "owner" | "action" | "advice" | "scope" | "saving";

export interface FindingItem extends Figure, Pick<Finding, ShownFields> {
  /** The `trim` command that makes the change, if one does. */
  command: string | null;
  parts: { name: string; session: string; part: number }[];
  turns: { session: string; turn: number }[];
}

export interface PartItem extends Amount {
  session: string;
  /** Its place among all parts of its session. */
  id: number;
  name: string;
  kind: CostKind;
  /** Its owner's name within the kind. */
  owner?: string;
  /** Its tokens in one prompt. */
  size: number;
  basis: Basis;
  /** The turn that first carried it. It is negative if that turn is outside the period, or is another session's. */
  entered: number;
  turns: number;
  copies: number;
  /** Set for a part of the conversation. Two such parts are different texts, even if they share a name. */
  inConversation?: boolean;
  /** In a list of many sessions, how many parts of this name it adds up. `id` is then the costliest one's. */
  alike?: number;
  /** The key of its text in `EmbeddedData.texts`. */
  text?: number;
}

/** Parts whose name or owner has the words of `find`, of one kind or owner if given. */
export interface PartQuery {
  find?: string;
  kind?: string;
  owner?: string;
}

export interface FoundParts {
  parts: PartItem[];
  /** How many cheaper parts matched too. */
  cheaper: number;
}

/** One session in full. */
export interface SessionDetail {
  id: string;
  summary: Summary;
  conversations: ConversationRow[];
  turns: TurnItem[];
  prompts: PromptItem[];
  /** Unset if it has no main conversation, or went on after the period. */
  now?: Now;
  parts: PartItem[];
  /** How many of the smallest parts are not listed. */
  partsLeftOut: number;
  /** What each turn added and dropped, of the parts that are listed. */
  steps: { request: number; from?: number; added: number[]; left: number[] }[];
}

export interface TurnItem extends TurnLabels, Amount {
  request: number;
  /** On a live page, an address that stays the same when its number changes. */
  address?: string;
  conversation: number | null;
  /** The same for conversations that a compaction joins. */
  chain?: number;
  started?: number;
  /** The `id` of its `PromptItem`. */
  prompt?: number;
  /** Null if no reply says what was billed. */
  bill: { read: number; written: number; fresh: number; output: number } | null;
  /** Its prompt's tokens by kind. They add up to what was billed. */
  stack: Partial<Record<CostKind, number>>;
  /** A summary entered here, in place of the conversation before it. */
  compacted?: true;
  miss?: MissItem;
}

export interface MissItem extends Amount {
  why: string;
  /** The ids of the part that changed, before and after the change. */
  was?: number;
  now?: number;
  change?: TextChange;
}

/** The stretch of a text that changed, with the unchanged text before and after it. */
export interface TextChange {
  before: string;
  was: string;
  now: string;
  after: string;
}
