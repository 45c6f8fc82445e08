/** The one loader of Claude Code's transcripts. It reads only what the cache lacks. */
import { ALL_TIME } from "../base/time.ts";
import type { Refusal } from "../claude_code/transcript/refusals.ts";
import type { SessionAnalysis, SessionSummary } from "../ledger/summary.ts";
import type { Prices } from "../pricing/prices.ts";
import { fingerprint } from "../prompt/fingerprint.ts";
import type { OnProgress, OnRead } from "../query/source.ts";
import { openCache } from "./cache/cache.ts";
import type { CacheFolder } from "./cache/folder.ts";
import { overlapsOf } from "./dedupe.ts";
import { followingReader } from "./open_sessions.ts";
import {
  packResult,
  readerFor,
  readWith,
  type Result,
  type Task,
} from "./read_task.ts";
import { workThrough } from "./second_thread.ts";
import { hasReplies, summaryCacheKey, withoutOverlap } from "./selection.ts";
import {
  isWanted,
  type Session,
  type SessionFilter,
  sessionsOf,
  sessionsToRead,
} from "./sessions.ts";
import { listFiles } from "./transcript_files.ts";
import { transcriptOf } from "./transcript_outline.ts";
import { warningsOf } from "./warnings.ts";

export interface HistoryOptions {
  /** Absolute paths: `projects` folders, folders below them, or transcripts. */
  places: string[];
  prices?: Prices;
  cache?: CacheFolder;
  /** The port to a second thread, which shares the reading. */
  helper?: MessagePort;
  onProgress?: OnProgress;
}

export interface History extends Disposable {
  places: string[];
  /** The sessions when the files were last looked at, earliest first. It is the same list until a file changes. */
  sessions: Session[];
  /** Sums up each session that has a reply which the filter wants. */
  summaries(
    filter: SessionFilter,
    options?: SummaryOptions,
  ): Promise<SessionSummary[]>;
  /** Reads the parts behind one of those summaries. The cache does not hold them. */
  analysis(summary: SessionSummary): Promise<SessionAnalysis>;
  /** Lists each refusal in the sessions that the filter may want, whatever its time. */
  refusals(filter: SessionFilter): Promise<Refusal[]>;
  /** Says what could not be read of the sessions that were asked for. */
  warnings(filter: SessionFilter): string[];
  /** From now on, sessions that are read stay open, and nothing more is written to the cache. */
  startFollowing(): void;
  lookAgain(): void;
}

export interface SummaryOptions {
  /** Keeps in the replies that the filter does not want. */
  whole?: boolean;
  onRead?: OnRead;
}

export async function openHistory(options: HistoryOptions): Promise<History> {
  const { places, prices = new Map(), helper, onProgress } = options;
  const cache = await openCache(options.cache);
  const taskOf = new WeakMap<SessionSummary, Task>();
  let follower: ReturnType<typeof followingReader> | undefined;
  let listingStamp: number | undefined;
  let unlisted = new Map<string, string>();

  const readInDetail = async (task: Task) =>
    follower ? follower(task) : readWith(await readerFor(task), task);

  function lookAgain(): void {
    const { files, unreadable } = listFiles(places);
    const stamp = fingerprint([
      [...unreadable],
      files.map(({ path, stamp }) => [path, stamp]),
    ]);
    if (stamp === listingStamp) return;
    [listingStamp, unlisted] = [stamp, unreadable];
    // A file that gave no time may have failed to open, and is tried again.
    const known = new Map(
      history.sessions.flatMap(({ files }) => files)
        .filter(({ started }) => started).map((file) => [file.path, file]),
    );
    history.sessions = sessionsOf(
      files.map((file) =>
        known.get(file.path)?.stamp === file.stamp
          ? known.get(file.path)!
          : transcriptOf(file, cache.outline(file))
      ),
    );
    cache.keepOnly(places, history.sessions);
  }

  /** This thread does `first` while the second one starts on the tasks. */
  async function read(
    tasks: Task[],
    onRead?: OnRead,
    first?: () => void,
  ): Promise<void> {
    let done = 0;
    function finish(task: Task, result: Result): SessionSummary {
      if (!follower) onProgress?.(++done, tasks.length);
      return cache.store(task.session, task.expectedKey ?? result.key, result);
    }
    if (!onRead && !follower) return workThrough(tasks, helper, finish, first);
    // Parts are too many to pass between threads.
    for (const task of tasks) {
      const result = await readInDetail(task);
      const summary = finish(task, structuredClone(packResult(result)));
      const isShown = isWanted(task.session, task.filter) &&
        hasReplies(result.record, withoutOverlap(task.filter));
      if (isShown) onRead?.({ summary, detail: result.detail });
    }
  }

  /** A session that must be read is summed up at once, in the hope that it overlaps no other. */
  async function readRecords(
    filter: SessionFilter,
    onRead?: OnRead,
  ): Promise<Session[]> {
    const sessions = sessionsToRead(history.sessions, filter);
    const { known = [], unknown = [] } = Object.groupBy(
      sessions,
      (session) => cache.record(session) ? "known" : "unknown",
    );
    function loadKnown(): void {
      const selection = withoutOverlap(filter);
      for (const one of known) {
        cache.summary(
          one,
          summaryCacheKey(cache.record(one)!, selection, prices),
        );
      }
    }
    if (unknown.length) {
      const tasks = unknown.map((session) => ({ session, prices, filter }));
      await read(tasks, onRead, known.length ? loadKnown : undefined);
    }
    return sessions;
  }

  async function summaries(
    wanted: SessionFilter,
    { whole, onRead }: SummaryOptions = {},
  ): Promise<SessionSummary[]> {
    const sessions = await readRecords(wanted, onRead);
    const records = sessions.map((session) => cache.record(session)!);
    const filter = whole ? ALL_TIME : wanted;
    const tasks = overlapsOf(records).flatMap((overlap, at): Task[] => {
      const [session, record] = [sessions[at], records[at]];
      const isShown = isWanted(session, wanted) &&
        hasReplies(record, { ...overlap, filter: wanted });
      if (!isShown) return [];
      const key = summaryCacheKey(record, { ...overlap, filter }, prices);
      return [{ session, prices, filter, overlap, expectedKey: key }];
    });
    const known = (task: Task) =>
      cache.summary(task.session, task.expectedKey!);
    await read(tasks.filter((task) => !known(task)), onRead);
    for (const task of tasks) taskOf.set(known(task)!, task);
    return tasks.map((task) => known(task)!).filter(({ turns }) =>
      turns.length
    );
  }

  const wantedRecords = (filter: SessionFilter) =>
    history.sessions.flatMap((session) =>
      isWanted(session, filter) && cache.record(session) || []
    );

  const history: History = {
    places,
    sessions: [],
    summaries,
    analysis: (summary) => readInDetail(taskOf.get(summary)!),
    async refusals(filter) {
      await readRecords(filter);
      return wantedRecords(filter).flatMap((record) => record.refusals);
    },
    warnings: (filter) => warningsOf(wantedRecords(filter), unlisted),
    startFollowing() {
      // An open session numbers its parts in its own way, which no other run could use.
      cache.close();
      follower ??= followingReader();
    },
    lookAgain,
    [Symbol.dispose]: cache.close,
  };
  lookAgain();
  return history;
}
