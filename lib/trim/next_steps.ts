/** The command lines that `trim` points to when it is done. */
import { BUDGET_ROOM } from "../../limits.ts";
import { maskSecrets } from "../base/secrets.ts";
import { dayOf } from "../base/time.ts";
import { looksSecret } from "../claude_code/settings/flag_settings.ts";
import type { TrimArgs } from "../cli/args.ts";
import { shellWord } from "../cli/shell.ts";
import { secretsIn, type Setup } from "../launch/setup.ts";
import type { TrimResult } from "./result.ts";
import type { Scope } from "./scope.ts";

export interface NextSteps {
  /** The settings file. */
  path: string;
  write: string;
  undo: string;
  /** Shows what the change has saved. Its period starts with the sessions that the change rests on. */
  compare: string;
  /** Checks that the prompt stays as small. */
  budget: string;
}

export function nextSteps(
  args: TrimArgs,
  { project, file }: Scope,
  setup: Setup,
  { after }: TrimResult,
): NextSteps {
  const secrets = secretsIn(setup);
  const show = (word: string) => quotedOrHidden(word, secrets);
  const line = (...words: string[]) =>
    ["claudetto-capture", ...words.map(show)].join(" ");
  const budget = Math.ceil((after ?? 0) * (1 + BUDGET_ROOM) / 100) * 100;
  return {
    path: file.path,
    write: line("trim", "--write", ...Deno.args.slice(1)),
    undo: line("trim", "--undo", ...project ? [] : ["--scope", "user"]),
    compare: line(
      "history",
      "--since",
      dayOf(args.since)!,
      ...project ? ["--project", project] : [],
    ),
    budget: line("--dry-run", "--budget", `${budget}`, ...dryRunWords(args)),
  };
}

/** Returns the arguments that make a dry run start the client as the trials did. */
function dryRunWords({ upstream, command }: TrimArgs): string[] {
  const prints = command.includes("-p") || command.includes("--print");
  return [
    ...upstream === undefined ? [] : ["--upstream", upstream],
    "--",
    ...command,
    ...prints ? [] : ["-p", "hi"],
  ];
}

/** Quotes a word for a shell, or hides it if it may hold a credential. */
function quotedOrHidden(word: string, secrets: string[]): string {
  const isSecret = looksSecret(word) || maskSecrets(word) !== word ||
    /^(--upstream=)?https?:.*\?/.test(word) ||
    secrets.some((secret) => word.includes(secret));
  return isSecret
    ? `${/^--[\w-]+=/.exec(word) ?? ""}<as before>`
    : shellWord(word);
}
