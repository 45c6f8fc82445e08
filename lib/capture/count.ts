import { delay } from "@std/async/delay";
import { STATUS_CODE } from "@std/http/status";
import {
  BACKOFF_MS,
  COUNT_MS,
  COUNT_REPLY_BYTES,
  COUNT_TRIES,
  ERROR_CHARS,
  RETRY_AFTER_MS,
} from "../../limits.ts";
import { asJson, asText, isCount, tryJson } from "../base/json.ts";
import { grouped, plain, shorten } from "../base/text.ts";
import { decoded, limited } from "../proxy/body.ts";
import type { HeaderList } from "../proxy/headers.ts";
import {
  callUpstream,
  type Upstream,
  whyUnreachable,
} from "../proxy/upstream.ts";
import {
  type Count,
  type Counted,
  isMiss,
  type Miss,
} from "../sizing/counting.ts";
import { redactor } from "./redact.ts";

export interface CountOptions {
  upstream: Upstream;
  query: string;
  headers: HeaderList;
  secrets: string[];
  /** Ends every count, running or yet to come. */
  stop: AbortSignal;
  onStatus?: (status: number) => void;
  timeoutMs?: number;
}

const STOPPED: Miss = { why: "stopped", error: "stopped before its count" };

const TOO_LONG = "the reply is too long to read";

const WHY: Record<number, Miss["why"]> = {
  [STATUS_CODE.Unauthorized]: "credential",
  [STATUS_CODE.NotFound]: "unusable",
  [STATUS_CODE.MethodNotAllowed]: "unusable",
  [STATUS_CODE.NotImplemented]: "unusable",
  [STATUS_CODE.BadGateway]: "silent",
  [STATUS_CODE.GatewayTimeout]: "silent",
  [STATUS_CODE.RequestTimeout]: "busy",
  [STATUS_CODE.Conflict]: "busy",
  [STATUS_CODE.TooManyRequests]: "busy",
};

/** Counts through the upstream's `count_tokens`, with retries. */
export function createCount(
  { upstream, query, secrets, stop, timeoutMs = COUNT_MS, ...options }:
    CountOptions,
): Count {
  const target = `/v1/messages/count_tokens${query}`;
  const headers: HeaderList = [
    ...options.headers.filter(([name]) => name !== "content-type"),
    ["content-type", "application/json"],
  ];
  const redact = redactor(secrets);
  let pausedUntil = 0;
  let halt: Miss | undefined;

  // Dropping a control character can join the halves of a secret, hence twice.
  const miss = (why: Miss["why"], text: string): Miss => ({
    why,
    error: shorten(redact(plain(redact(text))).trim(), ERROR_CHARS),
  });

  async function attempt(body: string): Promise<Counted> {
    const signal = AbortSignal.any([stop, AbortSignal.timeout(timeoutMs)]);
    try {
      const call = { method: "POST", target, headers, body, signal };
      const reply = await callUpstream(upstream, call);
      options.onStatus?.(reply.status);
      return judge(reply, await textOf(reply, signal));
    } catch (error) {
      const late = new Error(`timed out after ${timeoutMs / 1000} s`);
      return miss(
        "silent",
        whyUnreachable(upstream, signal.aborted ? late : error),
      );
    }
  }

  function judge({ ok, status, headers }: Response, text: string): Counted {
    const reply = asJson(tryJson(text));
    if (ok && isCount(reply.input_tokens)) return reply.input_tokens;
    if (ok) {
      const fault = "the reply has no whole, non-negative input_tokens";
      return miss("refused", text === TOO_LONG ? text : fault);
    }
    const why = WHY[status] ?? (status >= 500 ? "busy" : "refused");
    const said = `${status} ${asText(asJson(reply.error).message) || text}`;
    if (why === "unusable") {
      return miss(why, `the upstream cannot count: ${said}`);
    }
    const wait = mayPass(why) ? retryAfterMs(headers) : 0;
    if (wait > RETRY_AFTER_MS) {
      return halt = miss(
        why,
        `asked to wait ${grouped(wait / 1000)} s: ${said}`,
      );
    }
    pausedUntil = Math.max(pausedUntil, Date.now() + wait);
    return miss(why, said);
  }

  return async (request) => {
    const body = JSON.stringify(request);
    let notBefore = 0;
    for (let tries = 1;; tries++) {
      let wait;
      while (
        !stop.aborted &&
        (wait = Math.max(notBefore, pausedUntil) - Date.now()) > 0
      ) {
        await delay(wait, { signal: stop }).catch(() => {});
      }
      if (halt) return halt;
      const counted = await attempt(body);
      if (!isMiss(counted)) return counted;
      if (stop.aborted) return STOPPED;
      if (halt || !mayPass(counted.why) || tries === COUNT_TRIES) {
        return counted;
      }
      notBefore = Date.now() + BACKOFF_MS * 2 ** (tries - 1);
    }
  };
}

function mayPass(why: Miss["why"]): boolean {
  return why === "busy" || why === "silent";
}

/** Needs the signal itself: `fetch` lets go of it once garbage is collected. */
async function textOf(
  { body, headers }: Response,
  signal: AbortSignal,
): Promise<string> {
  if (!body) return "";
  try {
    const bytes = decoded(body, headers.get("content-encoding"));
    return await new Response(limited(bytes, COUNT_REPLY_BYTES, signal)).text();
  } catch (error) {
    // A part of the text could end inside a secret, so none of it is kept.
    if (error instanceof RangeError) return TOO_LONG;
    throw error;
  }
}

/** In seconds or as a date (RFC 9110, 10.2.3). */
function retryAfterMs(headers: Headers): number {
  const value = headers.get("retry-after") ?? "0";
  return (/^[\d.]+$/.test(value)
    ? Number(value) * 1000
    : Date.parse(value) - Date.now()) || 0;
}
