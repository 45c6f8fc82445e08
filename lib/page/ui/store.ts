/** Loads the page's data, from the document or from the live server. */
import { useEffect, useMemo, useState } from "preact/hooks";
import { PAGE_SCRIPT } from "../../../limits.ts";
import { costliestFound, partMatcher } from "../data/search.ts";
import type {
  EmbeddedData,
  FoundParts,
  PageIndex,
  PartItem,
  PartQuery,
  PartText,
  SessionDetail,
} from "../data/types.ts";
import { ask, hasStopped, sleep } from "./server.ts";
import { setTimeZone } from "./time.ts";

type Embedded = EmbeddedData & { index: PageIndex };

/** The server sends the index only if its version is not the one that the page has. */
type IndexAnswer = { version: number; index?: PageIndex };

const parsed: Partial<Embedded> = {};

function readEmbedded<Id extends keyof Embedded>(id: Id): Embedded[Id] {
  return parsed[id] ??= JSON.parse(document.getElementById(id)!.textContent!);
}

/** Returns the latest index. Once the command has stopped, no session in it is running. */
export function usePageIndex(): PageIndex {
  const [index, setIndex] = useState(() => readEmbedded("index"));
  const [stopped, setStopped] = useState(false);
  setTimeZone(index.timeZone);
  async function poll(): Promise<never> {
    for (let version = "";; await sleep(PAGE_SCRIPT.pollMs)) {
      const answer = await ask<IndexAnswer>("index", { version });
      version = String(answer.version);
      if (answer.index) setIndex(answer.index);
    }
  }
  useEffect(() => {
    if (!index.live) return;
    poll();
    setInterval(() => setStopped(hasStopped()), PAGE_SCRIPT.pollMs);
  }, []);
  return useMemo(() => stopped ? asStopped(index) : index, [index, stopped]);
}

function asStopped(index: PageIndex): PageIndex {
  const sessions = index.sessions.map((one) => ({ ...one, running: false }));
  return { ...index, sessions, stopped: true };
}

/** Undefined while it loads, and null if the page does not have it. */
export type Loaded<T> = T | null | undefined;

/** Loads the value for a key. While a newer `version` of it loads, the older one stays, so that nothing jumps. */
function useLoaded<T>(
  key: string | undefined,
  load: (signal: AbortSignal) => Promise<T | null>,
  version?: unknown,
): Loaded<T> {
  const [state, setState] = useState<{ key?: string; value?: T | null }>({});
  const wanted = useMemo(() => new AbortController(), [key]);
  useEffect(() => () => wanted.abort(), [wanted]);
  useEffect(() => {
    if (key === undefined) return;
    load(wanted.signal).catch(() => null).then((value) => {
      if (!wanted.signal.aborted) setState({ key, value });
    });
  }, [key, version]);
  return state.key === key ? state.value : undefined;
}

export function useSessionDetail(
  { live, sessions }: PageIndex,
  session: string | undefined,
): Loaded<SessionDetail> {
  return useLoaded<SessionDetail>(
    session,
    (signal) =>
      live
        ? ask("detail", { session: session! }, signal)
        : unpack(readEmbedded("details")[session!]),
    sessions.find(({ id }) => id === session)?.version,
  );
}

export function useText(
  { live }: PageIndex,
  { session, id, text }: PartItem,
): Loaded<PartText> {
  return useLoaded(
    `${session} ${id}`,
    async (signal) =>
      live
        ? await ask<PartText>("text", { session, part: `${id}` }, signal)
        : readEmbedded("texts")[text!] ?? null,
  );
}

export interface SearchResult extends FoundParts {
  /** What the page had no room for, so that it could not be searched. */
  leftOut?: { sessions: number; parts: number };
}

/** Searches the parts of every session, if there is a query. */
export function useSearch(
  index: PageIndex,
  query: Required<PartQuery> | undefined,
): Loaded<SearchResult> {
  return useLoaded<SearchResult>(
    query && JSON.stringify(query),
    async (signal) => {
      await sleep(PAGE_SCRIPT.typingMs);
      return index.live
        ? ask("parts", query!, signal)
        : searchEmbedded(index, query!, signal);
    },
    index,
  );
}

/** Each session's parts are kept, since unpacking them takes most of a search's time. */
const unpackedParts = new Map<
  string,
  Pick<SessionDetail, "parts" | "partsLeftOut">
>();

async function searchEmbedded(
  { sessions }: PageIndex,
  query: PartQuery,
  signal: AbortSignal,
): Promise<SearchResult> {
  const all = Object.entries(readEmbedded("details"));
  const leftOut = { sessions: sessions.length - all.length, parts: 0 };
  const matches = partMatcher(query);
  const matched: PartItem[][] = [];
  for (const [id, packed] of all) {
    signal.throwIfAborted();
    const { parts, partsLeftOut } = unpackedParts.get(id) ??
      (await unpack(packed))!;
    unpackedParts.set(id, { parts, partsLeftOut });
    leftOut.parts += partsLeftOut;
    matched.push(parts.filter(matches));
  }
  return { ...costliestFound(matched.flat(), PAGE_SCRIPT.found), leftOut };
}

async function unpack(
  packed: string | undefined,
): Promise<SessionDetail | null> {
  if (!packed) return null;
  const bytes = Uint8Array.from(atob(packed), (char) => char.charCodeAt(0));
  const json = new Blob([bytes]).stream().pipeThrough(
    new DecompressionStream("gzip"),
  );
  return await new Response(json).json();
}
