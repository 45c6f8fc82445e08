/** What each kind of finding gives, and what it is given. */
import type { Owner } from "../base/owner.ts";
import type { Settings } from "../claude_code/settings/switches.ts";
import type { SessionFacts } from "../ledger/facts.ts";
import type { NamedPart, Saving, SessionSummary } from "../ledger/summary.ts";
import type { Amount } from "../pricing/amount.ts";

export interface Rule {
  /** Gives one session's evidence. This is the place for work on each turn or part. */
  savingsIn?(facts: SessionFacts): Evidence[];
  /** `totals` are what `savingsIn` gave, added up over the sessions. */
  drafts(totals: Total[], history: PastSessions): Draft[];
}

export type Evidence = Omit<Saving, "kind">;

/** All sessions' evidence for one owner and option. */
export interface Total extends Evidence {
  bySession: Map<SessionSummary, Evidence>;
}

export interface PastSessions {
  /** In the order that they began. */
  sessions: SessionSummary[];
  /** The same sessions, grouped by repository and by whether they were headless. */
  projects: SessionSummary[][];
  /** The tools, servers, skills and agents that they offered. */
  offered: Offered[];
}

export interface Offered extends Amount {
  owner: Owner;
  /** Null if that cannot be told. */
  uses: number | null;
  turns: number;
  sessions: number;
}

/**
 * What a finding's figure is. A `replayed` one is the bill, less the bill with the
 * change and its side effects. A `ceiling` is what the thing cost, of which only a part may go.
 */
export type SavingKind = "replayed" | "ceiling";

/** A finding, before it is checked against the user's client and put into words. */
export interface Draft {
  owner?: Owner;
  amount: Amount;
  saving: SavingKind;
  /** What happened, in a short sentence. */
  evidence: string;
  /** More that is worth knowing, where there is room. */
  note?: string;
  /** Findings with one topic are about the same cost, so a screen tells of it once. */
  topic?: string;
  largest?: NamedPart[];
  turns?: TurnLink[];
  /** Unset if there is nothing that a user should do. */
  remedy?: Remedy;
  /** Set if the sessions show that the change was made. */
  change?: Change;
}

export interface Change {
  /** When the last of the projects that show it first did, if that is known. */
  since?: number;
  /** False if a project that had the cost does not show the change yet. */
  isEverywhere: boolean;
  /** Set if the user is to be told of the change. */
  outcome?: Outcome;
}

export interface Outcome {
  /** The change as the subject of a sentence, such as "Shortening CLAUDE.md". */
  name: string;
  /** Negative if it raised the bill. Unset if the later sessions cannot be replayed without it. */
  saved?: Amount;
}

export interface Remedy {
  /** An order, with no full stop. Without `settings` it also says how. */
  step: string;
  settings?: Settings;
  /** Whether `trim` would make this change. */
  canApply?: boolean;
  /** The downside, as a sentence. */
  givesUp: string;
}

export interface TurnLink {
  summary: string;
  request: number;
}
