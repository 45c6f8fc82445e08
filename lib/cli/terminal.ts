/** All output. Writes are queued, so a closed or slow pipe holds nothing up. */
import { COLUMNS, NARROW, WARNINGS } from "../../limits.ts";
import { maskSecrets } from "../base/secrets.ts";
import { CONTROLS, messageOf } from "../base/text.ts";

const CLEAR_LINE = "\r\x1b[K";
const writers = {
  out: Deno.stdout.writable.getWriter(),
  err: Deno.stderr.writable.getWriter(),
};
const warned = new Set<string>();
let queue = Promise.resolve();
let held = false;
let progressShown = false;
let stdoutFailed = false;

/** The columns that a table may take: those `given`, or else the terminal's. */
export function screenWidth(given?: number): number {
  const own = Deno.stdout.isTerminal() && Deno.consoleSize().columns;
  return Math.min(Math.max(given ?? (own || COLUMNS), NARROW.least), COLUMNS);
}

/** Prints a result on stdout. */
export function print(text: string): void {
  const colour = Deno.stdout.isTerminal() && !Deno.noColor &&
    !text.startsWith("{");
  const lines = withoutControls(text);
  write("out", colour ? lines.replace(/[█-▏]+/g, "\x1b[36m$&\x1b[39m") : lines);
}

/** Prints a result on stdout, with nothing taken out. The caller makes it safe for a terminal. */
export function printExactly(text: string): void {
  write("out", text);
}

/** Prints a line on stderr. It is masked, since it may quote a path or an error. */
export function tell(text: string): void {
  write("err", `${maskSecrets(withoutControls(text))}\n`);
}

/** Prints a warning on stderr, the first time that it comes up. */
export function warn(text: string): void {
  if (warned.has(text) || warned.size >= WARNINGS) return;
  warned.add(text);
  tell(`warning: ${text}`);
  if (warned.size === WARNINGS) tell("warning: further warnings are not shown");
}

/** Shows one line that overwrites itself, on a terminal only. */
export function progress(done: number, total: number, of = "parts"): void {
  if (held || !Deno.stderr.isTerminal()) return;
  write("err", `counting ${done} of ${total} ${of}`);
  progressShown = true;
}

/** Keeps all output back until the function that it returns is called. */
export function hold(): () => void {
  const { promise, resolve } = Promise.withResolvers<void>();
  queue = queue.then(() => promise);
  held = true;
  return () => {
    held = false;
    resolve();
  };
}

/** Waits for the output. False if stdout failed, unless its reader had closed it. */
export async function flush(): Promise<boolean> {
  // A write that fails queues a warning behind it.
  let awaited;
  while (awaited !== queue) {
    awaited = queue;
    await awaited;
  }
  return !stdoutFailed;
}

function withoutControls(text: string): string {
  return text.replace(CONTROLS, (char) => char === "\n" ? char : "");
}

function write(to: keyof typeof writers, text: string): void {
  if (progressShown) {
    progressShown = false;
    write("err", CLEAR_LINE);
  }
  queue = queue.then(() => writers[to].write(new TextEncoder().encode(text)))
    .catch((error) => {
      // A reader such as `head` closes the pipe when it has all that it wants.
      if (to === "err" || error instanceof Deno.errors.BrokenPipe) return;
      stdoutFailed = true;
      warn(`cannot write to stdout: ${messageOf(error)}`);
    });
}
