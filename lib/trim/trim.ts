/** One `trim`: from the history, through the trials, to the settings file. */
import { FEW_ROWS, TRIALS } from "../../limits.ts";
import { EXIT, Failure } from "../base/exit.ts";
import { ownerName } from "../base/owner.ts";
import { messageOf, plural } from "../base/text.ts";
import {
  type Configuration,
  whyNotWrite,
} from "../claude_code/settings/overrides.ts";
import type { TrimArgs } from "../cli/args.ts";
import { interrupted } from "../cli/signals.ts";
import { tell, warn } from "../cli/terminal.ts";
import { shortPath } from "../launch/places.ts";
import { uncalledIn } from "../launch/plugins.ts";
import type { Setup } from "../launch/setup.ts";
import type { UsageReport } from "../query/usage_report.ts";
import { need } from "../sandbox/grants.ts";
import {
  type Advised,
  advisedIn,
  toApply,
  whyNotAdvised,
  whyNotInForce,
} from "./advised.ts";
import { candidatesIn } from "./candidates.ts";
import { type Choices, choicesOf } from "./choices.ts";
import { readDependencies } from "./dependencies.ts";
import { foldersIn, readEvidence, whyNoneUnused } from "./evidence.ts";
import { keptVerdicts, namesOnOffer, refuseMistyped } from "./keeps.ts";
import { dependentOf, type Plan, planOf } from "./plan.ts";
import { projectThings } from "./project_things.ts";
import { NO_RESULT, resultOf, type TrimResult } from "./result.ts";
import type { Baseline } from "./sample.ts";
import type { Scope } from "./scope.ts";
import { search, whyUnconfirmed } from "./search.ts";
import { openTrials, type StartTrialJob } from "./trials.ts";

/** What a `trim` is given. */
export interface Task {
  args: TrimArgs;
  scope: Scope;
  setup: Setup;
  startJob: StartTrialJob;
}

/** A task, with all that is known before any trial. */
interface Prepared extends Task {
  history: UsageReport;
  choices: Choices;
  advised: Advised[];
}

export async function runTrim(task: Task): Promise<TrimResult> {
  const { args, scope } = task;
  const choices = choicesOf(args, scope.file.kept());
  // Refuse a file that cannot be written before any trial is spent on it.
  if (args.write) scope.file.read();
  const history = await readEvidence(scope, args.since);
  history.warnings.forEach(warn);
  const elsewhere = otherProjectsNote(scope, history.otherProjects);
  if (elsewhere.length && !history.summaries.length) {
    const note =
      `Nothing was changed, as no session ran with the settings of ${scope.project}.`;
    return { ...NO_RESULT, notes: [note, ...elsewhere] };
  }
  const advised = advisedIn(history.findings, args.apply);
  const hasCandidates = candidatesIn(history, choices).length > 0;

  const { result, before } = hasCandidates || advised.length
    ? await tryAndWrite({ ...task, history, choices, advised })
      .catch((error) => {
        if (error instanceof Failure && error.code === EXIT.usage) throw error;
        // Exit with 1: only a launch passes on the shell's codes for a missing command.
        throw new Failure(messageOf(error));
      })
    : { result: NO_RESULT, before: undefined };
  if (args.write) scope.file.keep(choices.keep.map(ownerName));

  const unadvised = args.apply.filter((kind) =>
    kind !== "unused" && !advised.some((one) => one.kind === kind)
  );
  return {
    ...result,
    verdicts: [
      ...result.verdicts,
      ...keptVerdicts(choices, namesOnOffer(history, before)),
    ],
    notes: [
      ...choices.unused && !hasCandidates
        ? [`Nothing to cut: ${whyNoneUnused(scope, history)}.`]
        : [],
      ...unadvised.map((kind) =>
        `Nothing to apply for ${kind}. ${
          whyNotAdvised(history.findings, kind, scope.project)
        }`
      ),
      ...elsewhere,
    ],
  };
}

/** Names the projects below this one that its settings do not reach, the busiest first. */
function otherProjectsNote({ file }: Scope, projects: string[]): string[] {
  if (!projects.length) return [];
  const names = [...Map.groupBy(projects, (project) => project)]
    .sort(([, a], [, b]) => b.length - a.length)
    .map(([project]) => shortPath(project));
  const more = names.length - FEW_ROWS;
  const list = names.slice(0, FEW_ROWS).join(", ") +
    (more > 0 ? ` and ${more} more` : "");
  return [
    `${plural(projects.length, "session")} in ${list} would not read ${
      shortPath(file.path)
    }. Run trim there, or with --scope user for all projects.`,
  ];
}

async function tryAndWrite(
  task: Prepared,
): Promise<{ result: TrimResult; before: Baseline }> {
  const { args, scope: { file, source }, setup, history } = task;
  need("run");
  const stop = new AbortController();
  interrupted(EXIT.cannotRun).then(() =>
    stop.abort(new Failure("interrupted. The settings are as they were"))
  );
  const trials = await openTrials(args, setup, stop.signal, task.startJob);
  tell(
    `Starting Claude Code up to ${TRIALS} times. Each trial starts your MCP servers\n` +
      "and start-up hooks, and calls no model.",
  );
  const before = await trials.withoutCuts("as it is now");
  const found = await search(
    before.sample,
    planFor(task, before),
    trials.withCuts,
  );
  const client = configurationOf(task, before);
  const advised = task.advised.map((one) => ({
    ...one,
    whySkipped: whyNotWrite(one.settings, source, client),
  }));
  const result = resultOf(history, before.sample, found, advised);
  if (!args.write || !Object.keys(result.settings).length) {
    return { result, before };
  }

  stop.signal.throwIfAborted();
  file.write(result.settings);
  try {
    const after = await trials.withoutCuts("with the settings as written");
    const why = whyUnconfirmed(before.sample, found, after.sample) ??
      whyNotInForce(
        toApply(advised),
        configurationOf(task, after),
        after.sample,
      );
    if (why) {
      throw new Failure(
        `the change to ${file.path} was taken back, because ${why}`,
      );
    }
    const written = { after: after.sample.tokens, written: file.path };
    return { result: { ...result, ...written }, before };
  } catch (error) {
    file.undoLatest(1);
    throw error;
  }
}

function planFor(task: Prepared, baseline: Baseline): Plan {
  const { scope, setup, history, choices } = task;
  const folders = foldersIn(scope, history);
  const plan = planOf(history, choices, {
    ...baseline,
    plugins: baseline.plugins
      .map((plugin) => ({ ...plugin, uncalled: uncalledIn(plugin) })),
    dependencies: readDependencies(folders, setup, history, baseline),
    projectThings: scope.project ? undefined : projectThings(folders),
  });
  refuseMistyped(choices, namesOnOffer(history, baseline), plan.cuts);
  for (const { owner, breaks } of plan.cuts) {
    if (!breaks) continue;
    const name = ownerName(owner);
    warn(`${dependentOf(breaks)} names ${name}, and will not work without it`);
  }
  return plan;
}

function configurationOf(
  { setup, history }: Prepared,
  { inForce, version }: Baseline,
): Configuration {
  const models = history.turns.flatMap(({ labels }) => labels.model ?? []);
  return {
    sources: inForce.sources,
    variables: { ...Deno.env.toObject(), ...inForce.env },
    command: setup.command,
    models: [...new Set([inForce.model, ...models])],
    version,
  };
}
