/** The history that a `trim` goes by. */
import { EVIDENCE } from "../../limits.ts";
import { plural } from "../base/text.ts";
import { isCore } from "../claude_code/settings/switches.ts";
import { cacheFolder } from "../history/cache/folder.ts";
import { readHistory } from "../history/history_source.ts";
import { transcriptsFolder } from "../history/transcript_files.ts";
import { knownProjects, worktreesOf } from "../launch/places.ts";
import { type UsageReport, usageReportOf } from "../query/usage_report.ts";
import { otherProjectOf, type Scope } from "./scope.ts";

export interface Evidence extends UsageReport {
  /** The project of each session that ran below this one, and would not read its settings. */
  otherProjects: string[];
}

/** The history of the sessions that would read the scope's settings file. */
export async function readEvidence(
  scope: Scope,
  since: number,
): Promise<Evidence> {
  const { project } = scope;
  const { summaries, warnings } = await readHistory({
    dir: transcriptsFolder(),
    since,
    cache: cacheFolder(),
    project,
    // A transcript does not always show that its folder is a worktree.
    worktrees: project ? worktreesOf(project) : [],
  });
  const others = summaries.map((summary) => otherProjectOf(scope, summary));
  return {
    ...usageReportOf(summaries.filter((_, at) => !others[at])),
    warnings,
    otherProjects: others.filter((folder) => folder !== undefined),
  };
}

/** The folders that the client is known to be started in, where the scope's settings apply. */
export function foldersIn(scope: Scope, { summaries }: UsageReport): string[] {
  const known = knownProjects().keys();
  const worktrees = scope.project ? worktreesOf(scope.project) : [];
  return [
    ...new Set([
      Deno.cwd(),
      ...[...known, ...worktrees]
        .filter((project) => !otherProjectOf(scope, { project })),
      ...summaries.flatMap((summary) => summary.project ?? []),
    ]),
  ];
}

/** Why a history gives no candidate. */
export function whyNoneUnused(
  { project }: Scope,
  { summaries, turns, owners }: UsageReport,
): string {
  const needed = `${EVIDENCE.sessions} sessions and ${EVIDENCE.turns} turns`;
  if (summaries.length < EVIDENCE.sessions || turns.length < EVIDENCE.turns) {
    const sessions = plural(summaries.length, "session");
    const has = `${sessions} and ${plural(turns.length, "turn")}`;
    return `the history of ${project ?? transcriptsFolder()} has ${has}, ` +
      `and it takes ${needed} to call a thing unused. ` +
      "Look further back with --since, or name a cut with --cut";
  }
  // Every prompt has core tools, but an older transcript has only the calls to them.
  return owners.some(({ owner }) => owner.kind === "tool" && isCore(owner))
    ? `all that was offered in ${needed} was used, is needed, or is named by --keep`
    : "these transcripts are from a Claude Code that did not record all that it offered. Name a cut with --cut";
}
