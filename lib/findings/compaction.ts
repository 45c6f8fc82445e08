/** Replays the bill with a smaller window, paying for each summary and for what Claude then reads again. */
import {
  COMPACTION,
  COMPACTION_WINDOWS,
  NEARLY_BEST,
  OWN_WINDOW_TOKENS,
} from "../../limits.ts";
import { largestFirst } from "../base/numbers.ts";
import { formatInteger, plural } from "../base/text.ts";
import { COMPACTION_MARGIN } from "../claude_code/settings/switches.ts";
import type { ConversationFacts } from "../ledger/facts.ts";
import type { SessionSummary } from "../ledger/summary.ts";
import {
  type Bill,
  billOf,
  firstPromptTokens,
  PROMPT_RATES,
  promptTokens,
} from "../pricing/bill.ts";
import type { Draft, Evidence, Rule } from "./rule.ts";
import {
  addReplay,
  holdsInBadCase,
  noEvidence,
  pays,
  rateOfNewText,
  turnsIn,
  worthOf,
} from "./savings.ts";

/** What a compaction leaves beside the fixed start, and what Claude then reads again. */
type Reaction = typeof COMPACTION.usual;

type Compaction = NonNullable<SessionSummary["autoCompaction"]>;

const CASES = ["usual", "bad"] as const;

/** The window holds for subagents too. */
const COMPACTED = ["main", "subagent"];

export const compaction: Rule = {
  savingsIn: ({ conversations }) =>
    conversations.filter(({ kind }) => COMPACTED.includes(kind))
      .flatMap((conversation) =>
        COMPACTION_WINDOWS.flatMap((window) =>
          CASES.map((name) => ({
            ...replay(conversation, window, COMPACTION[name]),
            option: `${window} ${name}`,
          }))
        )
      ).filter(({ cases }) => cases),

  drafts(totals, { sessions }) {
    const own = ownCompactions(sessions);
    const last = own.at(-1);
    // A user who has had a window is never advised a smaller one.
    const options = COMPACTION_WINDOWS
      .filter((window) => window > (last?.tokens ?? 0))
      .map((window) => {
        const [usual, bad] = CASES.map((name): Evidence =>
          totals.find(({ option }) => option === `${window} ${name}`) ??
            noEvidence()
        );
        return { ...usual, window, bad };
      });

    const since = last && inForceSince(own, sessions);
    if (since !== undefined) {
      return options.slice(0, 1).filter(pays).map((option) => ({
        ...draftOf(option),
        note: `Claude Code last compacted by itself at ${
          plural(last!.tokens, "token")
        }, and no smaller window is advised.`,
        change: {
          since,
          isEverywhere: true,
          outcome: { name: "A smaller window" },
        },
      }));
    }
    const safe = options.filter((option) =>
      holdsInBadCase(option, option.bad) && fitsAll(option.window, sessions)
    );
    const most = Math.max(...safe.map(worthOf));
    const best = safe.findLast((one) => worthOf(one) >= NEARLY_BEST * most);
    return best ? [draftOf(best)] : [];
  },
};

/**
 * After how many turns compacting a prompt of `tokens` now has paid for itself, in the usual case.
 * Null if it never does. `rates` are those of text that is cached, of new text, and of output.
 */
export function turnsUntilCompactingPays(
  tokens: number,
  fixed: number,
  rates: Record<"read" | "write" | "output", number>,
): number | null {
  const { summary, callOutput, usual: { left, reread } } = COMPACTION;
  const after = fixed + left + reread;
  const summarising = tokens * rates.read + summary * rates.output;
  const rereading = (fixed + left) * rates.read + callOutput * rates.output;
  const cost = summarising + rereading + after * rates.write;
  const savedEachTurn = (tokens - after) * rates.read;
  return savedEachTurn > 0 ? Math.ceil(cost / savedEachTurn) : null;
}

function draftOf(
  { amount, cases, window }: Evidence & { window: number },
): Draft {
  return {
    amount,
    saving: "replayed",
    evidence: "Long conversations were sent whole on every turn.",
    note: `The figure allows for ${
      plural(cases, "more compaction")
    }, and for what Claude then reads again.`,
    remedy: {
      step: `Compact sooner, with a window of ${formatInteger(window)} tokens`,
      settings: { autoCompactWindow: window },
      canApply: true,
      givesUp: "Compacting loses detail.",
    },
  };
}

/** Whether a compaction would leave every conversation some room, even in the bad case. */
function fitsAll(window: number, sessions: SessionSummary[]): boolean {
  const { left, reread } = COMPACTION.bad;
  return sessions.every(({ conversations }) =>
    conversations.every(({ kind, fixed }) =>
      !COMPACTED.includes(kind) ||
      fixed + left + reread < window - COMPACTION_MARGIN
    )
  );
}

/** Each session's last automatic compaction, oldest first. Empty unless the latest shows a window of the user's. */
function ownCompactions(sessions: SessionSummary[]): Compaction[] {
  const all = largestFirst(
    sessions.flatMap((session) => lastCompactionIn(session) ?? []),
    ({ time }) => -time,
  );
  const own = all.filter(({ tokens }) => tokens < OWN_WINDOW_TOKENS);
  return own.at(-1) === all.at(-1) ? own : [];
}

/** A run does not show who asked for a compaction, so each is taken to be the client's. */
function lastCompactionIn(session: SessionSummary): Compaction | undefined {
  if (session.kind === "session") return session.autoCompaction;
  const turn = turnsIn(session, ["compaction"]).at(-1);
  return turn &&
    { time: turn.started ?? 0, tokens: firstPromptTokens(turn.usage!) };
}

/** When the first of `own` came that no larger prompt has followed. Undefined if one followed the last. */
function inForceSince(
  own: Compaction[],
  sessions: SessionSummary[],
): number | undefined {
  // The client goes by an estimate, so a prompt can pass the point of compaction by a little.
  const most = own.at(-1)!.tokens + COMPACTION_MARGIN;
  let lastLarger = -Infinity;
  for (const session of sessions) {
    const larger = turnsIn(session, COMPACTED).findLast(({ usage }) =>
      firstPromptTokens(usage!) > most
    );
    lastLarger = Math.max(lastLarger, larger?.started ?? -Infinity);
  }
  return own.find(({ time }) => time >= lastLarger)?.time;
}

function replay(
  { turns, fixed }: ConversationFacts,
  window: number,
  reaction: Reaction,
): Evidence {
  const saving = noEvidence();
  const limit = window - COMPACTION_MARGIN;
  /** What the real prompts held and the replayed ones no longer do. */
  let dropped = 0;
  let last = 0;
  for (const turn of turns) {
    const prompt = promptTokens(turn.bill);
    dropped = Math.max(0, Math.min(dropped, prompt - fixed));
    // The client keeps the latest messages beside the summary.
    const left = reaction.left + Math.max(0, prompt - last);
    const after = fixed + left + reaction.reread;
    if (last && prompt - dropped > limit && after < limit) {
      const bill = withoutOldest(turn.bill, dropped, fixed);
      const bills = compactionBills(bill, fixed + left, reaction);
      addReplay(saving, turn, ...bills);
      dropped = prompt - after;
      saving.cases++;
    } else if (dropped) {
      addReplay(saving, turn, withoutOldest(turn.bill, dropped, fixed));
    }
    last = prompt;
  }
  return saving;
}

/**
 * The bills that take a turn's place if a compaction comes first and leaves `kept` tokens:
 * the summary, the turns that read again, and last the turn itself.
 */
function compactionBills(
  bill: Bill,
  kept: number,
  { reread, turns }: Reaction,
): Bill[] {
  const write = rateOfNewText(bill);
  const read = write === "input" ? "input" : "cache_read";
  const bills = [{ ...bill, output: COMPACTION.summary }];
  let cached = 0;
  for (let done = 0; done <= turns; done++) {
    const prompt = kept + reread * done / turns;
    const output = done < turns ? COMPACTION.callOutput : bill.output;
    const next = { ...billOf({}), [read]: cached, output };
    next[write] += prompt - cached;
    bills.push(next);
    cached = prompt;
  }
  return bills;
}

/** The bill of a prompt that lacks some tokens just after its fixed start. */
function withoutOldest(bill: Bill, tokens: number, fixed: number): Bill {
  const less = { ...bill };
  for (const rate of PROMPT_RATES) {
    const spared = Math.min(fixed, bill[rate]);
    const taken = Math.min(tokens, bill[rate] - spared);
    less[rate] -= taken;
    tokens -= taken;
    fixed -= spared;
  }
  return less;
}
