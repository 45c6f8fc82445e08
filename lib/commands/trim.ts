import { EXIT } from "../base/exit.ts";
import { toJsonLines } from "../base/json_lines.ts";
import { maskSecrets } from "../base/secrets.ts";
import type { TrimArgs } from "../cli/args.ts";
import { print, tell } from "../cli/terminal.ts";
import { readSetup } from "../launch/setup.ts";
import { keepOnly, need } from "../sandbox/grants.ts";
import { trimLines } from "../trim/lines.ts";
import { lockSettings } from "../trim/lock.ts";
import { nextSteps } from "../trim/next_steps.ts";
import { type Scope, scopeOf } from "../trim/scope.ts";
import { trimTable } from "../trim/table.ts";
import { runTrim } from "../trim/trim.ts";
import { undo } from "../trim/undo.ts";
import { startJob } from "./start_job.ts";

/** Measures what the advised changes to the settings save, and writes or undoes them. */
export async function trim(args: TrimArgs): Promise<number> {
  need("read");
  need("env");
  const changesSettings = args.write || args.undo;
  if (changesSettings) need("write");
  using _lock = changesSettings ? await lockSettings() : undefined;
  await (args.undo ? takeBack : change)(args, scopeOf(args.scope));
  return EXIT.done;
}

async function change(args: TrimArgs, scope: Scope): Promise<void> {
  const setup = readSetup(args.command);
  const result = await runTrim({
    args,
    scope,
    setup,
    startJob: (options, grants) => startJob("trial", options, grants),
  });
  const next = nextSteps(args, scope, setup, result);
  if (!args.json) return print(maskSecrets(trimTable(result, next)));
  result.notes.forEach(tell);
  await printLines(trimLines(result, next));
}

async function takeBack({ json }: TrimArgs, scope: Scope): Promise<void> {
  keepOnly("read", "write", "env");
  const { written, lines } = undo(scope);
  if (!json) return print(maskSecrets(`${lines.join("\n")}\n`));
  lines.forEach(tell);
  await printLines([{ type: "undo", written }]);
}

async function printLines(lines: object[]): Promise<void> {
  const mask = (_key: string, value: unknown) =>
    typeof value === "string" ? maskSecrets(value) : value;
  print(await toJsonLines(JSON.parse(JSON.stringify(lines, mask))));
}
