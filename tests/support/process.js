// Real processes, each with a cleared environment and a HOME of its own.
import { delay } from "@std/async/delay";
import { dirname, fromFileUrl, join } from "@std/path";
import { cpSync } from "node:fs";
import config from "../../deno.json" with { type: "json" };

export const ROOT = fromFileUrl(new URL("../..", import.meta.url));
export const DENO = Deno.execPath();
export const KEY = "sk-dummy-0123456789/abcdefghij";

const scratchRoot = Deno.realPathSync(
  Deno.makeTempDirSync({ prefix: "claudetto-test-" }),
);
addEventListener(
  "unload",
  () => Deno.removeSync(scratchRoot, { recursive: true }),
);

/** The modules are cached already, so that no process needs the network. */
const { denoDir } = JSON.parse(
  new TextDecoder().decode(
    new Deno.Command(DENO, { args: ["info", "--json"] }).outputSync().stdout,
  ),
);
export const DENO_DIR = denoDir;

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

/** A new folder with a copy of the product, for a test to plant a probe in. */
export function copyOfProduct(files) {
  const root = scratch(files);
  for (
    const name of [
      "lib",
      "main.ts",
      "limits.ts",
      "deno.json",
      "deno.lock",
      "package.json",
      "std.d.ts",
    ]
  ) {
    cpSync(join(ROOT, name), join(root, name), { recursive: true });
  }
  return root;
}

export function which(program) {
  return Deno.env.get("PATH").split(":").map((dir) => join(dir, program)).find(
    (path) => {
      try {
        return Deno.statSync(path).isFile;
      } catch {
        return false;
      }
    },
  );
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
  const child = new Deno.Command(command, {
    args,
    cwd: cwd ?? home,
    clearEnv: true,
    env: {
      HOME: home,
      TMPDIR: home,
      PATH: `${dirname(DENO)}:${Deno.env.get("PATH")}`,
      DENO_DIR,
      DENO_NO_UPDATE_CHECK: "1",
      ...env,
    },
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
  const overdue = setTimeout(() => child.kill("SIGKILL"), limitMs);
  child.status.then(() => {
    running = false;
    clearTimeout(overdue);
  });
  self.kill = (signal) => running && child.kill(signal);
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
