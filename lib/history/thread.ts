/** Rebuilds the requests of one thread, a session's own or a subagent's, from its lines. */
import { hash } from "node:crypto";
import type { Origin, Turn } from "../ledger/turn.ts";
import { asJson, asList, asText, type Json } from "../base/json.ts";
import { createConversation } from "../claude_code/transcript/conversation.ts";
import { createPromptStart } from "../claude_code/transcript/prompt_start.ts";
import { createRequests } from "../claude_code/transcript/requests.ts";

/** A request whose reply starts a subagent, which may be a fork that goes on from it. */
interface Forkable {
  request: RebuiltRequest;
  /** A copy, since the request's own list grows. */
  messages: Json[];
}

/** What the threads of a session share. */
export interface ThreadContext {
  /** By the number of the reply. */
  forkable: Map<number, Forkable>;
  /** Called for each record that cannot be resolved. */
  damaged(): void;
  /** Called with a request again, where its tools were recorded after its reply. */
  corrected(turn: Turn): void;
}

export interface RebuiltRequest {
  body: Json;
  origin: Origin;
  /** Whether the transcript records the request itself, and if so when it was sent. */
  isRecorded: boolean;
  started?: number;
}

export interface Thread {
  /** The request that a reply answers. Call it with the reply's first line, before `add`. */
  requestOf(line: Json): RebuiltRequest;
  /** Takes each line, with the number of the reply that it belongs to, if any. */
  add(line: Json, reply?: number): void;
}

/** A call that names a type of subagent starts that one afresh. */
function mayStartFork({ input }: Json): boolean {
  const { prompt, url, subagent_type } = asJson(input);
  return Boolean(prompt) && !url && (subagent_type || "fork") === "fork";
}

export function createThread(name: string, context: ThreadContext): Thread {
  const conversation = createConversation();
  const start = createPromptStart();
  const requests = createRequests(
    conversation,
    (text) => hash("sha256", text),
    context.damaged,
  );
  let inherited: Forkable | undefined;
  /** The last request that was asked for, and the number of its reply. */
  let latest: { request: RebuiltRequest; reply?: number } | undefined;

  /** A request that was not recorded. Its breakpoint is taken to be at its end. */
  function fromLines(model: string) {
    const own = conversation.messages();
    const messages = inherited ? [...inherited.messages, ...own] : own;
    const breakpoint = messages.length - 1;
    const { system, tools, partial } = start.get();
    if (!inherited || !partial) {
      return { body: { model, system, tools, messages }, partial, breakpoint };
    }
    const { body, origin } = inherited.request;
    const forked = { ...body, model, messages };
    return { body: forked, partial: origin.partial, breakpoint };
  }

  function noteReply(line: Json, reply: number): void {
    if (latest) latest.reply ??= reply;
    const blocks = asList(asJson(line.message).content);
    if (latest?.reply === reply && blocks.some(mayStartFork)) {
      const { request } = latest;
      const messages = asList(request.body.messages);
      context.forkable.set(reply, { request, messages });
    } else if (!conversation.groups.length) {
      // A fork's first line is the reply that started it.
      inherited = context.forkable.get(reply);
    }
  }

  function correctLatest(): void {
    if (!latest?.reply || latest.request.isRecorded) return;
    const { request, reply } = latest;
    const { system, tools, partial } = start.get();
    request.body = { ...request.body, system, tools };
    request.origin = { ...request.origin, partial };
    const { body, origin } = request;
    context.corrected({ request: reply, body, origin });
  }

  return {
    requestOf(line) {
      const recorded = requests.get(line.requestRef);
      const { body, partial, breakpoint } = recorded ??
        fromLines(asText(asJson(line.message).model));
      const origin = {
        thread: inherited?.request.origin.thread ?? name,
        client: asText(line.version) || undefined,
        partial,
        breakpoint,
      };
      const [isRecorded, started] = [Boolean(recorded), recorded?.started];
      latest = { request: { body, origin, isRecorded, started } };
      return latest.request;
    },
    add(line, reply) {
      if (reply) noteReply(line, reply);
      conversation.add(line, reply);
      requests.add(line);
      if (start.add(line)) correctLatest();
    },
  };
}
