/** Claude Code's transcripts as summaries. Only what the cache lacks is read. */
import { ALL_TIME } from "../base/time.ts";
import type { LimitHit } from "../claude_code/transcript/lines.ts";
import type { SessionSummary } from "../ledger/summary.ts";
import type { Prices } from "../pricing/prices.ts";
import { fingerprint } from "../prompt/fingerprint.ts";
import { type UsageReport, usageReportOf } from "../query/usage_report.ts";
import { openCache } from "./cache/cache.ts";
import type { CacheFolder } from "./cache/folder.ts";
import type { Key } from "./cache/types.ts";
import { overlapsOf } from "./dedupe.ts";
import { alone, hasReplies, variantOf } from "./scope.ts";
import { type Result, type Task, workThrough } from "./second_thread.ts";
import type { SessionRecord } from "./session_record.ts";
import {
  type Filter,
  isWanted,
  type Session,
  sessionsOf,
  sessionsToRead,
} from "./sessions.ts";
import { listFiles } from "./transcript_files.ts";
import { type Outline, outlineOf, transcriptOf } from "./transcript_outline.ts";
import { warningsOf } from "./warnings.ts";

export interface HistoryOptions {
  /** Absolute paths: `projects` folders, folders below them, or transcripts. */
  places: string[];
  prices?: Prices;
  cache?: CacheFolder;
  /** To a second thread, which shares the reading. */
  helper?: MessagePort;
  onProgress?: (done: number, total: number) => void;
}

export interface History extends Disposable {
  places: string[];
  prices: Prices;
  /** As they were when the files were last looked at. Earliest first. The same list until a file changes. */
  sessions: Session[];
  lookAgain(): void;
  /** Of the sessions with a reply that the filter wants. `whole` keeps their other replies in. */
  summaries(filter: Filter, whole?: boolean): Promise<SessionSummary[]>;
  /** Each refusal in the sessions that the filter may want, whatever its time. */
  limitHits(filter: Filter): Promise<LimitHit[]>;
  /** Takes a record that was read elsewhere, so that it need not be read again. */
  keepRecord(session: Session, record: SessionRecord): void;
  /** What could not be read of the sessions that were asked for. */
  warnings(filter: Filter): string[];
}

/** All that a history says. With no transcripts, it has no summaries. */
export async function readHistory(
  options: Omit<HistoryOptions, "places"> & Partial<Filter> & { dir: string },
): Promise<UsageReport> {
  const { dir, since = 0, until = Infinity, project, worktrees, session } =
    options;
  const filter = { since, until, project, worktrees, session };
  using history = await openHistory({ ...options, places: [dir] });
  const report = usageReportOf(await history.summaries(filter));
  report.warnings.push(...history.warnings(filter));
  return report;
}

export async function openHistory(options: HistoryOptions): Promise<History> {
  const { places, prices = new Map(), helper, onProgress } = options;
  const cache = await openCache(options.cache);
  let listingStamp: number | undefined;
  let unlisted = new Map<string, string>();

  const keyOf = ({ files, stamp }: Session, slot: string): Key => ({
    path: files[0].path,
    stamp,
    slot,
  });
  const recordOf = (session: Session) =>
    cache.get<SessionRecord>(keyOf(session, "record"));
  const summaryKey = (session: Session, variant: number) =>
    keyOf(session, `summary ${variant}`);

  function lookAgain(): void {
    const { files, unreadable } = listFiles(places);
    const stamp = fingerprint([
      [...unreadable],
      files.map(({ path, stamp }) => [path, stamp]),
    ]);
    if (stamp === listingStamp) return;
    [listingStamp, unlisted] = [stamp, unreadable];
    history.sessions = sessionsOf(files.map((file) => {
      const key = { path: file.path, stamp: file.stamp, slot: "outline" };
      const known = cache.get<Outline>(key);
      const outline = known ?? outlineOf(file);
      if (outline && !known) cache.set(key, outline, file.isSettled);
      return transcriptOf(file, outline);
    }));
    cache.keepOnly(places, [
      ...files,
      ...history.sessions.map((session) => keyOf(session, "")),
    ]);
  }

  function keepRecord(session: Session, record: SessionRecord): void {
    cache.set(keyOf(session, "record"), record, isLasting(session, record));
  }

  function read(tasks: Task[], first?: () => void): Promise<void> {
    let done = 0;
    function keep(
      { session, overlap, expected }: Task,
      { record, variant, summary }: Result,
    ): void {
      if (!overlap) keepRecord(session, record);
      const isSound = isLasting(session, record) &&
        variant === (expected ?? variant);
      cache.set(summaryKey(session, expected ?? variant), summary, isSound);
      onProgress?.(++done, tasks.length);
    }
    return workThrough(tasks, helper, keep, first);
  }

  /**
   * A session that must be read is summed up at once, in the hope that it overlaps
   * no other. The second thread starts on that while this one loads the rest.
   */
  async function readRecords(filter: Filter): Promise<Session[]> {
    const sessions = sessionsToRead(history.sessions, filter);
    const { known = [], unknown = [] } = Object.groupBy(
      sessions,
      (session) => recordOf(session) ? "known" : "unknown",
    );
    function loadKnown(): void {
      for (const session of known) {
        cache.get(
          summaryKey(
            session,
            variantOf(recordOf(session)!, alone(filter), prices),
          ),
        );
      }
    }
    if (unknown.length) {
      await read(
        unknown.map((session) => ({ session, prices, cut: filter })),
        known.length ? loadKnown : undefined,
      );
    }
    return sessions;
  }

  async function summaries(
    filter: Filter,
    whole = false,
  ): Promise<SessionSummary[]> {
    const sessions = await readRecords(filter);
    const records = sessions.map((session) => recordOf(session)!);
    const wanted = overlapsOf(records).flatMap((overlap, at): Task[] => {
      const [session, record] = [sessions[at], records[at]];
      if (
        !isWanted(session, filter) ||
        !hasReplies(record, { ...overlap, cut: filter })
      ) return [];
      const cut = whole ? ALL_TIME : filter;
      const expected = variantOf(record, { ...overlap, cut }, prices);
      return [{ session, prices, cut, overlap, expected }];
    });
    const summaryOf = ({ session, expected }: Task) =>
      cache.get<SessionSummary>(summaryKey(session, expected!));
    await read(wanted.filter((task) => !summaryOf(task)));
    return wanted.map((task) => summaryOf(task)!).filter(({ turns }) =>
      turns.length
    );
  }

  const wantedRecords = (filter: Filter) =>
    history.sessions.flatMap((session) =>
      isWanted(session, filter) && recordOf(session) || []
    );

  const history: History = {
    places,
    prices,
    sessions: [],
    lookAgain,
    summaries,
    keepRecord,
    async limitHits(filter) {
      await readRecords(filter);
      return wantedRecords(filter).flatMap((record) => record.limitHits);
    },
    warnings: (filter) => warningsOf(wantedRecords(filter), unlisted),
    [Symbol.dispose]: cache.close,
  };
  lookAgain();
  return history;
}

/** Whether what was read is worth keeping beyond this run. */
function isLasting({ files }: Session, { unreadable }: SessionRecord): boolean {
  return !unreadable.size && files.every((file) => file.isSettled);
}
