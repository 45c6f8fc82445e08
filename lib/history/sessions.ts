/** Groups transcripts into sessions, and picks those that a question is about. */
import { COPIED_TOGETHER_MS } from "../../limits.ts";
import { maskSecrets } from "../base/secrets.ts";
import { elapsed } from "../base/time.ts";
import {
  inRepository,
  isInside,
  type Worktree,
  worktreeFinder,
} from "../claude_code/transcript/worktrees.ts";
import { fingerprint } from "../prompt/fingerprint.ts";
import type { ReplyFilter } from "./selection.ts";
import type { Transcript } from "./transcript_outline.ts";

export interface Session {
  id: string;
  /** Its main transcript first. Of copies in several folders, the largest first. */
  files: Transcript[];
  /** Its first working folder. */
  project?: string;
  /** That folder, less any worktree. */
  repository?: string;
  worktree?: Worktree;
  /** Unset if no reply was found. */
  firstReply?: number;
  lastReply?: number;
  /** Changes whenever anything that is read of it does. */
  stamp: string;
}

/** Which replies of which sessions are wanted. */
export interface SessionFilter extends ReplyFilter {
  /** An absolute path: only the sessions in it, below it, or in its worktrees. */
  project?: string;
  /** More folders of that project, as git lists them. */
  worktrees?: string[];
  /** An id, or its start. */
  session?: string;
}

const KINDS = ["main", "subagent", "audit"];

/** Groups transcripts into sessions, earliest first. */
export function sessionsOf(transcripts: Transcript[]): Session[] {
  const findWorktree = worktreeFinder(transcripts.map(({ place }) => place));
  const sorted = transcripts.toSorted((a, b) =>
    KINDS.indexOf(a.kind) - KINDS.indexOf(b.kind) ||
    elapsed(b.started, a.started) ||
    b.size - a.size || (a.path < b.path ? -1 : 1)
  );
  return [...Map.groupBy(sorted, sessionFinder(sorted))].map(
    ([id, files]): Session => {
      const place = files.find(({ place }) => place.cwd)?.place;
      const worktree = place && findWorktree(place);
      const times = files.flatMap((file) => [file.firstReply, file.lastReply])
        .filter((time) => time !== undefined)
        .sort((a, b) => a - b);
      return {
        id,
        files,
        project: place?.cwd,
        repository: place && inRepository(place.cwd!, worktree),
        worktree,
        firstReply: times[0],
        lastReply: times.at(-1),
        stamp: String(
          fingerprint([
            id,
            worktree,
            files.map(({ path, stamp }) => [path, stamp]),
          ]),
        ),
      };
    },
  ).sort((a, b) => earliestFirst(a.files[0], b.files[0]));
}

/**
 * Returns a function that gives the id of a file's session. That is usually the
 * file's name. But people also save different sessions under one name, such as
 * `transcript.jsonl`, and those go by the id in their lines.
 */
function sessionFinder(files: Transcript[]): (file: Transcript) => string {
  const mains = files.filter(({ kind }) => kind === "main");
  const originOf = ({ writtenIn, session, started }: Transcript) =>
    writtenIn || `${session}-${started}`;
  const originsByName = new Map<string, Set<string>>();
  for (const file of mains.filter(({ firstReply }) => firstReply)) {
    originsByName.getOrInsert(file.session, new Set()).add(originOf(file));
  }
  const idOfMain = (file: Transcript) =>
    (originsByName.get(file.session)?.size ?? 0) > 1
      ? originOf(file)
      : file.session;
  const ids = new Set(mains.map(idOfMain));
  const byOrigin = new Map(
    mains.map((file) => [originOf(file), idOfMain(file)]),
  );
  return (file) => {
    if (file.kind === "main") return idOfMain(file);
    const named = [file.session, file.writtenIn].find((id) => ids.has(id));
    return named ?? byOrigin.get(file.writtenIn) ?? file.session;
  };
}

/** Whether a session may have a reply that the filter wants. */
export function isWanted(session: Session, filter: SessionFilter): boolean {
  const { id, files, project, repository, firstReply = 0 } = session;
  const isIn = (folder: string) =>
    [project, repository].some((path) =>
      path && isInside(path, maskSecrets(folder))
    );
  // A date from before its own first line was set by some archiver.
  const isOver = ({ modified, started = Infinity }: Transcript) =>
    modified < filter.since && modified >= started;
  return id.startsWith(filter.session ?? "") &&
    (!filter.project ||
      [filter.project, ...filter.worktrees ?? []].some(isIn)) &&
    !files.every(isOver) && firstReply < filter.until;
}

/** The wanted sessions, and the earlier ones that a lone fork may have copied. */
export function sessionsToRead(
  sessions: Session[],
  filter: SessionFilter,
): Session[] {
  const wanted = new Set(
    sessions.filter((session) => isWanted(session, filter)),
  );
  if (!filter.session) return [...wanted];
  const last = sessions.findLastIndex((session) => wanted.has(session));
  const firstReply = Math.min(
    ...wanted.values().map((fork) => fork.firstReply ?? Infinity),
  );
  return sessions.slice(0, last + 1).filter((session) =>
    wanted.has(session) || (session.lastReply ?? 0) >= firstReply
  );
}

/** The session with the newest reply. Of a fork and its original, the one in which that counts. */
export function latestSession(
  sessions: Session[],
  filter: SessionFilter,
): Session | undefined {
  return sessions.filter((session) =>
    session.lastReply && isWanted(session, filter)
  )
    .sort((a, b) => b.lastReply! - a.lastReply!)[0];
}

/** Sorts a session before the forks that copy its lines, and with them their times. */
function earliestFirst(a: Transcript, b: Transcript): number {
  const isCopy = ({ writtenIn, session }: Transcript) =>
    Number(Boolean(writtenIn) && writtenIn !== session);
  const started = (file: Transcript) => file.started ?? Number.MAX_VALUE;
  const born = Math.abs(a.born - b.born) > COPIED_TOGETHER_MS
    ? a.born - b.born
    : 0;
  return started(a) - started(b) || isCopy(a) - isCopy(b) || born ||
    a.size - b.size;
}
