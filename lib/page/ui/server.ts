/** Sends requests to the live server, and repeats those that fail. */
import { PAGE_SCRIPT } from "../../../limits.ts";

const { pollMs, retryMs, answerMs, behindMs } = PAGE_SCRIPT;

interface Waiting {
  since: number;
  failures: number;
  /** Whether the last try did not reach the server. */
  isUnreachable: boolean;
}

const waiting = new Set<Waiting>();

/** A command that was started again has another secret, so it will never serve this page. */
let isRefused = false;

export function sleep(ms: number): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve, ms));
}

/**
 * Rejects only when `signal` says that the answer is no longer wanted. After a
 * refusal it sends nothing more, and never settles.
 */
export async function ask<T>(
  route: string,
  query: Record<string, string>,
  signal?: AbortSignal,
): Promise<T> {
  const state = { since: Date.now(), failures: 0, isUnreachable: false };
  waiting.add(state);
  try {
    for (; !isRefused; state.failures++) {
      signal?.throwIfAborted();
      try {
        const response = await fetch(`${route}?${new URLSearchParams(query)}`, {
          signal: AbortSignal.timeout(answerMs),
        });
        if (response.ok) return await response.json();
        state.isUnreachable = false;
        isRefused ||= response.status < 500;
      } catch {
        state.isUnreachable = true;
      }
      await sleep(Math.min(retryMs, pollMs * 2 ** state.failures));
    }
    return await new Promise(() => {});
  } finally {
    waiting.delete(state);
  }
}

/** Returns since when the page has lacked an answer, if a request has failed or is overdue. */
export function behindSince(): number | undefined {
  return [...waiting].find((one) => one.failures || isOverdue(one))
    ?.since;
}

/** A server that is only out of reach is still tried, since a tunnel to it may come back. */
export function hasStopped(): boolean {
  return isRefused ||
    [...waiting].some((one) => one.isUnreachable && isOverdue(one));
}

function isOverdue({ since }: Waiting): boolean {
  return Date.now() - since > behindMs;
}
