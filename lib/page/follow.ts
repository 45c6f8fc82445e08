/** What a live page asks for, from a source whose files change. */
import {
  INDEX_GARBAGE,
  LIVE_TEXT_CHARS,
  PAGE_SCRIPT,
  RUNNING_MS,
} from "../../limits.ts";
import type { SessionAnalysis, SessionSummary } from "../ledger/summary.ts";
import { type UsageReport, usageReportOf } from "../query/usage_report.ts";
import { messageOf, shorten } from "../base/text.ts";
import type { Source } from "../ledger/source.ts";
import { maybeCollectGarbage } from "../sandbox/garbage.ts";
import { pack, unpack } from "./data/pack.ts";
import { type Mode, pageIndexOf } from "./data/page_index.ts";
import { type Ranked, rankedParts, thinned } from "./data/parts.ts";
import { dearestFound, partMatcher } from "./data/search.ts";
import { sessionDetailOf } from "./data/session_detail.ts";
import type {
  FoundParts,
  PageIndex,
  PartItem,
  PartQuery,
  PartText,
  SessionDetail,
} from "./data/types.ts";

/** A source takes one call at a time, so these must not overlap. */
export interface Follower {
  /** Reads what changed, and gives a number that grows when the index does. */
  catchUp(onProgress?: (done: number, total: number) => void): Promise<number>;
  /** Notes on the page that `catchUp` failed. */
  fail(error: unknown): number;
  index(): PageIndex;
  detail(id: string): Promise<SessionDetail | undefined>;
  text(id: string, part: number): Promise<PartText | undefined>;
  search(query: PartQuery): FoundParts;
}

interface Followed {
  summary: SessionSummary;
  largestParts: Ranked[];
  /** All its `PartItem`s, for a search. */
  packedParts: string;
  /** The version at which it last changed. */
  version: number;
}

export function follow(
  source: Source,
  mode: Mode,
  reportOf: (summaries: SessionSummary[]) => UsageReport = usageReportOf,
): Follower {
  let sessions = new Map<string, Followed>();
  let listed: string[] | undefined;
  /** By running session: when it last had a turn. */
  const running = new Map<string, number>();
  let [warnings, behind] = [[] as string[], false];
  let version = 0;
  let index: PageIndex | undefined;
  /** The session that the reader has open. */
  let open: SessionAnalysis | undefined;

  function nextVersion(): number {
    index = undefined;
    return ++version;
  }

  function take(analysis: SessionAnalysis): void {
    const { summary } = analysis;
    const parts = rankedParts(analysis);
    const turnsBefore = sessions.get(summary.id)?.summary.turns.length;
    // A transcript's times can be another machine's, so a turn that was seen to come counts too.
    const lastTurn = summary.turns.length > (turnsBefore ?? Infinity)
      ? Date.now()
      : summary.turns.at(-1)?.started;
    if (isRecent(lastTurn)) running.set(summary.id, lastTurn!);
    sessions.set(summary.id, {
      summary: structuredClone(summary),
      largestParts: thinned(parts),
      packedParts: pack(parts.map(({ item }) => item)),
      version: nextVersion(),
    });
    if (open?.summary.id === summary.id) open = analysis;
  }

  /** A source gives the same list for as long as no file changes. */
  function keepOnly(ids?: string[]): void {
    if (!ids || ids === listed) return;
    sessions = new Map(ids.map((id) => [id, sessions.get(id)!]));
    listed = ids;
    nextVersion();
  }

  function warn(now: string[], failed: boolean): number {
    if (String(now) === String(warnings)) return version;
    [warnings, behind] = [now, failed];
    return nextVersion();
  }

  async function analysis(id: string): Promise<SessionAnalysis | undefined> {
    if (!sessions.has(id)) return undefined;
    return open = open?.summary.id === id ? open : await source.analysis(id);
  }

  return {
    async catchUp(onProgress) {
      for await (const one of source.changed(onProgress)) take(one);
      keepOnly(source.ids?.());
      for (const [id, lastTurn] of running) {
        if (!isRecent(lastTurn) && running.delete(id)) nextVersion();
      }
      return warn(source.warnings(), false);
    },
    fail(error) {
      // The message can name a folder.
      const why = mode.noText ? "" : `: ${messageOf(error)}`;
      return warn([`the files cannot be read now${why}`], true);
    },
    index() {
      if (index) return index;
      const report = reportOf([...sessions.values()].map((one) => one.summary));
      report.warnings.push(...warnings);
      const parts = new Map(
        sessions.entries().map(([id, one]) => [id, one.largestParts]),
      );
      index = { ...pageIndexOf(mode, report, parts), behind };
      for (const item of index.books) {
        item.version = sessions.get(item.id)!.version;
        item.running = running.has(item.id) || undefined;
      }
      maybeCollectGarbage(
        report.requests * INDEX_GARBAGE.bytesATurn,
        INDEX_GARBAGE.bytes,
      );
      return index;
    },
    async detail(id) {
      const one = await analysis(id);
      return one && sessionDetailOf(one, rankedParts(one));
    },
    async text(id, part) {
      const text = (await analysis(id))?.detail.parts[part]?.text();
      return text === undefined
        ? undefined
        : { text: shorten(text, LIVE_TEXT_CHARS), chars: text.length };
    },
    search(query) {
      const matches = partMatcher(query);
      const matched = [...sessions.values()].flatMap(({ packedParts }) =>
        unpack<PartItem[]>(packedParts).filter(matches)
      );
      return dearestFound(matched, PAGE_SCRIPT.found);
    },
  };
}

function isRecent(time = NaN): boolean {
  return Math.abs(Date.now() - time) < RUNNING_MS;
}
