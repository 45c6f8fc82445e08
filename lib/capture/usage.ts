import { concat } from "@std/bytes/concat";
import { ServerSentEventParseStream } from "@std/http/server-sent-event-parse-stream";
import { REPLY_BYTES } from "../../limits.ts";
import {
  asJson,
  asList,
  asText,
  isJson,
  type Json,
  tryJson,
} from "../base/json.ts";
import { type Bytes, decoded, limited } from "../proxy/body.ts";
import type { ReplyHead } from "./traffic.ts";
import { isFreeRefusal } from "../pricing/bill.ts";

export interface ReplyFacts {
  model: string;
  usage: Json | null;
  /** Whether a stream's events reached their proper end; unset if none was read. */
  finished?: boolean;
  /** The API's reason for a cache miss, if the request asked for one. */
  missReason?: string;
  /** Whether the model refused before any output, which is not charged for. */
  uncharged?: boolean;
}

/** Reads a reply's usage, as far as it goes. `onEvent` gets each event, or the whole reply. Never rejects. */
export async function readUsage(
  { contentType, encoding }: ReplyHead,
  body: ReadableStream<Bytes>,
  onEvent?: (event: Json) => void,
): Promise<ReplyFacts> {
  const facts: ReplyFacts = { model: "", usage: null };
  let hasOutput = false;
  const noteFacts = (message: Json) => {
    const { model, usage, diagnostics, content } = message;
    const reason = asJson(asJson(diagnostics).cache_miss_reason).type;
    if (typeof reason === "string") facts.missReason = reason;
    hasOutput ||= asList(content).length > 0;
    if (!hasOutput && isFreeRefusal(message)) facts.uncharged = true;
    facts.model = asText(model) || facts.model;
    if (isJson(usage)) facts.usage = mergeUsage(facts.usage ?? {}, usage);
  };
  try {
    const bytes = limited(decoded(body, encoding), REPLY_BYTES);
    if (!/^text\/event-stream/i.test(contentType ?? "")) {
      const message = asJson(tryJson(await new Response(bytes).text()));
      noteFacts(message);
      onEvent?.(message);
      return facts;
    }
    let failed = false;
    const events = ReadableStream.from(wholeLines(bytes))
      .pipeThrough(new ServerSentEventParseStream());
    for await (const { data = "" } of events) {
      const event = asJson(tryJson(data));
      if (!event.type) continue;
      onEvent?.(event);
      if (event.type === "message_start") noteFacts(asJson(event.message));
      if (event.type === "message_delta") {
        noteFacts({ ...asJson(event.delta), ...event });
      }
      hasOutput ||= event.type === "content_block_start";
      failed ||= event.type === "error";
      facts.finished = !failed &&
        (facts.finished || event.type === "message_stop");
    }
  } catch {
    // An encoding that we cannot read, or a reply past the limit.
    if (!body.locked) await body.cancel();
  }
  return facts;
}

/** A later figure replaces the earlier one, as it is the total so far. A null replaces nothing. */
function mergeUsage(usage: Json, later: Json): Json {
  const known = Object.entries(later)
    .filter(([key, value]) => value !== null || !(key in usage));
  return { ...usage, ...Object.fromEntries(known) };
}

/** Holds chunks back until a line ends. The parser would scan a long line again at each chunk. */
async function* wholeLines(
  bytes: ReadableStream<Bytes>,
): AsyncGenerator<Bytes> {
  let held: Bytes[] = [];
  try {
    for await (const chunk of bytes) {
      held.push(chunk);
      if (!chunk.includes(0x0a) && !chunk.includes(0x0d)) continue;
      yield concat(held);
      held = [];
    }
    yield concat(held);
  } catch {
    // Ending cleanly lets the events before a cut or a bad byte through.
  }
}
