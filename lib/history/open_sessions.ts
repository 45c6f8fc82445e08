/** Keeps the latest sessions of a live page open, so that reading one again takes only its new lines. */
import { FOLLOWED_SESSIONS } from "../../limits.ts";
import {
  type DetailedResult,
  readerFor,
  readWith,
  type Task,
} from "./read_task.ts";
import type { SessionReader } from "./session_reader.ts";
import { partIdKeeper } from "./stable_part_ids.ts";

interface OpenSession {
  reader: SessionReader;
  /** Where the session ran. A reader cannot go on once that is seen differently. */
  place: string;
  stamp: string;
  result: DetailedResult;
}

/** Returns a function that reads a session with its parts. Each part keeps its id from call to call. */
export function followingReader(): (task: Task) => Promise<DetailedResult> {
  /** The session that was read last comes last. */
  const open = new Map<string, OpenSession>();
  const withStableIds = partIdKeeper();

  return async (task) => {
    const { id, files, stamp, project, worktree } = task.session;
    const known = open.get(id);
    if (known?.stamp === stamp && known.result.key === task.expectedKey) {
      return known.result;
    }
    const place = JSON.stringify([files[0].path, project, worktree]);
    const reader = known?.place === place && known.reader.canGoOn(files)
      ? known.reader
      : await readerFor(task);
    const read = readWith(reader, task);
    const result = { ...read, ...withStableIds(read) };
    open.delete(id);
    open.set(id, { reader, place, stamp, result });
    if (open.size > FOLLOWED_SESSIONS) open.delete(open.keys().next().value!);
    return result;
  };
}
