/** Trials: starting the real client against our proxy, just long enough to see its prompt. */
import { delay } from "@std/async/delay";
import { POLL_MS, SERVER_WAIT_MS } from "../../limits.ts";
import { type Cut, settingsOf } from "./plan.ts";
import type { Baseline, Sample } from "./sample.ts";
import { Failure } from "../base/exit.ts";
import { asJson } from "../base/json.ts";
import { plural } from "../base/text.ts";
import { dropsArguments, settingsIn } from "../claude_code/command.ts";
import {
  CONTROL_ARGS,
  INTERACTIVE,
  type Inventory,
  inventoryIn,
  PROMPT,
  type Server,
  serversIn,
  type SettingsInForce,
  settingsInForce,
} from "../claude_code/control.ts";
import { isRefused, merged } from "../claude_code/settings/flag_settings.ts";
import {
  BASE_URL,
  BYPASSES,
  routeOf,
} from "../claude_code/settings/routing.ts";
import { asIfInFile } from "../claude_code/settings/switches.ts";
import type { TrimArgs } from "../cli/args.ts";
import { chooseUpstream } from "../cli/places.ts";
import { progress, tell, warn } from "../cli/terminal.ts";
import { type Dialogue, startDialogue } from "../launch/dialogue.ts";
import { stateLock } from "../launch/places.ts";
import { ownSettings, secretsIn, type Setup } from "../launch/setup.ts";
import { clientVariables, flagRefused } from "../launch/start.ts";
import { type Grants, keepOnly, variable } from "../sandbox/grants.ts";
import type { Job } from "../sandbox/sandbox.ts";
import type { Trial } from "./search.ts";
import type {
  Measured,
  TrialNotice,
  TrialProxyOptions,
} from "./trial_proxy.ts";

export interface Trials {
  /** `purpose` is shown as progress. */
  withoutCuts(purpose: string): Promise<Baseline>;
  withCuts: Trial;
}

/** Starts the job in `trial_proxy.ts`. */
export type StartTrialJob = (options: TrialProxyOptions, grants: Grants) => Job;

/** Starts the proxy, and gives up this thread's network. `signal` ends any trial. */
export async function openTrials(
  args: TrimArgs,
  setup: Setup,
  signal: AbortSignal,
  startJob: StartTrialJob,
): Promise<Trials> {
  const route = routeOf(setup.variables, {
    port: 0,
    hasUpstream: args.upstream !== undefined,
    takesSettings: true,
  });
  if (route.by === "nothing") {
    throw new Failure(`a trial would call a model: ${route.why}`);
  }
  if (route.by !== "variable" && dropsArguments(setup.script)) {
    throw new Failure(
      `a trial would call a model: only our --settings beats the ${BASE_URL} in yours, and this script does not pass its arguments on. Add "$@" to it`,
    );
  }
  if (settingsIn(setup.script).length) {
    warn(
      "our --settings replaces the one in this script, so no figure has its effect. Give it after the command instead",
    );
  }
  const own = ownSettings(setup);
  const proxy = await startProxy(args, setup, signal, startJob);
  const routing = {
    ...Object.fromEntries(BYPASSES.map((name) => [name, ""])),
    [BASE_URL]: proxy.url,
  };
  const env = {
    ...INTERACTIVE.env,
    ...clientVariables(),
    ...own.env,
    [BASE_URL]: proxy.url,
  };
  let trials = 0;
  let first: { sample: Sample; servers: Server[] } | undefined;

  async function trial(cuts: Cut[], purpose: string) {
    tell(`trial ${++trials}: ${purpose}`);
    const ours = settingsOf(cuts);
    const settings = [ours, asIfInFile(ours), { env: routing }]
      .reduce(merged, own.settings);
    let inventory: Inventory;
    let inForce: SettingsInForce;
    const { request, sized } = proxy.expect();
    {
      await using client = startDialogue(
        commandOf(setup, JSON.stringify(settings)),
        { env, signal, secrets: secretsIn(setup), lock: stateLock() },
      );
      // The client gets no prompt until it has shown that it will send it to us.
      inForce = settingsInForce(
        await beforeAnyRequest(client.ask("get_settings"), request),
      );
      const refused = cuts.filter((cut) =>
        isRefused(cut.settings, settings, inForce.refused)
      );
      if (!inForce.tookFlag && refused.length) return { refused };
      if (!inForce.tookFlag) throw flagRefused(inForce.refused);
      if (inForce.provider || inForce.env[BASE_URL] !== proxy.url) {
        throw new Failure(
          "a trial would call a model: a policy, or a --settings that the command adds, sends Claude Code past the proxy",
        );
      }
      await beforeAnyRequest(waitForServers(client, first?.servers), request);
      client.say(PROMPT);
      [inventory] = await Promise.all([
        client.hear(inventoryIn),
        client.during(request),
      ]);
    }
    const { sample, whyUncounted } = await sized;
    if (!first) {
      first = { sample, ...inventory };
      if (whyUncounted) warn(`estimating offline, because ${whyUncounted}`);
      warnOfMissing(inventory.servers);
    }
    if (sample.basis !== first.sample.basis) {
      throw new Failure(
        `counting stopped between two trials: ${whyUncounted}. Try again, or with --no-count`,
      );
    }
    checkSameServers(first.servers, inventory.servers);
    return { sample, inForce, ...inventory };
  }

  return {
    withoutCuts: (purpose) => trial([], purpose) as Promise<Baseline>,
    async withCuts(cuts) {
      const outcome = await trial(cuts, `with ${plural(cuts.length, "cut")}`);
      return "sample" in outcome ? outcome.sample : outcome;
    },
  };
}

async function startProxy(
  args: TrimArgs,
  setup: Setup,
  signal: AbortSignal,
  startJob: StartTrialJob,
) {
  const upstream = chooseUpstream(args.upstream);
  // A program that we cannot read could give the client a gateway's token.
  const unsure = setup.clientAt === undefined &&
    !(args.upstream ?? variable(BASE_URL));
  if (unsure && args.count) {
    warn(
      "estimating offline, because this command may hold a gateway's token. To count, pass --upstream",
    );
  }
  const count = args.count && !unsure;
  const { port1: line, port2 } = new MessageChannel();
  const job = startJob({ upstream, count, line: port2 }, {
    net: ["127.0.0.1:0", ...count ? [upstream.address] : []],
  });
  const { port } = await job.next("ready");
  keepOnly("read", "write", "env", "run");

  return {
    url: `http://127.0.0.1:${port}`,
    /** Begins a trial. `request` resolves at its first request with tools, and `sized` once that is measured. */
    expect() {
      const request = Promise.withResolvers<void>();
      const sized = Promise.withResolvers<Measured>();
      sized.promise.catch(() => {});
      signal.onabort = () => sized.reject(signal.reason);
      job.failure.catch(sized.reject);
      line.onmessage = ({ data }: MessageEvent<TrialNotice>) => {
        // Progress would follow the last message, and stay on the user's prompt line.
        if (signal.aborted) return;
        if (data === "request") return request.resolve();
        if ("done" in data) return progress(data.done, data.total);
        if ("sample" in data) return sized.resolve(data);
        sized.reject(
          new Failure(`cannot size a trial's request: ${data.error}`),
        );
      };
      line.postMessage("begin");
      return { request: request.promise, sized: sized.promise };
    },
  };
}

/** Returns the command for a trial. Our arguments come last, so that they beat the user's. */
function commandOf(
  { command, clientAt, settings }: Setup,
  flag: string,
): string[] {
  const hasMode =
    command.some((word) =>
      /^--(permission-mode|dangerously-skip)/.test(word)
    ) ||
    settings.some(({ permissions }) => asJson(permissions).defaultMode);
  const end = clientAt === undefined ? -1 : command.indexOf("--", clientAt);
  return [
    ...end < 0 ? command : command.slice(0, end),
    ...CONTROL_ARGS,
    ...INTERACTIVE.args,
    ...hasMode ? [] : INTERACTIVE.modeArgs,
    "--settings",
    flag,
  ];
}

/** Waits for a step that precedes our prompt. A request that comes first is not ours to measure. */
function beforeAnyRequest<T>(
  step: Promise<T>,
  request: Promise<void>,
): Promise<T> {
  const unasked = request.then(() => {
    throw new Failure(
      "a request came before the trial gave a prompt. Check that the command starts Claude Code with the arguments that we add, and that no hook starts another",
    );
  });
  return Promise.race([step, unasked]);
}

/** Waits for the MCP servers to connect, except those that were still pending in the first trial. */
async function waitForServers(
  client: Dialogue,
  atFirst: Server[] = [],
): Promise<void> {
  const pending = (servers: Server[]) =>
    servers.filter(({ status }) => status === "pending").map(({ name }) =>
      name
    );
  let told = false;
  for (const start = Date.now(); Date.now() - start < SERVER_WAIT_MS.most;) {
    const servers = serversIn((await client.ask("mcp_status")).mcpServers);
    const awaited = pending(servers).filter((name) =>
      !pending(atFirst).includes(name)
    );
    if (!awaited.length) return;
    if (!told && Date.now() - start > SERVER_WAIT_MS.silently) {
      told = true;
      tell(`  waiting for ${awaited.join(", ")} to connect`);
    }
    await delay(POLL_MS);
  }
}

function isDown({ status }: Server): boolean {
  return status !== "connected" && status !== "disabled";
}

function warnOfMissing(servers: Server[]): void {
  const names = servers.filter(isDown).map(({ name }) => name).join(", ");
  if (names) {
    warn(`these MCP servers did not connect, so no figure has them: ${names}`);
  }
}

/** Fails if a server came or went, since that would pass for the effect of a cut. */
function checkSameServers(atFirst: Server[], now: Server[]): void {
  const changed = now.find((server) =>
    atFirst.some((was) =>
      was.name === server.name && isDown(was) !== isDown(server)
    )
  );
  if (changed) {
    throw new Failure(
      `the MCP server ${changed.name} connected in one trial and not in another, so they cannot be compared. Try again`,
    );
  }
}
