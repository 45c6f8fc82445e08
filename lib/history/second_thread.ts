/** Shares the reading of sessions between two threads, which start at either end of the list. */
import { delay } from "@std/async/delay";
import { READING_PAUSE_MS, SHARED_TASKS } from "../../limits.ts";
import type { Link } from "../sandbox/link.ts";
import { readSummary, type Result, type Task } from "./read_task.ts";

interface Work {
  tasks: Task[];
  /** In memory that both threads see: 1 for each task that either has taken. */
  taken: Int32Array;
}

/** The job of the second thread. */
export async function run(
  { port }: { port: MessagePort },
  link: Link,
): Promise<void> {
  port.onmessage = async ({ data: { tasks, taken } }: MessageEvent<Work>) => {
    for (let at = tasks.length - 1; at >= 0 && take(taken, at); at--) {
      port.postMessage([at, await readSummary(tasks[at])]);
    }
  };
  link.say({ type: "ready" });
  // Some session has nearly always grown, and the first thread is still finding out which.
  await import("./session_reader.ts");
}

/** Calls `onResult` for each task, in no order. This thread does `first` before it joins in. */
export async function workThrough(
  tasks: Task[],
  helper: MessagePort | undefined,
  onResult: (task: Task, result: Result) => void,
  first?: () => void,
): Promise<void> {
  for (let at = 0; at < tasks.length; at += SHARED_TASKS) {
    const some = tasks.slice(at, at + SHARED_TASKS);
    await shareOut(some, helper, onResult, at ? undefined : first);
  }
}

async function shareOut(
  tasks: Task[],
  helper: MessagePort | undefined,
  onResult: (task: Task, result: Result) => void,
  first?: () => void,
): Promise<void> {
  const taken = new Int32Array(
    new SharedArrayBuffer(tasks.length * Int32Array.BYTES_PER_ELEMENT),
  );
  const allDone = Promise.withResolvers<void>();
  let left = tasks.length;
  function finish(at: number, result: Result): void {
    onResult(tasks[at], result);
    if (!--left) allDone.resolve();
  }
  if (helper && tasks.length > (first ? 0 : 1)) {
    helper.onmessage = (
      { data: [at, result] }: MessageEvent<[number, Result]>,
    ) => finish(at, result);
    helper.postMessage({ tasks, taken } satisfies Work);
  }
  first?.();
  let lastPause = performance.now();
  for (let at = 0; at < tasks.length && take(taken, at); at++) {
    // The other thread's results come in only while this one waits.
    if (helper && performance.now() - lastPause > READING_PAUSE_MS) {
      await delay(0);
      lastPause = performance.now();
    }
    finish(at, structuredClone(await readSummary(tasks[at])));
  }
  if (left) await allDone.promise;
}

function take(taken: Int32Array, at: number): boolean {
  return Atomics.exchange(taken, at, 1) === 0;
}
