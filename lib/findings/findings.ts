/** The things to do, each with what it saves or what it cost. A new kind is one file, and one row of `RULES`. */
import { largestFirst } from "../base/numbers.ts";
import type { Owner } from "../base/owner.ts";
import { dayOf } from "../base/time.ts";
import type { Settings } from "../claude_code/settings/switches.ts";
import { isInside } from "../claude_code/transcript/worktrees.ts";
import { versionNeeded } from "../claude_code/versions.ts";
import type { SessionFacts } from "../ledger/facts.ts";
import type { NamedPart, Saving, SessionSummary } from "../ledger/summary.ts";
import type { Amount } from "../pricing/amount.ts";
import { cacheMiss } from "./cache_miss.ts";
import { cacheTtl } from "./cache_ttl.ts";
import { compaction } from "./compaction.ts";
import { effort } from "./effort.ts";
import { fixedText } from "./fixed_text.ts";
import { largeResults } from "./large_results.ts";
import { noCache } from "./no_cache.ts";
import { repeat } from "./repeat.ts";
import type { Draft, Offered, PastSessions, Total, TurnLink } from "./rule.ts";
import { merged, subjectOf } from "./savings.ts";
import { subagentModel } from "./subagent_model.ts";
import { unused } from "./unused.ts";
import { figureInWords, inMidSentence, outcomeInWords } from "./words.ts";

const RULES = {
  no_cache: noCache,
  unused,
  repeat,
  fixed_text: fixedText,
  large_results: largeResults,
  cache_ttl: cacheTtl,
  compaction,
  subagent_model: subagentModel,
  cache_miss: cacheMiss,
  effort,
};

export type FindingKind = keyof typeof RULES;

const KINDS = Object.keys(RULES) as FindingKind[];

export interface Finding extends Pick<Draft, "saving" | "topic" | "change"> {
  kind: FindingKind;
  owner?: Owner;
  /** What `saving` says it is. Findings overlap, so these are never summed. */
  amount: Amount;
  /** What to type or change and where, in one sentence. Null if there is nothing to do. */
  action: string | null;
  /** The start of the action, without how to do it. */
  title?: string;
  /** The evidence, with the largest examples, and what is given up or why there is no action. */
  advice: string;
  /** Two sentences of `advice`, for where there is little room. */
  evidence: string;
  givesUp: string | null;
  /** What to add to Claude Code's settings. Null if there is no action, or the client is too old. */
  settings: Settings | null;
  /** Whose settings file that is: the `--scope` for `trim`. */
  scope: AdviceScope;
  /** For the scope `local`: the project's folder, where that is known. */
  folder?: string;
  /** Whether `trimCommand` makes the change. */
  canApply: boolean;
  /** The version that the action says to update to. */
  needsClient?: string;
  /** The parts that `advice` names, largest first. */
  largest: NamedPart[];
  /** For `cache_miss`: its dearest turns. */
  turns: TurnLink[];
}

/** Sessions of one project say nothing of what the user's others need. */
export type AdviceScope = "local" | "user";

type Place = Pick<Finding, "scope" | "folder">;

/** For a ledger: all that findings need of a session's turns and parts. */
export function savingsIn(facts: SessionFacts): Saving[] {
  return KINDS.flatMap((kind) => {
    const all = RULES[kind].savingsIn?.(facts) ?? [];
    return [...Map.groupBy(all, subjectOf).values()]
      .map((some) => ({ ...merged(some), kind }));
  });
}

/** Largest first. None of `sessions` is a dry run. */
export function findingsOf(
  sessions: SessionSummary[],
  offered: Offered[],
): Finding[] {
  const history = pastSessionsOf(sessions, offered);
  const client = lastClient(sessions);
  const place = placeOf(sessions);
  const findings = KINDS.flatMap((kind) =>
    RULES[kind].drafts(totalsOf(kind, history.sessions), history)
      .filter(({ amount }) => amount.tokens >= 1)
      .map((draft) => findingOf(kind, draft, place, client))
  );
  const priced = !findings.some(({ amount }) => amount.unpriced);
  return largestFirst(
    findings,
    ({ amount }) => priced ? amount.cost : amount.weight,
  );
}

/** The command that makes the changes of those findings that `trim` can apply. */
export function trimCommand(
  findings: Pick<Finding, "kind" | "scope" | "canApply">[],
): string | null {
  const some = findings.filter(({ canApply }) => canApply);
  const kinds = [...new Set(some.map(({ kind }) => kind))];
  if (!kinds.length) return null;
  return [
    "claudetto-capture trim",
    ...kinds.join() === "unused" ? [] : kinds.map((kind) => `--apply ${kind}`),
    ...some[0].scope === "user" ? ["--scope user"] : [],
    "--write",
  ].join(" ");
}

/** Where `trimCommand` must be run, such as `in /work/shop`. Undefined if anywhere. */
export function whereToRun({ scope, folder }: Place): string | undefined {
  return scope === "local" ? `in ${folder ?? "the project"}` : undefined;
}

/** The words that tell the user to run `trimCommand`, and where. */
export function runTrim(
  findings: (Place & Pick<Finding, "kind" | "canApply">)[],
): string {
  return [whereToRun(findings[0]), `run \`${trimCommand(findings)}\``].filter(
    Boolean,
  ).join(", ");
}

function settingsFile({ scope, folder }: Place): string {
  if (scope === "user") return "~/.claude/settings.json";
  const file = ".claude/settings.local.json";
  return folder ? `${file} in ${folder}` : `the project's ${file}`;
}

function findingOf(
  kind: FindingKind,
  draft: Draft,
  place: Place,
  client?: string,
): Finding {
  const { owner, amount, saving, evidence, note, change } = draft;
  const remedy = change?.isEverywhere ? undefined : draft.remedy;
  const needsClient = versionNeeded(remedy?.settings ?? {}, client);
  // Only `trim` sees the hooks and settings that need a thing with no call to it.
  const how = kind === "unused" && remedy?.canApply
    ? `: ${runTrim([{ kind, ...place, canApply: true }])}`
    : remedy?.settings
    ? `: add ${JSON.stringify(remedy.settings)} to ${settingsFile(place)}`
    : "";
  const advice = [
    evidence,
    remedy && `${figureInWords(draft)}.`,
    note,
    remedy && `Downside: ${remedy.givesUp}`,
    needsClient && `These sessions last ran on Claude Code ${client}.`,
    change?.isEverywhere &&
    `This has stopped since ${dayOf(change.since) ?? "then"}.`,
    change?.outcome && outcomeInWords(change.outcome, change),
  ];
  return {
    kind,
    owner,
    amount,
    saving,
    action: remedy ? afterUpdate(needsClient, `${remedy.step}${how}.`) : null,
    title: remedy?.step.split(": ")[0],
    advice: advice.filter(Boolean).join(" "),
    evidence,
    givesUp: remedy?.givesUp ?? null,
    settings: needsClient ? null : remedy?.settings ?? null,
    ...place,
    canApply: Boolean(remedy?.canApply) && (kind === "unused" || !needsClient),
    change,
    needsClient,
    topic: draft.topic,
    largest: draft.largest ?? [],
    turns: draft.turns ?? [],
  };
}

/** Puts an update of the client before an action, if that needs a newer version. */
export function afterUpdate(
  version: string | undefined,
  action: string,
): string {
  return version
    ? `Update Claude Code to ${version} or later (\`claude update\`), then ${
      inMidSentence(action)
    }`
    : action;
}

function totalsOf(kind: FindingKind, sessions: SessionSummary[]): Total[] {
  const subjects = new Map<string, Total["bySession"]>();
  for (const session of sessions) {
    for (const saving of session.savings) {
      if (saving.kind !== kind) continue;
      subjects.getOrInsert(subjectOf(saving), new Map()).set(session, saving);
    }
  }
  return [...subjects.values()].map((bySession) => ({
    ...merged([...bySession.values()]),
    bySession,
  }));
}

function pastSessionsOf(
  all: SessionSummary[],
  offered: Offered[],
): PastSessions {
  const sessions = all.toSorted((a, b) => (a.started || 0) - (b.started || 0));
  const projects = Map.groupBy(
    sessions,
    (session) => `${Boolean(session.headless)} ${projectOf(session)}`,
  );
  return {
    sessions,
    projects: [...projects.values()],
    offered,
  };
}

/** A git repository's settings also hold in its subfolders, which are projects of their own here. */
function placeOf(sessions: SessionSummary[]): Place {
  const byProject = Map.groupBy(
    sessions,
    (session) => projectOf(session) ?? "",
  );
  const [top, ...others] = [...byProject.keys()].sort((a, b) =>
    a.length - b.length
  );
  const isInGit = () =>
    byProject.get(top)!.some(({ turns }) =>
      (turns[0]?.labels?.branch ?? "HEAD") !== "HEAD"
    );
  return !others.length ||
      isInGit() && others.every((path) => isInside(path, top))
    ? { scope: "local", folder: top || undefined }
    : { scope: "user" };
}

function projectOf({ repository, project }: SessionSummary) {
  return repository ?? project;
}

/** The version that had the latest reply. A session that began long ago can be the last to run. */
function lastClient(sessions: SessionSummary[]): string | undefined {
  return largestFirst(
    sessions.filter(({ client }) => client).reverse(),
    ({ turns }) => turns.at(-1)?.replied || 0,
  )[0]?.client;
}
