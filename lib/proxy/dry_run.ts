import { ServerSentEventStream } from "@std/http/server-sent-event-stream";
import { asJson, asText, tryJson } from "../base/json.ts";
import type { Bytes } from "./body.ts";

const TEXT = "claudetto-capture dry run: no model was called.";

/** The reply that stands in for the model's, streamed if the body asks. */
export function dryRunReply(body: Bytes): Response {
  const request = asJson(tryJson(new TextDecoder().decode(body)));
  const stop = { stop_reason: "end_turn", stop_sequence: null };
  const usage = { input_tokens: 0, output_tokens: 0 };
  const message = {
    id: `msg_dry_run_${crypto.randomUUID()}`,
    type: "message",
    role: "assistant",
    model: asText(request.model),
    content: [{ type: "text", text: TEXT }],
    usage,
    ...stop,
  };
  if (request.stream !== true) return Response.json(message);

  const events = Object.entries({
    message_start: { message: { ...message, content: [], stop_reason: null } },
    content_block_start: {
      index: 0,
      content_block: { type: "text", text: "" },
    },
    content_block_delta: {
      index: 0,
      delta: { type: "text_delta", text: TEXT },
    },
    content_block_stop: { index: 0 },
    message_delta: { delta: stop, usage },
    message_stop: {},
  }).map(([type, fields]) => ({
    event: type,
    data: JSON.stringify({ type, ...fields }),
  }));
  return new Response(
    ReadableStream.from(events).pipeThrough(new ServerSentEventStream()),
    { headers: { "content-type": "text/event-stream" } },
  );
}
