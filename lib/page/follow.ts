/** Answers what a live page asks, from a source whose files change. */
import {
  INDEX_GARBAGE,
  LIVE_TEXT_CHARS,
  PAGE_SCRIPT,
  RUNNING_MS,
} from "../../limits.ts";
import { messageOf, shorten } from "../base/text.ts";
import type { SessionAnalysis, SessionSummary } from "../ledger/summary.ts";
import { answeredReportOf, type Loaded } from "../query/answers.ts";
import type { Source } from "../query/source.ts";
import { maybeCollectGarbage } from "../base/garbage.ts";
import { pack, unpack } from "./data/pack.ts";
import { type Mode, pageIndexOf } from "./data/page_index.ts";
import { keepLargest, type RankedPart, rankedParts } from "./data/parts.ts";
import { costliestFound, partMatcher } from "./data/search.ts";
import { sessionDetailOf } from "./data/session_detail.ts";
import type {
  FoundParts,
  PageIndex,
  PartItem,
  PartQuery,
  PartText,
  SessionDetail,
} from "./data/types.ts";

/** A source takes one call at a time, so calls to these must not overlap. */
export interface Follower {
  /** Reads what changed. A failure becomes a warning on the page. */
  catchUp(): Promise<void>;
  /** Returns a number that grows whenever the index changes. */
  version(): number;
  /** Lists the parts of one more session, which the cache does not hold. Returns false once all are listed. */
  listMoreParts(): Promise<boolean>;
  index(): PageIndex;
  detail(id: string): Promise<SessionDetail | undefined>;
  text(id: string, part: number): Promise<PartText | undefined>;
  /** Searches the sessions whose parts are listed. */
  search(query: PartQuery): FoundParts;
}

interface Followed {
  summary: SessionSummary;
  /** The version at which it last changed. */
  version: number;
  parts?: {
    largest: RankedPart[];
    /** All its `PartItem`s, packed, for a search. */
    packed: string;
  };
}

export async function follow(source: Source, mode: Mode): Promise<Follower> {
  let loaded: Loaded;
  let sessions = new Map<string, Followed>();
  /** The ids of the sessions whose parts are still to be listed. */
  const unlisted = new Set<string>();
  /** For each running session, when it last had a turn. */
  const running = new Map<string, number>();
  /** Why the files cannot be read now, if so. */
  let failure: string | undefined;
  let version = 0;
  let index: PageIndex | undefined;
  /** The session that the reader has open. */
  let open: SessionAnalysis | undefined;

  function nextVersion(): void {
    index = undefined;
    version++;
  }

  function setLoaded(next: Loaded): void {
    nextVersion();
    loaded = next;
    sessions = new Map(next.summaries.map((one) => [one.id, track(one)]));
  }

  function track(summary: SessionSummary): Followed {
    const known = sessions.get(summary.id);
    if (known?.summary === summary) return known;
    // A transcript's times can be another machine's, so a turn that has just arrived counts as recent too.
    const lastTurn = known && summary.turns.length > known.summary.turns.length
      ? Date.now()
      : summary.turns.at(-1)?.started;
    if (lastTurn && isRecent(lastTurn)) running.set(summary.id, lastTurn);
    if (open?.summary.id === summary.id) open = undefined;
    unlisted.add(summary.id);
    return { summary, version, parts: known?.parts };
  }

  async function analysisOf(id: string): Promise<SessionAnalysis | undefined> {
    if (!sessions.has(id)) return undefined;
    return open = open?.summary.id === id ? open : await source.analysis(id);
  }

  setLoaded(await source.load());
  return {
    async catchUp() {
      const earlierFailure = failure;
      try {
        const next = await source.load();
        if (next !== loaded) setLoaded(next);
        failure = undefined;
      } catch (error) {
        // The message can name a folder.
        const why = mode.noText ? "" : `: ${messageOf(error)}`;
        failure = `the files cannot be read now${why}`;
      }
      if (failure !== earlierFailure) nextVersion();
      for (const [id, lastTurn] of running) {
        if (!isRecent(lastTurn) && running.delete(id)) nextVersion();
      }
    },
    version: () => version,
    async listMoreParts() {
      const [id] = unlisted;
      if (!unlisted.delete(id)) return false;
      const found = sessions.has(id) && await source.analysis(id);
      if (found) {
        const parts = rankedParts(found);
        const packed = pack(parts.map(({ item }) => item));
        sessions.get(id)!.parts = { largest: keepLargest(parts), packed };
      }
      // The index of a single session has no parts.
      if (!unlisted.size && sessions.size > 1) nextVersion();
      return true;
    },
    index() {
      if (index) return index;
      const report = answeredReportOf(loaded);
      if (failure) report.warnings.push(failure);
      const parts = new Map(
        sessions.entries().map(([id, one]) => [id, one.parts?.largest ?? []]),
      );
      index = { ...pageIndexOf(mode, report, parts), behind: Boolean(failure) };
      for (const item of index.sessions) {
        item.version = sessions.get(item.id)!.version;
        item.running = running.has(item.id) || undefined;
      }
      maybeCollectGarbage(
        report.turns.length * INDEX_GARBAGE.bytesATurn,
        INDEX_GARBAGE.bytes,
      );
      return index;
    },
    async detail(id) {
      const one = await analysisOf(id);
      return one && sessionDetailOf(one, rankedParts(one), true);
    },
    async text(id, part) {
      const text = (await analysisOf(id))?.detail.parts[part]?.text();
      return text === undefined
        ? undefined
        : { text: shorten(text, LIVE_TEXT_CHARS), chars: text.length };
    },
    search(query) {
      const matches = partMatcher(query);
      const matched = [...sessions.values()].flatMap(({ parts }) =>
        parts ? unpack<PartItem[]>(parts.packed).filter(matches) : []
      );
      return costliestFound(matched, PAGE_SCRIPT.found);
    },
  };
}

function isRecent(time: number): boolean {
  return Math.abs(Date.now() - time) < RUNNING_MS;
}
