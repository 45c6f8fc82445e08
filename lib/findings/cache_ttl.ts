/** The bill, replayed from its real times with the other lifetime of the cache. */
import { WITHOUT_PAUSES } from "../../limits.ts";
import { largestFirst, sum } from "../base/numbers.ts";
import { plural } from "../base/text.ts";
import { elapsed } from "../base/time.ts";
import type { TurnFacts } from "../ledger/facts.ts";
import type { SessionSummary } from "../ledger/summary.ts";
import { add, sumOf, zeroAmount } from "../pricing/amount.ts";
import { LIFE_MS, type Lifetime, writtenTokens } from "../pricing/bill.ts";
import { firstTurns, type TimedTurn } from "./first_turns.ts";
import type { Draft, Evidence, PastSessions, Rule, Total } from "./rule.ts";
import {
  addReplay,
  merged,
  noEvidence,
  pays,
  turnsIn,
  worthOf,
} from "./savings.ts";
import { changeIn, whereFollowed } from "./stopped.ts";

type Setting = typeof SETTINGS[number];

/** All sessions, replayed with one lifetime. */
type Replayed = Total & { life: Lifetime };

const LIFETIMES = ["1h", "5m"] as const;

/** Subagents have a lifetime of their own. */
const SETTINGS = [
  { key: "promptCacheTtl", kinds: ["main", "compaction"], cache: "the cache" },
  {
    key: "subagentPromptCacheTtl",
    kinds: ["subagent"],
    cache: "the cache of subagents",
  },
];

/** The topic that an hour's cache shares with the misses that it avoids, in a kind of conversation. */
export function shortPausesIn(kind: string): string {
  return `short pauses in a ${kind} conversation`;
}

export const cacheTtl: Rule = {
  savingsIn: ({ conversations }) =>
    SETTINGS.flatMap(({ key, kinds }) => {
      const turns = conversations.filter(({ kind }) => kinds.includes(kind))
        .flatMap(({ turns }) => turns).sort((a, b) =>
          elapsed(b.started, a.started) ?? 0
        );
      const lastWrite = turns.findLast(({ bill }) => writtenTokens(bill));
      if (!lastWrite) return [];
      const inForce = lastWrite.bill.cache_write_1h ? "1h" : "5m";
      const timed = withPauses(turns, kinds.includes("main"));
      return LIFETIMES.map((life) => ({
        ...replay(timed, life),
        option: `${key} ${life}`,
        isFollowed: life === inForce,
      }));
    }),

  drafts: (totals, history) =>
    SETTINGS.flatMap((setting) => {
      const firsts = setting.kinds.includes("main")
        ? firstTurns(history)
        : new Map();
      const options = LIFETIMES.flatMap((life) =>
        totals.filter(({ option }) => option === `${setting.key} ${life}`)
          .map((total) => withFirstTurns({ ...total, life }, firsts))
      );
      // One setting serves all sessions, so only the better on their net is advised.
      return largestFirst(options.filter(pays), worthOf).flatMap((one, at) => {
        const other = options.find((option) => option !== one)!;
        const draft = draftOf(one, other, setting, history);
        // The case for an hour is pauses that came. That for five minutes is that few did.
        const isAdvised = at === 0 &&
          (one.life === "1h" || hadTimeToPause(one, setting.kinds));
        return isAdvised || draft.change?.isEverywhere ? draft : [];
      });
    }),
};

/**
 * A conversation's first turn reads what the turn before it left, in whichever conversation.
 * The pause before a session's very first turn is left to `withFirstTurns`.
 */
function withPauses(turns: TurnFacts[], isMain: boolean): TimedTurn[] {
  return turns.map((turn, at) => {
    if (turn.pauseMs !== undefined) return turn;
    if (at) {
      return { ...turn, pauseMs: elapsed(turns[at - 1].started, turn.started) };
    }
    return isMain ? { ...turn, pauseMs: 0 } : turn;
  });
}

/** Adds what the pause before each session's first turn changes. */
function withFirstTurns(
  total: Replayed,
  firsts: Map<SessionSummary, TimedTurn>,
): Replayed {
  const bySession = new Map(total.bySession);
  for (const [session, turn] of firsts) {
    const evidence = bySession.get(session);
    if (!evidence) continue;
    const paused = replay([turn], total.life);
    const unpaused = replay([{ ...turn, pauseMs: 0, expired: 0 }], total.life);
    add(paused.amount, unpaused.amount, -1);
    bySession.set(session, merged([evidence, paused]));
  }
  return { ...total, ...merged([...bySession.values()]), bySession };
}

/** Whether enough work ran with the other lifetime to show how often it pauses. */
function hadTimeToPause({ bySession }: Total, kinds: string[]): boolean {
  const sessions = [...bySession].filter(([, { amount }]) => amount.tokens)
    .map(([session]) => turnsIn(session, kinds));
  const gaps = sessions.flatMap((turns) =>
    turns.slice(1).map(({ started }, at) =>
      elapsed(turns[at].started, started) ?? 0
    )
  );
  const workMs = sum(gaps.filter((ms) => ms > 0 && ms <= LIFE_MS["1h"]));
  return sessions.length >= WITHOUT_PAUSES.sessions ||
    sessions.flat().length >= WITHOUT_PAUSES.turns ||
    workMs >= WITHOUT_PAUSES.ms;
}

function draftOf(
  total: Replayed,
  other: Replayed,
  { key, kinds, cache }: Setting,
  history: PastSessions,
): Draft {
  const { amount, cases, life } = total;
  const pauses = plural(cases, "pause");
  const { evidence, howLong, givesUp } = life === "1h"
    ? {
      evidence: `In ${pauses} of 5 to 60 minutes, ${cache} expired.`,
      howLong: "for an hour",
      givesUp: "Cache writes cost more, as the saving allows for.",
    }
    : {
      evidence:
        `An hour's life for ${cache} makes each write dearer, and helped in ${pauses}.`,
      howLong: "for five minutes",
      givesUp: "A longer pause costs more, as the saving allows for.",
    };
  const change = changeIn(whereFollowed(history, total), (changed) => {
    const savedByGoingBack = sumOf(
      changed.flatMap(({ after }) => after)
        .flatMap((session) => other.bySession.get(session)?.amount ?? []),
    );
    return {
      name: `Keeping ${cache} ${howLong}`,
      saved: add(zeroAmount(), savedByGoingBack, -1),
    };
  });
  return {
    amount,
    saving: "replayed",
    evidence,
    topic: life === "1h" ? shortPausesIn(kinds[0]) : undefined,
    remedy: {
      step: `Keep ${cache} ${howLong}`,
      settings: { [key]: life },
      canApply: true,
      givesUp,
    },
    change,
  };
}

/** The saving can be negative. Its tokens are those that are billed at another rate. */
function replay(turns: TimedTurn[], life: Lifetime): Evidence {
  const saving = noEvidence();
  for (const turn of turns) {
    const { bill, pauseMs = Infinity, expired } = turn;
    // A pause of unknown length is taken to have outlasted five minutes.
    const outlived = pauseMs > LIFE_MS["5m"] && bill.cache_write_1h;
    const lost = life === "5m" && outlived ? bill.cache_read : 0;
    const kept = life === "1h" && pauseMs <= LIFE_MS["1h"]
      ? Math.min(expired, writtenTokens(bill))
      : 0;
    const replayed = { ...bill, cache_write_1h: 0, cache_write_5m: 0 };
    replayed[`cache_write_${life}`] = writtenTokens(bill) - kept + lost;
    replayed.cache_read += kept - lost;
    addReplay(saving, turn, replayed);
    saving.amount.tokens += life === "1h" ? kept : bill.cache_write_1h;
    if (kept || lost && turn.pauseMs) saving.cases++;
  }
  return saving;
}
