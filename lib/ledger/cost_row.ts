/**
 * The ledger's table of costs. Every total in every view is a sum of these rows.
 * A session has its bill in them twice: once by turn, and once by owner.
 */
import type { Json } from "../base/json.ts";
import type { Owner, OwnerKind } from "../base/owner.ts";
import type { Amount } from "../pricing/amount.ts";
import type { Rates } from "../pricing/prices.ts";
import type { ReplyLabels } from "./turn.ts";

export interface CostRow extends Amount {
  /** Neighbouring rows with equal labels share one object. */
  labels: Labels;
}

/** What a row can be grouped by. Only a transcript's turns have a reply's labels. */
export interface Labels extends Partial<ReplyLabels> {
  /** The id of its session or run. */
  session: string;
  /** The session's folder, less any worktree. */
  project: string | null;
  /** The local day of the reply. */
  day: string | null;
  model: string | null;
}

/** One turn: its prompt, its output and its extras. Unreported output is its estimated share. */
export interface TurnRow extends CostRow {
  request: number;
  /** Null if its body could not be read. */
  conversation: number | null;
  started?: number;
  /** When its reply came, or else `started`. Periods and days go by this. */
  replied?: number;
  usage: Json | null;
  /** False if no reply has said what it cost, which is then missing from the totals. */
  isAnswered: boolean;
  /** Unset if it was not billed, or its model has no price. */
  rates?: Rates;
  /** The size of its conversation's previous prompt, or 0. */
  previousPrompt: number;
}

/**
 * A kind of owner, or a cost that is in no prompt. `unrecorded` is the start of
 * a prompt that an older client left out of its transcript. Its owner is `unsized`.
 */
export type CostKind =
  | Exclude<OwnerKind, "plugin">
  | "unrecorded"
  | "output"
  | "extras";

/** What one owner cost on one day and model. Finer labels would make the cache too large. */
export interface OwnerRow extends CostRow {
  kind: CostKind;
  /** Unset for output and extras, as is `group`. */
  owner?: Owner;
  group?: string;
  /** How many of its tokens the count endpoint measured. */
  countedTokens: number;
  /** How many of the session's turns carried its owner. Only the owner's first row has this, so that it adds up. */
  turns: number;
  /** 1 where `turns` is set, and otherwise 0. */
  sessions: number;
  /** False if it was only offered, as a deferred tool is, and no prompt held it. */
  wasSent: boolean;
}
