/** Tells whether what a finding is about has ended, so that it is not advised again. */
import { UNUSED_TURNS } from "../../limits.ts";
import { type Owner, ownerName } from "../base/owner.ts";
import type { SessionSummary } from "../ledger/summary.ts";
import type { Change, Outcome, PastSessions, Total } from "./rule.ts";
import { pays, turnsWith } from "./savings.ts";

/** One project's sessions, divided at a change. `after` is empty if they show none. */
export interface Split {
  before: SessionSummary[];
  after: SessionSummary[];
}

/** Gives the change that some projects show, if any does. `outcomeOf` is given those that do. */
export function changeIn(
  splits: Split[],
  outcomeOf?: (changed: Split[]) => Outcome | undefined,
): Change | undefined {
  const changed = splits.filter(({ after }) => after.length);
  if (!changed.length) return undefined;
  return {
    since: Math.max(...changed.map(({ after }) => after[0].started ?? 0)) ||
      undefined,
    isEverywhere: changed.length === splits.length,
    outcome: outcomeOf?.(changed),
  };
}

/**
 * Splits each project that had a cost. `findIn` gives the index of a session that had it, or -1.
 * `hasEnded` judges that session and each later one, and gives undefined if it cannot tell.
 */
function splitProjects(
  { projects }: PastSessions,
  findIn: (sessions: SessionSummary[]) => number,
  hasEnded: (
    session: SessionSummary,
    found: SessionSummary,
  ) => boolean | undefined,
): Split[] {
  return projects.flatMap((sessions) => {
    const at = findIn(sessions);
    if (at < 0) return [];
    const verdicts = sessions.slice(at).map((one) =>
      hasEnded(one, sessions[at])
    );
    const end = verdicts.indexOf(true, verdicts.lastIndexOf(false) + 1);
    return splitAt(sessions, end < 0 ? sessions.length : at + end);
  });
}

export function splitAt(sessions: SessionSummary[], index: number): Split {
  return { before: sessions.slice(0, index), after: sessions.slice(index) };
}

/** Splits where the sessions' own evidence shows that the advice is followed. */
export function whereFollowed(
  history: PastSessions,
  { bySession }: Total,
): Split[] {
  const hadIt = (session: SessionSummary) =>
    bySession.has(session) && pays(bySession.get(session)!);
  return splitProjects(
    history,
    (sessions) => sessions.findIndex(hadIt),
    (session) => bySession.get(session)?.isFollowed,
  );
}

/** Splits where the prompts no longer have owners that they would have from the start, such as tools. */
export function whereGone(history: PastSessions, owners: Owner[]): Split[] {
  const holds = (session: SessionSummary) =>
    owners.some((owner) => turnsWith(session, owner));
  return splitProjects(
    history,
    (sessions) => sessions.findLastIndex(holds),
    (session, last) => recordsLess(session, last) ? undefined : !holds(session),
  );
}

/**
 * Splits where a hook or a memory file no longer shows. If only some work brings
 * it in, a short session without it proves nothing.
 */
export function whereSilent(history: PastSessions, owner: Owner): Split[] {
  const holds = (session: SessionSummary) => turnsWith(session, owner);
  return splitProjects(
    history,
    (sessions) => sessions.findLastIndex(holds),
    (session, last) => {
      const wouldShow = charsAtStart(last, owner) !== undefined ||
        session.turns.length >= UNUSED_TURNS;
      return wouldShow && !recordsLess(session, last)
        ? !holds(session)
        : undefined;
    },
  );
}

/** The length of an owner's text in a session's first prompt. Undefined if it is not there. */
export function charsAtStart(
  { opening }: SessionSummary,
  owner: Owner,
): number | undefined {
  const name = ownerName(owner);
  return opening?.owners.find((row) => ownerName(row.owner) === name)?.chars;
}

/** An older client's transcript lacks much that its prompts had. */
function recordsLess(session: SessionSummary, than: SessionSummary): boolean {
  const isPartial = ({ opening }: SessionSummary) => opening?.partial ?? true;
  return isPartial(session) && !isPartial(than);
}
