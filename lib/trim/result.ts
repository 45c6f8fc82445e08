/** What `trim` found, as it is shown. */
import { largestFirst } from "../base/numbers.ts";
import { ownerName } from "../base/owner.ts";
import type { Settings } from "../claude_code/settings/switches.ts";
import { add, dollarsOf, zeroAmount } from "../pricing/amount.ts";
import { type Advised, toApply } from "./advised.ts";
import type { PastUse } from "./candidates.ts";
import { settingsOf, type Verdict } from "./plan.ts";
import { type Sample, tokensIn } from "./sample.ts";
import type { SearchResult } from "./search.ts";

export interface TrimResult {
  /** These three are null if no trial was needed. */
  before: number | null;
  after: number | null;
  basis: Sample["basis"] | null;
  written: string | null;
  settings: Settings;
  /** What the cuts would have saved over the history. */
  tokens_sent: number;
  cost_usd: number | null;
  /** The cuts, then what was kept, each largest first. */
  verdicts: Verdict[];
  advised: Advised[];
  /** Why something that was asked for gave nothing to do. */
  notes: string[];
}

export const NO_RESULT: TrimResult = {
  before: null,
  after: null,
  basis: null,
  written: null,
  settings: {},
  tokens_sent: 0,
  cost_usd: null,
  verdicts: [],
  advised: [],
  notes: [],
};

export function resultOf(
  history: PastUse,
  before: Sample,
  { cuts, after, verdicts }: SearchResult,
  advised: Advised[],
): TrimResult {
  const worth = zeroAmount();
  for (const { owner, members } of cuts) {
    const saved = verdicts.find((verdict) => verdict.owner === owner)!.tokens!;
    const share = Math.min(1, saved / tokensIn(before, members));
    for (const total of history.owners) {
      if (!members.includes(ownerName(total.owner))) continue;
      add(worth, total, share);
    }
  }
  const bySize = largestFirst(verdicts, ({ tokens }) => Math.abs(tokens ?? 0));
  return {
    before: before.tokens,
    after: after.tokens,
    basis: before.basis,
    written: null,
    settings: settingsOf([...cuts, ...toApply(advised)]),
    tokens_sent: Math.round(worth.tokens),
    cost_usd: worth.tokens ? dollarsOf(worth) : null,
    verdicts: largestFirst(bySize, ({ status }) => Number(status === "cut")),
    advised,
    notes: [],
  };
}
