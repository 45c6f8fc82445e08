/** Putting a command behind the proxy, so that a dry run can call no model. */
import { MCP_WAIT_MS } from "../../limits.ts";
import { Failure } from "../base/exit.ts";
import { messageOf } from "../base/text.ts";
import {
  BARE_ARGS,
  CONTROL_ARGS,
  MCP_WAIT,
  settingsInForce,
} from "../claude_code/control.ts";
import {
  type FlagSettings,
  merged,
} from "../claude_code/settings/flag_settings.ts";
import { BASE_URL, routeOf } from "../claude_code/settings/routing.ts";
import type { CaptureArgs } from "../cli/args.ts";
import { warn } from "../cli/terminal.ts";
import { isGranted, variable } from "../sandbox/grants.ts";
import { startDialogue } from "./dialogue.ts";
import { stateLock } from "./places.ts";
import { ownSettings, readSetup, secretsIn, type Setup } from "./setup.ts";

export interface StartPlan {
  /** How to start the command, once the proxy has its address. */
  behind(
    url: string,
  ): Promise<{ command: string[]; env: Record<string, string> }>;
  /** What to add to "no request came", if the command itself does not fail. */
  doubt: string;
}

const UNCHECKED =
  `a ${BASE_URL} or another provider in Claude Code's settings would send it past the proxy`;

/** Where requests would go past the proxy, a dry run fails and another run warns. */
export function planStart(args: CaptureArgs): StartPlan {
  const { dryRun, port } = args;
  const setup = readSetup(args.command);
  const { clientAt, complete } = setup;
  const variables = clientVariables();
  if (dryRun && !isSet(MCP_WAIT)) variables[MCP_WAIT] = `${MCP_WAIT_MS}`;
  if (dryRun && !complete) {
    warn(
      `without --allow-read and --allow-env the command's setup is not checked: ${UNCHECKED}, to a model`,
    );
  }
  const bypassed = (why: string) => {
    if (dryRun) throw new Failure(`a model would be called: ${why}`);
    warn(`no request will be captured: ${why}`);
  };

  const route = routeOf(setup.variables, {
    port,
    hasUpstream: args.upstream !== undefined,
    takesSettings: clientAt !== undefined,
  });
  if (route.by === "nothing") bypassed(route.why);
  let own: FlagSettings | undefined;
  try {
    if (route.by === "our flag") own = ownSettings(setup);
  } catch (error) {
    bypassed(messageOf(error));
  }

  return {
    doubt: complete ? "" : `: ${UNCHECKED}`,
    async behind(url) {
      const env = { ...variables, ...own?.env, [BASE_URL]: url };
      const flag = own
        ? JSON.stringify(merged(own.settings, { env: { [BASE_URL]: url } }))
        : setup.flag;
      // One invalid value in the user's `--settings` would void the route with it.
      const restsOnUser = (own || route.by === "their flag") && setup.flag;
      if (dryRun && restsOnUser && clientAt !== undefined) {
        await checkTaken(setup, flag!, env);
      }
      const command = own
        ? setup.command.toSpliced(clientAt! + 1, 0, "--settings", flag!)
        : args.command;
      return { command, env };
    },
  };
}

/** Returns the variables that a client needs behind any proxy of ours, apart from the proxy's address. */
export function clientVariables(): Record<string, string> {
  const env: Record<string, string> = {
    ENABLE_TOOL_SEARCH: variable("ENABLE_TOOL_SEARCH") ?? "true",
  };
  // A company proxy is for our calls; it could not reach us on this machine.
  const proxies = ["HTTPS_PROXY", "https_proxy", "HTTP_PROXY", "http_proxy"];
  if (proxies.some(isSet)) {
    const before = ["no_proxy", "NO_PROXY"].filter(isSet).map(variable)[0];
    env.NO_PROXY = env.no_proxy = before === "*"
      ? before
      : [before, "127.0.0.1"].filter(Boolean).join(",");
  }
  return env;
}

/** The failure for a client that ignores its `--settings`, which hold the route to us. */
export function flagRefused(refused: string[]): Failure {
  return new Failure(
    "Claude Code ignores its --settings, so a model could be called. " +
      (refused.length
        ? `Correct its invalid value at ${refused.join(", ")}`
        : "Check that the command passes its arguments on, and that the client is up to date"),
  );
}

/** Asks the client, with no prompt, whether it takes these settings. */
async function checkTaken(
  setup: Setup,
  flag: string,
  env: Record<string, string>,
): Promise<void> {
  await using client = startDialogue([
    ...setup.command.slice(0, setup.clientAt! + 1),
    ...CONTROL_ARGS,
    ...BARE_ARGS,
    "--settings",
    flag,
  ], {
    env,
    secrets: secretsIn(setup),
    lock: setup.complete ? stateLock() : undefined,
  });
  const { tookFlag, refused } = settingsInForce(
    await client.ask("get_settings"),
  );
  if (!tookFlag) throw flagRefused(refused);
}

/** A variable that we have no grant to read counts as not set. */
function isSet(name: string): boolean {
  return isGranted("env", name) && variable(name) !== undefined;
}
