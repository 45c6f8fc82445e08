/** The bill, replayed with a smaller window, after paying for its summaries. */
import {
  COMPACTION_WINDOWS,
  NEARLY_BEST,
  SUMMARY_TOKENS,
} from "../../limits.ts";
import { largestFirst } from "../base/numbers.ts";
import { formatInteger, plural } from "../base/text.ts";
import { COMPACTION_MARGIN } from "../claude_code/settings/switches.ts";
import type { ConversationFacts } from "../ledger/facts.ts";
import {
  type Bill,
  billOf,
  PROMPT_RATES,
  promptTokens,
  writtenTokens,
} from "../pricing/bill.ts";
import type { Evidence, Rule } from "./rule.ts";
import { addReplay, noEvidence, pays, worthOf } from "./savings.ts";

export const compaction: Rule = {
  savingsIn: ({ conversations }) =>
    conversations.filter(({ kind }) => kind === "main").flatMap((main) =>
      COMPACTION_WINDOWS.map((window) => replay(main, window))
    ).filter(({ cases }) => cases),

  drafts(totals) {
    const most = Math.max(...totals.map(worthOf));
    const [best] = largestFirst(
      totals.filter((one) => pays(one) && worthOf(one) >= NEARLY_BEST * most),
      ({ option }) => Number(option),
    );
    if (!best) return [];
    const window = Number(best.option);
    return [{
      amount: best.amount,
      isUpperBound: true,
      evidence: "Long conversations were sent whole on every turn.",
      note: `A smaller window would have had to pay for ${
        plural(best.cases, "more compaction")
      }.`,
      remedy: {
        step: `Compact sooner, with a window of ${
          formatInteger(window)
        } tokens`,
        settings: { autoCompactWindow: window },
        canApply: true,
        givesUp: "Compacting loses detail.",
      },
    }];
  },
};

function replay({ turns, fixed }: ConversationFacts, window: number): Evidence {
  const saving = noEvidence(window);
  const limit = window - COMPACTION_MARGIN;
  /** What the real prompts held and the replayed ones no longer do. */
  let dropped = 0;
  let last = 0;
  for (const turn of turns) {
    const { bill } = turn;
    const prompt = promptTokens(bill);
    // The client keeps the latest messages beside the summary.
    const after = fixed + SUMMARY_TOKENS + Math.max(0, prompt - last);
    dropped = Math.max(0, Math.min(dropped, prompt - fixed));
    if (last && prompt - dropped > limit && after < limit) {
      addReplay(
        saving,
        turn,
        { ...withoutStart(bill, dropped), output: SUMMARY_TOKENS },
        { ...billOf({}), [rateOfNewText(bill)]: after, output: bill.output },
      );
      dropped = prompt - after;
      saving.cases++;
    } else if (dropped) addReplay(saving, turn, withoutStart(bill, dropped));
    last = prompt;
  }
  return saving;
}

function rateOfNewText(bill: Bill): keyof Bill {
  if (bill.cache_write_1h) return "cache_write_1h";
  return writtenTokens(bill) ? "cache_write_5m" : "input";
}

/** The bill of a prompt that lacks some of its oldest tokens. */
function withoutStart(bill: Bill, tokens: number): Bill {
  const less = { ...bill };
  for (const rate of PROMPT_RATES) {
    const taken = Math.min(tokens, bill[rate]);
    less[rate] -= taken;
    tokens -= taken;
  }
  return less;
}
