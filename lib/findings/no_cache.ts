/** Conversations that never touch the prompt cache, replayed with one of five minutes. */
import { UNCACHED } from "../../limits.ts";
import { plural } from "../base/text.ts";
import type { TurnFacts } from "../ledger/facts.ts";
import { LIFE_MS, promptTokens } from "../pricing/bill.ts";
import type { Evidence, Rule } from "./rule.ts";
import { addReplay, noEvidence, pays } from "./savings.ts";
import { changeIn, whereFollowed } from "./stopped.ts";

const usesCache = ({ bill }: TurnFacts) => promptTokens(bill) > bill.input;

export const noCache: Rule = {
  savingsIn({ conversations }) {
    const uncached = conversations.filter(({ turns }) =>
      turns.length >= UNCACHED.turns && !turns.some(usesCache)
    );
    if (uncached.length) return uncached.map(({ turns }) => replay(turns));
    // Subagents can lack a cache that the main conversation has, so all must use it.
    const isFollowed = conversations.every(({ kind, turns }) =>
      kind === "side" || turns.some(usesCache)
    );
    return isFollowed ? [{ ...noEvidence(), isFollowed }] : [];
  },

  drafts: (totals, history) =>
    totals.filter(pays).map((total) => ({
      amount: total.amount,
      saving: "replayed",
      evidence: `${
        plural(total.cases, "turn")
      } paid the full price for a prompt that a cache would have held.`,
      remedy: {
        step:
          "Turn the prompt cache on: unset any DISABLE_PROMPT_CACHING variable, in your shell and in the env of your settings, and have your gateway (ANTHROPIC_BASE_URL) pass cache_control on",
        givesUp: "Nothing is given up.",
      },
      change: changeIn(whereFollowed(history, total)),
    })),
};

/** Its tokens are those that would have been read. */
function replay(turns: TurnFacts[]): Evidence {
  const saving = { ...noEvidence(), isFollowed: false };
  let [cached, model] = [0, ""];
  for (const turn of turns) {
    const { input } = turn.bill;
    if (input < UNCACHED.tokens) continue;
    const isWarm = turn.model === model && (turn.pauseMs ?? 0) <= LIFE_MS["5m"];
    const read = isWarm ? Math.min(cached, input) : 0;
    addReplay(saving, turn, {
      ...turn.bill,
      input: 0,
      cache_read: read,
      cache_write_5m: input - read,
    });
    saving.amount.tokens += read;
    saving.cases++;
    [cached, model] = [input, turn.model];
  }
  return saving;
}
