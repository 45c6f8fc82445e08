/** A session's first turn can read what another session left in the cache, which only a whole history shows. */
import { elapsed } from "../base/time.ts";
import type { TurnFacts } from "../ledger/facts.ts";
import type { SessionSummary } from "../ledger/summary.ts";
import { LIFE_MS, passesOf } from "../pricing/bill.ts";
import type { PastSessions } from "./rule.ts";
import { turnsIn } from "./savings.ts";

export type TimedTurn = Pick<
  TurnFacts,
  "bill" | "rates" | "pauseMs" | "expired"
>;

/** Gives each session's first turn, with the pause since any session's turn before it. */
export function firstTurns(
  { sessions, projects }: PastSessions,
): Map<SessionSummary, TimedTurn> {
  const times: number[] = [];
  for (const { turns } of sessions) {
    for (const { started } of turns) if (started) times.push(started);
  }
  const inOrder = Float64Array.from(times).sort();
  const pauses = new Map<number | undefined, number | undefined>(
    sessions.map(({ started }) => [started, undefined]),
  );
  inOrder.forEach((time, at) => {
    if (pauses.has(time) && time !== inOrder[at - 1]) {
      pauses.set(time, elapsed(inOrder[at - 1], time));
    }
  });

  const found = new Map<SessionSummary, TimedTurn>();
  for (const project of projects) {
    /** What the project's sessions share, going by the least that one read at its start. */
    let shared = 0;
    for (const session of project) {
      const [first] = turnsIn(session, ["main"]);
      if (!first || first.previousPrompt) continue;
      const [bill] = passesOf(first.usage!);
      const pauseMs = pauses.get(session.started);
      const expired = !bill.cache_read && (pauseMs ?? 0) > LIFE_MS["5m"]
        ? shared
        : 0;
      found.set(session, { bill, rates: first.rates, pauseMs, expired });
      if (bill.cache_read) {
        shared = Math.min(shared || Infinity, bill.cache_read);
      }
    }
  }
  return found;
}
