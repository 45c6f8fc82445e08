import { delay } from "@std/async/delay";
import { STATUS_CODE } from "@std/http/status";
import {
  BACKOFF_MS,
  COUNT_MS,
  COUNT_REPLY_BYTES,
  COUNT_TRIES,
  ERROR_CHARS,
  RATE_LIMIT_MS,
  RETRY_AFTER_MS,
} from "../../limits.ts";
import { asJson, asText, isCount, type Json, tryJson } from "../base/json.ts";
import { formatInteger, plain, shorten } from "../base/text.ts";
import { decoded, limited } from "../proxy/body.ts";
import type { HeaderList } from "../proxy/headers.ts";
import {
  prepareCall,
  type Upstream,
  whyUnreachable,
} from "../proxy/upstream.ts";
import type { Count, Uncounted } from "../sizing/counting.ts";
import { bytesIn } from "../sizing/wire.ts";
import { maybeCollectGarbage } from "../base/garbage.ts";
import type { Secrets } from "./redact.ts";
import type { Uplink } from "./uplink.ts";

export interface CountOptions {
  upstream: Upstream;
  query: string;
  headers: HeaderList;
  secrets: Secrets;
  /** Ends every count, running or yet to come. */
  stop: AbortSignal;
  /** Says when a count may be sent. Set it if real requests share the connection. */
  uplink?: Uplink;
  onReply?: (reply: Response) => void;
  timeoutMs?: number;
  rateLimitMs?: number;
}

/** The result of one try. `limited` is set for a rate limit that says when to try again. */
type Attempt = number | Uncounted & { limited?: boolean };

const STOPPED: Uncounted = {
  why: "stopped",
  error: "stopped before its count",
};

const TOO_LONG = "the reply is too long to read";

const WHY_BY_STATUS: Record<number, Uncounted["why"]> = {
  [STATUS_CODE.Unauthorized]: "credential",
  [STATUS_CODE.Forbidden]: "forbidden",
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
  { upstream, query, secrets: { redact }, stop, uplink, ...options }:
    CountOptions,
): Count {
  const { timeoutMs = COUNT_MS, rateLimitMs = RATE_LIMIT_MS } = options;
  const target = `/v1/messages/count_tokens${query}`;
  const headers: HeaderList = [
    ...options.headers.filter(([name]) => name !== "content-type"),
    ["content-type", "application/json"],
  ];
  let pausedUntil = 0;
  /** When the rate limit began to refuse counts, if none has passed since. */
  let limitedSince: number | undefined;
  /** Once set, it is the answer to every count. */
  let finalAnswer: Uncounted | undefined;

  // Redacted twice, since dropping a control character can join the halves of a secret.
  const uncounted = (why: Uncounted["why"], text: string): Uncounted => ({
    why,
    error: shorten(redact(plain(redact(text))).trim(), ERROR_CHARS),
  });

  // A function of its own, so that the JSON text can be freed while the reply is awaited.
  function prepare(request: Json, signal: AbortSignal) {
    // As bytes, since text would be sent in chunks, which some gateways refuse.
    const body = new TextEncoder().encode(JSON.stringify(request));
    return prepareCall(upstream, {
      method: "POST",
      target,
      headers,
      body,
      signal,
    });
  }

  async function attempt(request: Json): Promise<Attempt> {
    const bytes = bytesIn(request);
    const answered = await uplink?.count(bytes, stop);
    const signal = AbortSignal.any([stop, AbortSignal.timeout(timeoutMs)]);
    try {
      const reply = await prepare(request, signal)();
      if (reply.ok) answered?.();
      maybeCollectGarbage(bytes);
      options.onReply?.(reply);
      return readAttempt(reply, await readReplyText(reply, signal));
    } catch (error) {
      const late = new Error(`timed out after ${timeoutMs / 1000} s`);
      return uncounted(
        "silent",
        whyUnreachable(upstream, signal.aborted ? late : error),
      );
    }
  }

  function readAttempt(
    { ok, status, headers }: Response,
    text: string,
  ): Attempt {
    if (ok) limitedSince = undefined;
    const reply = asJson(tryJson(text));
    if (ok && isCount(reply.input_tokens)) return reply.input_tokens;
    if (ok) {
      const fault = "the reply has no whole, non-negative input_tokens";
      return uncounted("refused", text === TOO_LONG ? text : fault);
    }
    const why = WHY_BY_STATUS[status] ?? (status >= 500 ? "busy" : "refused");
    const refusal = `${status} ${asText(asJson(reply.error).message) || text}`;
    if (why === "unusable") {
      return uncounted(why, `the upstream cannot count: ${refusal}`);
    }
    const wait = isTemporary(why) ? retryAfterMs(headers) : 0;
    if (wait > RETRY_AFTER_MS) {
      return finalAnswer = uncounted(
        why,
        `asked to wait ${formatInteger(wait / 1000)} s: ${refusal}`,
      );
    }
    pausedUntil = Math.max(pausedUntil, Date.now() + wait);
    const isRateLimit = status === STATUS_CODE.TooManyRequests &&
      headers.has("retry-after");
    if (!isRateLimit) return uncounted(why, refusal);
    limitedSince ??= Date.now();
    return Date.now() - limitedSince > rateLimitMs
      ? finalAnswer = uncounted(why, refusal)
      : { ...uncounted(why, refusal), limited: true };
  }

  return async (request) => {
    let notBefore = 0;
    for (let tries = 1;;) {
      // Another count can lengthen the pause while this one waits.
      const waitMs = () => Math.max(notBefore, pausedUntil) - Date.now();
      while (!stop.aborted && waitMs() > 0) {
        await delay(waitMs(), { signal: stop }).catch(() => {});
      }
      if (finalAnswer) return finalAnswer;
      const counted: Attempt = stop.aborted ? STOPPED : await attempt(request);
      if (typeof counted === "number") return counted;
      if (stop.aborted) return STOPPED;
      notBefore = Date.now() + BACKOFF_MS * 2 ** (tries - 1);
      // Waiting for a rate limit uses up no try: other counts may have passed.
      if (counted.limited) continue;
      if (finalAnswer || !isTemporary(counted.why) || tries++ === COUNT_TRIES) {
        return counted;
      }
    }
  };
}

function isTemporary(why: Uncounted["why"]): boolean {
  return why === "busy" || why === "silent";
}

/** Takes the signal too, since `fetch` forgets it at the next garbage collection. */
async function readReplyText(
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

/** Reads `retry-after`, which is in seconds or is a date (RFC 9110, 10.2.3). */
function retryAfterMs(headers: Headers): number {
  const value = headers.get("retry-after") ?? "0";
  return (/^[\d.]+$/.test(value)
    ? Number(value) * 1000
    : Date.parse(value) - Date.now()) || 0;
}
