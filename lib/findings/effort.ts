/** What thinking cost at high effort: once as output, and again in every later prompt. */
import { HIGH_EFFORT_TURNS } from "../../limits.ts";
import { plural } from "../base/text.ts";
import type { TurnFacts } from "../ledger/facts.ts";
import { add, amountOf } from "../pricing/amount.ts";
import { billOf } from "../pricing/bill.ts";
import type { Rule } from "./rule.ts";
import { noEvidence } from "./savings.ts";
import { changeIn, whereFollowed } from "./stopped.ts";

const HIGH_EFFORTS = ["high", "xhigh", "max"];

function isHigh({ effort = "" }: TurnFacts): boolean {
  return HIGH_EFFORTS.includes(effort);
}

export const effort: Rule = {
  savingsIn({ conversations, parts }) {
    const saving = noEvidence();
    /** The requests that were the first to carry a reply of high effort. */
    const following = new Set<number | undefined>();
    for (const { turns } of conversations) {
      for (const [at, turn] of turns.entries()) {
        if (!isHigh(turn)) continue;
        const output = { ...billOf({}), output: turn.thinkingTokens };
        add(saving.amount, amountOf(output, turn.rates));
        saving.amount.tokens += turn.thinkingTokens;
        saving.cases++;
        following.add(turns[at + 1]?.request);
      }
    }
    for (const { owner, request, amount } of parts) {
      if (owner.kind === "thinking" && following.has(request)) {
        add(saving.amount, amount);
      }
    }
    const last = conversations.filter(({ kind }) => kind === "main")
      .flatMap(({ turns }) => turns).findLast((turn) => turn.effort);
    if (!last && !saving.cases) return [];
    return [{ ...saving, isFollowed: last && !isHigh(last) }];
  },

  drafts: (totals, history) =>
    totals.filter(({ cases }) => cases >= HIGH_EFFORT_TURNS).map((total) => {
      const hasScripts = total.bySession.entries().some((
        [{ headless }, { cases }],
      ) => headless && cases);
      return {
        owner: { kind: "thinking" },
        amount: total.amount,
        saving: "ceiling",
        evidence: `${plural(total.cases, "turn")} ran at high effort or above.`,
        note:
          "The figure is their thinking, as output and sent again. A change of effort in mid-session misses the cache.",
        remedy: {
          step:
            "Think less on routine work: try `/effort medium` from the start of a session" +
            (hasScripts ? ", and `--effort medium` in a script" : ""),
          givesUp: "Hard tasks may go worse.",
        },
        change: changeIn(
          whereFollowed(history, total),
          () => ({ name: "A lower effort" }),
        ),
      };
    }),
};
