/** The history that a `trim` goes by. */
import { SEPARATOR } from "@std/path";
import { EVIDENCE } from "../../limits.ts";
import { plural } from "../base/text.ts";
import { isCore } from "../claude_code/settings/switches.ts";
import { cacheFolder } from "../history/cache/folder.ts";
import { readHistory } from "../history/history.ts";
import { transcriptsFolder } from "../history/transcript_files.ts";
import { knownProjects } from "../launch/setup.ts";
import { worktreesOf } from "../launch/places.ts";
import type { UsageReport } from "../query/usage_report.ts";
import type { Scope } from "./scope.ts";

/** The history of a repository with its worktrees, or of all projects. */
export function readEvidence(
  { project }: Scope,
  since: number,
): Promise<UsageReport> {
  return readHistory({
    dir: transcriptsFolder(),
    since,
    cache: cacheFolder(),
    project,
    // A transcript does not always show that its folder is a worktree.
    worktrees: project ? worktreesOf(project) : [],
  });
}

/** The folders that the client is known to be started in, where the scope's settings apply. */
export function foldersIn(
  { project }: Scope,
  { summaries }: UsageReport,
): string[] {
  const known = knownProjects()
    .filter((folder) => !project || isBelow(folder, project));
  return [
    ...new Set([
      Deno.cwd(),
      ...known,
      ...project ? worktreesOf(project) : [],
      ...summaries.flatMap((summary) => summary.project ?? []),
    ]),
  ];
}

/** Why a history gives no candidate. */
export function whyNoneUnused(
  { project }: Scope,
  { summaries, requests, owners }: UsageReport,
): string {
  const { sessions, turns } = EVIDENCE;
  const needed = `${sessions} sessions and ${turns} turns`;
  if (summaries.length < sessions || requests < turns) {
    const has = `${plural(summaries.length, "session")} and ${
      plural(requests, "turn")
    }`;
    return `the history of ${project ?? transcriptsFolder()} has ${has}, ` +
      `and it takes ${needed} to call a thing unused. ` +
      "Look further back with --since, or name a cut with --cut";
  }
  // Every prompt has core tools, but an older transcript has only the calls to them.
  return owners.some(({ owner }) => owner.kind === "tool" && isCore(owner))
    ? `all that was offered in ${needed} was used, is needed, or is named by --keep`
    : "these transcripts are from a Claude Code that did not record all that it offered. Name a cut with --cut";
}

function isBelow(path: string, folder: string): boolean {
  return path.startsWith(folder + SEPARATOR);
}
