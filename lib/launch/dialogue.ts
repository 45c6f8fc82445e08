/** A running Claude Code that we put questions to. */
import { delay } from "@std/async/delay";
import { TextLineStream } from "@std/streams/text-line-stream";
import { CLIENT_STEP_MS, ERROR_CHARS, LAST_WORDS_MS } from "../../limits.ts";
import { Failure } from "../base/exit.ts";
import { asJson, type Json, tryJson } from "../base/json.ts";
import { plain, shorten } from "../base/text.ts";
import {
  answerIn,
  type Question,
  questionLine,
  resultIn,
} from "../claude_code/control.ts";
import { spawnTied } from "./process.ts";

export interface Dialogue extends AsyncDisposable {
  say(line: Json): void;
  ask(question: Question): Promise<Json>;
  /** Waits for the next line for which `pick` returns a value, and returns that value. */
  hear<T>(pick: (line: Json) => T | undefined): Promise<T>;
  /** Waits for `step`. Like `ask` and `hear`, it fails if the client ends or hangs first. */
  during<T>(step: Promise<T>): Promise<T>;
}

interface DialogueOptions {
  env: Record<string, string>;
  /** Values that the client's error messages must not show. */
  secrets: string[];
  /** A path that exists while the client should not be killed. */
  lock?: string;
  /** Fails every wait, with its reason. */
  signal?: AbortSignal;
  stepMs?: number;
}

/** The command must hold `CONTROL_ARGS`. Disposing of the result kills the client. */
export function startDialogue(
  command: string[],
  { env, secrets, lock, signal, stepMs = CLIENT_STEP_MS }: DialogueOptions,
): Dialogue {
  signal?.throwIfAborted();
  const { child, end } = spawnTied(command, env, lock);
  const input = child.stdin.getWriter();
  const listeners = new Set<(line: Json) => void>();
  const over = Promise.withResolvers<never>();
  over.promise.catch(() => {});
  const abort = () => over.reject(signal!.reason);
  signal?.addEventListener("abort", abort);

  let lastWords = "";
  function fail(what: string): void {
    const said = secrets.reduce(
      (text, secret) => text.replaceAll(secret, "[redacted]"),
      lastWords,
    );
    const quote = said && `. It said: ${shorten(plain(said), ERROR_CHARS)}`;
    over.reject(new Failure(`${command[0]} ${what}${quote}`));
  }

  const output = [child.stdout, child.stderr].map(async (stream) => {
    const lines = stream
      .pipeThrough(new TextDecoderStream()).pipeThrough(new TextLineStream());
    for await (const text of lines) {
      const line = asJson(tryJson(text));
      // Its JSON is never quoted: the answers hold the user's settings.
      if (/^\s*[^\s{]/.test(text)) lastWords = text.trim();
      listeners.forEach((listener) => listener(line));
      const result = resultIn(line);
      if (result === undefined) continue;
      lastWords = result;
      fail("sent no request with tools");
    }
  });
  child.status.then(async ({ code, signal }) => {
    // What it started could hold its pipes open.
    await end();
    await Promise.race([Promise.allSettled(output), delay(LAST_WORDS_MS)]);
    const how = signal ? `was killed by ${signal}` : `exited with code ${code}`;
    fail(`${how} before it sent a request`);
  });

  const dialogue: Dialogue = {
    say(line) {
      input.write(new TextEncoder().encode(`${JSON.stringify(line)}\n`))
        .catch(() => {});
    },
    ask(question) {
      dialogue.say(questionLine(question));
      return dialogue.hear((line) => answerIn(line, question));
    },
    hear: (pick) =>
      dialogue.during(
        new Promise((resolve) => {
          listeners.add(function listener(line) {
            const picked = pick(line);
            if (picked === undefined) return;
            listeners.delete(listener);
            resolve(picked);
          });
        }),
      ),
    during(step) {
      const hung = `did nothing for ${stepMs / 1000} s, and was ended. ` +
        "Check that it starts Claude Code with the arguments that we add, and that no start-up hook hangs";
      const timer = setTimeout(() => fail(hung), stepMs);
      return Promise.race([step, over.promise])
        .finally(() => clearTimeout(timer));
    },
    async [Symbol.asyncDispose]() {
      signal?.removeEventListener("abort", abort);
      await end();
      await input.close().catch(() => {});
    },
  };
  return dialogue;
}
