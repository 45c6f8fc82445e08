// Real processes, each with a cleared environment and a HOME of its own.
import { delay } from "@std/async/delay";
import { DELIMITER, dirname, fromFileUrl, join } from "@std/path";
import { cpSync } from "node:fs";
import config from "../../deno.json" with { type: "json" };
import { locate } from "./programs.js";

export { which } from "./programs.js";

export const ROOT = fromFileUrl(new URL("../..", import.meta.url));
export const DENO = Deno.execPath();
export const KEY = "sk-dummy-0123456789/abcdefghij";

const IS_WINDOWS = Deno.build.os === "windows";

const scratchRoot = Deno.realPathSync(Deno.makeTempDirSync({
  prefix: "claudetto-test-",
  // The usual folder on macOS has too long a path for a socket, such as tmux's.
  dir: Deno.build.os === "darwin" ? "/tmp" : undefined,
}));
addEventListener(
  "unload",
  () => Deno.removeSync(scratchRoot, { recursive: true }),
);

let denoDir;

/** All that a process is given. It shares our cache of modules, so it needs no network. */
function cleanEnvironment(home) {
  denoDir ??= JSON.parse(
    new TextDecoder().decode(
      new Deno.Command(DENO, { args: ["info", "--json"] }).outputSync().stdout,
    ),
  ).denoDir;
  return {
    HOME: home,
    TMPDIR: home,
    PATH: dirname(DENO) + DELIMITER + Deno.env.get("PATH"),
    DENO_DIR: denoDir,
    DENO_NO_UPDATE_CHECK: "1",
    ...IS_WINDOWS && {
      USERPROFILE: home,
      TEMP: home,
      // Without this, a process on Windows cannot open a socket.
      SystemRoot: Deno.env.get("SystemRoot"),
    },
  };
}

/** Windows has no signals, so there a process is ended at once, with all that it started. */
function kill(child, signal) {
  if (!IS_WINDOWS) return child.kill(signal);
  const args = ["/T", "/F", "/PID", `${child.pid}`];
  new Deno.Command("taskkill", { args }).outputSync();
}

/**
 * The command as it is installed, with the grants that it narrows itself.
 * Without `--cached-only`, Deno asks the registry about packages on a new cache.
 */
export const CLI = [
  DENO,
  "run",
  "-q",
  "--cached-only",
  "--no-prompt",
  "-NRWE",
  "--allow-run",
  /--v8-flags=\S+/.exec(config.tasks.install)[0],
  join(ROOT, "main.ts"),
];

/** `deno task capture` in a checkout, from any folder. */
export function task(root = ROOT) {
  return [DENO, "task", "-q", "--config", join(root, "deno.json"), "capture"];
}

/** A new folder that holds `files`, by relative path. */
export function scratch(files = {}) {
  const dir = Deno.makeTempDirSync({ dir: scratchRoot });
  for (const [path, content] of Object.entries(files)) {
    Deno.mkdirSync(dirname(join(dir, path)), { recursive: true });
    (typeof content === "string" ? Deno.writeTextFileSync : Deno.writeFileSync)(
      join(dir, path),
      content,
    );
  }
  return dir;
}

/** A new folder with a copy of the product, away from any `node_modules`. */
export function copyOfProduct() {
  const root = scratch();
  for (
    const name of [
      "lib",
      "main.ts",
      "limits.ts",
      "deno.json",
      "deno.lock",
      "package.json",
    ]
  ) {
    cpSync(join(ROOT, name), join(root, name), { recursive: true });
  }
  return root;
}

/** Polls until `check` gives something, and gives that. */
export async function until(check, what = () => String(check)) {
  for (const end = Date.now() + 30_000; Date.now() < end; await delay(10)) {
    const value = await check();
    if (value) return value;
  }
  throw new Error(`timed out waiting for ${what()}`);
}

/** Starts a process. `stdout` and `stderr` grow as it prints. */
export function start(
  [command, ...args],
  { env, cwd, stdin, closeStdout, limitMs = 90_000 } = {},
) {
  const home = scratch();
  const child = new Deno.Command(locate(command), {
    args,
    cwd: cwd ?? home,
    clearEnv: true,
    env: { ...cleanEnvironment(home), ...env },
    stdin: stdin === undefined ? "null" : "piped",
    stdout: "piped",
    stderr: "piped",
  }).spawn();
  if (stdin !== undefined) {
    new Response(stdin).body.pipeTo(child.stdin).catch(() => {});
  }

  const self = {
    pid: child.pid,
    home,
    stdout: "",
    stderr: "",
    code: undefined,
  };
  const collect = async (name) => {
    for await (const text of child[name].pipeThrough(new TextDecoderStream())) {
      self[name] += text;
    }
  };
  self.ended = Promise.all([
    child.status,
    closeStdout ? child.stdout.cancel() : collect("stdout"),
    collect("stderr"),
  ]).then(([{ code }]) => Object.assign(self, { code }));
  let running = true;
  const overdue = setTimeout(() => kill(child, "SIGKILL"), limitMs);
  child.status.then(() => {
    running = false;
    clearTimeout(overdue);
  });
  self.kill = (signal) => running && kill(child, signal);
  self.stop = (signal = "SIGTERM") => (self.kill(signal), self.ended);
  self.said = (pattern) =>
    until(
      () => pattern.exec(self.stdout + self.stderr),
      () => `${pattern} in: ${self.stdout}${self.stderr}`,
    );
  self[Symbol.asyncDispose] = async () => {
    self.kill("SIGTERM");
    const force = setTimeout(() => self.kill("SIGKILL"), 1000);
    await child.status;
    clearTimeout(force);
  };
  return self;
}

export function run(command, options) {
  return start(command, options).ended;
}

export function cli(args, options) {
  return run([...CLI, ...args], options);
}

export function jsonLines(text) {
  return text.split("\n").filter(Boolean).map((line) => JSON.parse(line));
}

export function occurrences(text, pattern) {
  return text.split(pattern).length - 1;
}

/** Resident memory now, or at its peak, in MB. Linux only. */
export function memoryMb(pid, field = "VmHWM") {
  const { stdout } = new Deno.Command("grep", {
    args: [field, `/proc/${pid}/status`],
  }).outputSync();
  return Number(/\d+/.exec(new TextDecoder().decode(stdout))) * 1024 / 1e6;
}
