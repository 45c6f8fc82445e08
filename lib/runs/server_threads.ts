/**
 * A request that continues a thread on the server brings only its new messages.
 * This puts it together again, from the request before it and that one's reply.
 */
import { asJson, type Json } from "../base/json.ts";
import { plural } from "../base/text.ts";
import { continuesThread } from "../sizing/size.ts";
import type { UsageLine } from "./schemas.ts";

interface RestoredRequest {
  body: Json;
  /** The id of the reply that it continues. */
  continues: unknown;
}

export function createServerThreads() {
  const replies = new Map<unknown, { request: number; content: Json[] }>();
  /** The requests that a later one may continue, by their number. */
  const restored = new Map<unknown, RestoredRequest>();
  let broken = 0;

  /** A failed request is sent again, so a reply is kept until the reply after it is continued. */
  function forget(id: unknown): void {
    restored.delete(replies.get(id)?.request);
    replies.delete(id);
  }

  function withEarlierTurns(body: Json): Json | undefined {
    const reply = replies.get(previousId(body));
    const before = restored.get(reply?.request);
    if (!reply || !before) return undefined;
    forget(before.continues);
    const { system, tools, messages } = before.body;
    return {
      system,
      tools,
      ...body,
      messages: [
        ...messages as Json[],
        { role: "assistant", content: reply.content },
        ...body.messages as Json[],
      ],
    };
  }

  return {
    addReply(request: number, reply: UsageLine["thread_reply"]): void {
      if (reply) replies.set(reply.id, { request, content: reply.content });
    },
    /** Whether the body continues a reply that has not been added. */
    awaitsReply: (body: Json) =>
      continuesThread(body) && !replies.has(previousId(body)),
    /** Returns the body as the model got it, or undefined if the run's files lack some of it. */
    restore(request: number, body: Json): Json | undefined {
      if (!body.thread) return body;
      const whole = continuesThread(body) ? withEarlierTurns(body) : body;
      if (whole) {
        restored.set(request, { body: whole, continues: previousId(body) });
      } else broken++;
      return whole;
    },
    /** Says how many requests could not be put together, if any. */
    fault: () =>
      broken
        ? `${
          plural(broken, "request")
        } continued a thread whose earlier turns are not in this run's files. The cost is in the totals, but what was sent and which tools were used is not known; \`history\` reads that from the transcript`
        : undefined,
  };
}

function previousId({ thread }: Json): unknown {
  return asJson(thread).previous_message_id;
}
