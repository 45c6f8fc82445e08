import { Failure } from "../base/exit.ts";
import type { HistoryArgs } from "../cli/args.ts";
import { type CacheFolder, cacheFolder } from "../history/cache/folder.ts";
import { subagentsOf, transcriptsFolder } from "../history/transcript_files.ts";
import { isGranted, need } from "../sandbox/grants.ts";
import { resolve } from "../system/paths.ts";
import { view } from "./view.ts";

/** Reports on past sessions, from Claude Code's own transcripts. */
export async function history(args: HistoryArgs): Promise<number> {
  const places = args.dirs.length
    ? args.dirs.map((dir) => resolve(dir))
    : [transcriptsFolder()];
  const cache = args.cache ? cacheFolder() : undefined;
  // A live page waits for a first session, unless a folder was misspelt beside others.
  if (args.live === undefined || places.length > 1) {
    await refuseMissing(places.filter(isMissing), cache);
  }
  const { by, csv, project, ...asked } = args.question;
  const question = { ...asked, project: project && projectPath(project) };
  const subagents = places.map(subagentsOf).filter((path) =>
    isGranted("read", path)
  );
  return view(
    args,
    { of: "history", places, question, cache },
    { by, together: true, ...csv && { as: "csv" } },
    [...places, ...subagents],
  );
}

/** The client notes its folder with links resolved. One that is gone, or another system's, is taken as it is. */
function projectPath(path: string): string {
  try {
    return Deno.realPathSync(path);
  } catch {
    return /^[a-z]:[\\/]/i.test(path) ? path : resolve(path);
  }
}

function isMissing(path: string): boolean {
  need("read", path);
  try {
    Deno.statSync(path);
    return false;
  } catch (error) {
    // Any other fault is met again when it is read, and reported then.
    return error instanceof Deno.errors.NotFound;
  }
}

/** Whoever deleted these places wants their prompts gone, so they are erased from the cache first. */
async function refuseMissing(
  missing: string[],
  folder?: CacheFolder,
): Promise<void> {
  if (!missing.length) return;
  const { openDatabase } = await import("../history/cache/database.ts");
  const database = folder && openDatabase(folder);
  database?.keepOnly(missing, []);
  database?.close();
  throw new Failure(
    `no transcript in ${
      missing[0]
    }, which does not exist. Name Claude Code's projects folder`,
  );
}
