/** Turns what was asked into the replies that are wanted, and reads what the answers need beside them. */
import {
  ALL_TIME,
  DAY_MS,
  HOUR_MS,
  isWithin,
  localTime,
  MINUTE_MS,
  type Period,
  startOfDay,
  WEEK_MS,
} from "../base/time.ts";
import {
  hasWindow,
  type LimitHit,
  type OtherRefusal,
} from "../claude_code/transcript/refusals.ts";
import { largestFirst } from "../base/numbers.ts";
import type { SessionSummary } from "../ledger/summary.ts";
import { limitInWords } from "../query/answer_words.ts";
import type { ReportContext } from "../query/answers.ts";
import {
  firstHits,
  isSameLimit,
  periodOf,
  type UsageLimit,
  usageLimitOf,
} from "../query/usage_limits.ts";
import type { History } from "./history.ts";
import { isWanted, latestSession, type SessionFilter } from "./sessions.ts";

export interface Question extends SessionFilter {
  /** The period is the window of the latest limit that was hit. */
  lastLimit: boolean;
  compare: boolean;
  /** When it was asked. */
  asked: number;
}

/** A question with its `latest` session and its last limit found. */
export interface ResolvedQuestion extends Question {
  limit?: LimitHit;
  /** The latest refusal after that limit, if it names no window. */
  laterRefusal?: OtherRefusal;
}

export async function resolveQuestion(
  history: History,
  question: Question,
): Promise<ResolvedQuestion> {
  const narrowed = {
    ...question,
    ...question.lastLimit && await lastLimit(history, question.asked),
  };
  if (question.session !== "latest") return narrowed;
  return {
    ...narrowed,
    session: await latestIn(history, { ...narrowed, session: undefined }) ??
      question.session,
  };
}

async function latestIn(
  history: History,
  filter: SessionFilter,
): Promise<string | undefined> {
  if (filter.until === Infinity) {
    return latestSession(history.sessions, filter)?.id;
  }
  // The end of a transcript does not say which replies it has before a time.
  const lastReply = ({ turns }: SessionSummary) =>
    turns.reduce((last, { replied = 0 }) => Math.max(last, replied), 0);
  return largestFirst(await history.summaries(filter), lastReply)[0]?.id;
}

/** Reads what the answers need beside the period's `summaries`. */
export async function contextOf(
  history: History,
  question: ResolvedQuestion,
  summaries: SessionSummary[],
): Promise<ReportContext> {
  const period = closedPeriod(question);
  const limits = await limitsIn(history, question);
  const earlier = periodBefore(period);
  return {
    period,
    asked: question.asked,
    limits,
    lastLimit: question.limit && limits[0],
    earlier: question.compare
      ? {
        ...earlier,
        summaries: await history.summaries({ ...question, ...earlier }),
      }
      : undefined,
    session: question.session && summaries.length === 1
      ? question.until < Infinity
        ? (await history.summaries(question, { whole: true }))[0]
        : summaries[0]
      : undefined,
  };
}

/** What could not be read, and what the transcripts lack for an answer. */
export function warningsFor(
  history: History,
  question: ResolvedQuestion,
): string[] {
  const { laterRefusal, compare } = question;
  return [
    ...compare
      ? warningsForBoth(history, question)
      : history.warnings(question),
    ...laterRefusal ? [`a later refusal ${inWords(laterRefusal)}`] : [],
  ];
}

function inWords({ hit, words }: OtherRefusal): string {
  return `at ${
    localTime(hit)
  } names no window, so what used it up cannot be shown: "${words}"`;
}

function warningsForBoth(history: History, question: Question): string[] {
  const period = closedPeriod(question);
  const { since } = periodBefore(period);
  const warnings = history.warnings({ ...question, since });
  // The client deletes by last use, so an old session that was resumed proves nothing of its time.
  const first = history.sessions.reduce(
    (earliest, { lastReply = Infinity }) => Math.min(earliest, lastReply),
    Infinity,
  );
  if (first <= since || first === Infinity) return warnings;
  const half = (period.until - first) / 2;
  const [unit, name] =
    ([[DAY_MS, "d"], [HOUR_MS, "h"], [MINUTE_MS, "m"]] as const).find((
      [unit],
    ) => half >= unit) ?? [];
  const shorter = unit && question.until === Infinity
    ? `, such as --since ${Math.floor(half / unit)}${name}`
    : "";
  return [
    ...warnings,
    `the transcripts are complete only from ${
      localTime(first)
    }, so they do not cover the earlier period. Compare a shorter one${shorter}`,
  ];
}

/** Why there is nothing to show, and what the transcripts do cover. */
export function whyEmpty(history: History, question: ResolvedQuestion): string {
  const { session, project, since, until, limit } = question;
  if (limit) {
    return `the ${limitInWords(limit)} was hit at ${
      localTime(limit.hit)
    }, but ${
      session || project ? "what you chose has" : "these transcripts have"
    } no reply in its window. It was used up elsewhere, such as on another machine or in the Claude apps`;
  }
  const asked = [
    session && session !== "latest" && `of session ${session}`,
    project && `from ${project}`,
    since && `since ${localTime(since)}`,
    until < Infinity && `before ${localTime(until)}`,
  ].filter(Boolean);
  const own = coverageOf(history, { session, project });
  const covered = own ?? coverageOf(history, {});
  const span = covered &&
    `${localTime(covered.since)} to ${localTime(covered.until)}`;
  return [`no transcript in ${history.places.join(", ")} has a reply`, ...asked]
    .join(" ") +
    (!history.sessions.length
      ? ". Work in Claude Code first, or name the folder that has its transcripts"
      : !covered
      ? ""
      : own
      ? `. The transcripts cover ${span}: choose a period in that with --since and --until`
      : `. Those of other ${session ? "sessions" : "projects"} cover ${span}`);
}

/** From the first reply to the last. */
function coverageOf(
  { sessions }: History,
  filter: Partial<SessionFilter>,
): Period | undefined {
  const times = sessions.filter((session) =>
    session.lastReply && isWanted(session, { ...ALL_TIME, ...filter })
  )
    .flatMap((
      { firstReply, lastReply },
    ) => [firstReply ?? lastReply!, lastReply!]).sort((
      a,
      b,
    ) => a - b);
  return times.length ? { since: times[0], until: times.at(-1)! } : undefined;
}

function closedPeriod({ since, until, asked }: Question): Period {
  return { since, until: until === Infinity ? asked : until };
}

/** Returns the period of the same length before. Whole days are compared with whole days, also where the clocks changed. */
function periodBefore({ since, until }: Period): Period {
  const isWholeDays = [since, until].every((time) => time === startOfDay(time));
  const days = Math.round((until - since) / DAY_MS);
  return {
    since: isWholeDays ? startOfDay(since, -days) : since - (until - since),
    until: since,
  };
}

/** Finds the latest limit, and the filter that selects what counted towards it. */
async function lastLimit(
  history: History,
  now: number,
): Promise<Partial<ResolvedQuestion>> {
  let other: OtherRefusal | undefined;
  // Mostly it was a moment ago, and older transcripts need not be read.
  for (const since of [now - WEEK_MS, 0]) {
    const refusals = (await history.refusals({ ...ALL_TIME, since }))
      .filter(({ hit }) => hit >= since).sort((a, b) => a.hit - b.hit);
    other = refusals.findLast((one): one is OtherRefusal => !hasWindow(one));
    const latest = firstHits(refusals.filter(hasWindow)).at(-1);
    if (!latest) continue;
    const [limit] = await atFirstHit(history, [latest]);
    const { family, account } = limit;
    const laterRefusal = other && other.hit > limit.hit ? other : undefined;
    return { ...periodOf(limit), family, account, limit, laterRefusal };
  }
  const why = other
    ? `The latest refusal ${inWords(other)}`
    : "For the last five hours, use --since 5h";
  throw new Error(`no transcript shows a usage limit with its window. ${why}`);
}

/** A limit is the account's, so its figures are of all projects and sessions. */
async function limitsIn(
  history: History,
  question: ResolvedQuestion,
): Promise<UsageLimit[]> {
  const hits = question.limit ? [question.limit] : await atFirstHit(
    history,
    (await history.refusals(question)).filter(hasWindow).filter(({ hit }) =>
      isWithin(hit, question)
    ),
  );
  const summaries = hits.length
    ? await history.summaries(spanOf(hits), { whole: true })
    : [];
  return hits.map((hit) => usageLimitOf(hit, summaries));
}

/** Returns each limit once, at its first hit. It may have been hit first in another session, or before the period. */
async function atFirstHit(
  history: History,
  hits: LimitHit[],
): Promise<LimitHit[]> {
  if (!hits.length) return [];
  const others = (await history.refusals(spanOf(hits))).filter(hasWindow);
  return firstHits([...hits, ...others])
    .filter((first) => hits.some((hit) => isSameLimit(first, hit)));
}

function spanOf(hits: LimitHit[]): Period {
  return hits.map(periodOf).reduce((a, b) => ({
    since: Math.min(a.since, b.since),
    until: Math.max(a.until, b.until),
  }));
}
