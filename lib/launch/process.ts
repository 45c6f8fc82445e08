/** Starting a command, and ending it with all that it started. */
import { delay } from "@std/async/delay";
import { LOCK_WAIT_MS, POLL_MS } from "../../limits.ts";
import { Failure } from "../base/exit.ts";
import { messageOf } from "../base/text.ts";
import { withoutNpmShim } from "./programs.ts";
import { attempt, exists } from "./reading.ts";
import { reaperCommand } from "./reaper.ts";

/** The exit codes that a shell gives for these failures. */
const CANNOT_EXECUTE = 126;
const NOT_FOUND = 127;

const QUIET = { stdout: "null", stderr: "null" } as const;

export function spawn(
  command: string[],
  options: Deno.CommandOptions,
): Deno.ChildProcess {
  const [name, ...args] = withoutNpmShim(command);
  try {
    return new Deno.Command(name, { args, ...options }).spawn();
  } catch (error) {
    throw error instanceof Deno.errors.NotFound
      ? new Failure(
        `no such command: ${name}. Check its name and PATH`,
        NOT_FOUND,
      )
      : new Failure(`cannot run ${name}: ${messageOf(error)}`, CANNOT_EXECUTE);
  }
}

/**
 * Starts Claude Code with pipes. `end` ends it and all below it, but not while
 * the path `lock` exists. Except on Windows, the client is out of reach of the
 * terminal's Ctrl-C, and is also ended if we are killed: see `reaper.ts`.
 */
export function spawnTied(
  command: string[],
  env: Record<string, string>,
  lock = "",
): { child: Deno.ChildProcess; end(): Promise<void> } {
  const windows = Deno.build.os === "windows";
  const child = spawn(command, {
    env,
    stdin: "piped",
    stdout: "piped",
    stderr: "piped",
    detached: !windows,
  });
  const endFamily = (windows ? treeKiller : startReaper)(child, lock);
  return {
    child,
    async end() {
      await endFamily();
      attempt(() => child.kill("SIGKILL"));
      await child.status;
    },
  };
}

/** Returns a function that ends the child and its descendants, and lets its servers tidy up. */
function startReaper(
  child: Deno.ChildProcess,
  lock: string,
): () => Promise<void> {
  const reaper = spawn(
    reaperCommand(child.pid, lock),
    { ...QUIET, stdin: "piped", detached: true },
  );
  return async () => {
    await reaper.stdin.close().catch(() => {});
    await reaper.status;
  };
}

/** Returns a function that kills the child and its descendants on Windows. */
function treeKiller(
  child: Deno.ChildProcess,
  lock: string,
): () => Promise<void> {
  let hasEnded = false;
  child.status.then(() => hasEnded = true);
  return async () => {
    const deadline = Date.now() + LOCK_WAIT_MS;
    while (exists(lock) && Date.now() < deadline) await delay(POLL_MS);
    // Windows soon gives the id of a process that has ended to another one.
    if (hasEnded) return;
    await spawn(["taskkill", "/T", "/F", "/PID", `${child.pid}`], QUIET).status;
  };
}
