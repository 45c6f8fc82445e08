/** Gathers the lines of one session into replies, whatever ids they have and wherever they are copied. */
import { asJson, asList, asText, isCount, type Json } from "../base/json.ts";
import { timeOf } from "../claude_code/transcript/lines.ts";
import type { Reply } from "../ledger/turn.ts";
import { addWritten } from "../ledger/unreported_output.ts";
import { billOf, isFreeRefusal, promptTokens } from "../pricing/bill.ts";
import { fingerprint } from "../prompt/fingerprint.ts";
import { isSelected, type ReplySelection } from "./selection.ts";
import type { ThreadState } from "./thread_state.ts";
import type { KeyedItem } from "./session_record.ts";

/** A reply, as far as its lines have been read. */
export interface HeldReply extends Reply {
  /** Its turn's number in the ledger. */
  request: number;
  usage: Json;
  item: KeyedItem;
  /** A fingerprint of its first line's time and content, which only a copy shares. */
  opening: number;
  /** The thread that it was first seen in. */
  thread: ThreadState;
}

export interface Replies {
  all: HeldReply[];
  /** The reply that a line belongs to, which is made if it is the first. */
  take(line: Json, thread: ThreadState): { reply: HeldReply; isNew: boolean };
}

export function createReplies(session: string): Replies {
  const all: HeldReply[] = [];
  const byKey = new Map<number, HeldReply>();
  const lineKeys = new Set<number>();
  /** The replies that have one id and prompt size, whichever agent they are of. */
  const alike = new Map<number, HeldReply[]>();

  function take(line: Json, thread: ThreadState): ReturnType<Replies["take"]> {
    const message = asJson(line.message);
    const usage = asJson(message.usage);
    const { id } = message;
    const bill = billOf(usage);
    // A relay can give every reply one id, so the id alone proves nothing.
    const seed = fingerprint(asText(id));
    const keyOf = (value: unknown) => value ? fingerprint(value, seed) : 0;
    const lineKey = keyOf(line.uuid);
    const prompt = id && promptTokens(bill);
    const sessionId = asText(line.sessionId ?? line.session_id) || session;
    const sizeKey = keyOf(prompt && `${prompt} ${sessionId}`);
    const agent = thread.subagent && (thread.subagent.id || thread.name);
    const keys = [
      keyOf(line.requestId),
      lineKey,
      agent && sizeKey ? fingerprint(agent, sizeKey) : sizeKey,
    ].filter(Boolean);
    const known = keys.map((key) => byKey.get(key)).find(Boolean) ??
      copiedReply(alike.get(sizeKey), line, thread) ??
      (id && thread.open === id ? all[thread.latest! - 1] : undefined);
    const reply = known ?? begin(line, message, thread);
    if (!known && sizeKey) alike.getOrInsert(sizeKey, []).push(reply);
    const { item } = reply;
    for (const key of keys.filter((key) => !byKey.has(key))) {
      byKey.set(key, reply);
      item.keys.push(key);
    }
    [thread.latest, thread.open] = [reply.request, id];

    // A reply's early lines have a stale `output_tokens`.
    const addsIterations = usage.iterations && bill.output === item.output;
    if (!known || bill.output > item.output || addsIterations) {
      [reply.usage, item.output] = [withoutEmptyFields(usage), bill.output];
    }
    item.stopped ||= Boolean(message.stop_reason);
    item.audited &&= thread.isAudit;
    reply.missReason ??= missReasonOf(message);
    reply.uncharged = !item.output && isFreeRefusal(message);
    if (reply.thread === thread && !lineKeys.has(lineKey)) {
      reply.written = addWritten(
        asList(message.content),
        reply.model,
        reply.written,
      );
    }
    if (lineKey) lineKeys.add(lineKey);
    return { reply, isNew: !known };
  }

  function begin(line: Json, message: Json, thread: ThreadState): HeldReply {
    const [time, model] = [timeOf(line), asText(message.model)];
    const reply: HeldReply = {
      request: all.length + 1,
      status: 200,
      model,
      started: time,
      replied: time,
      complete: true,
      usage: {},
      opening: openingOf(line),
      item: {
        keys: [],
        time,
        model,
        output: 0,
        stopped: false,
        audited: thread.isAudit,
      },
      thread,
    };
    all.push(reply);
    return reply;
  }

  return { all, take };
}

/**
 * Parallel agents behind a relay can get replies with one id and prompt size.
 * So another agent's line is a copy only if it says the same at the same time,
 * as a side question's does. The audit log copies every agent, at its own times.
 */
function copiedReply(
  candidates: HeldReply[] = [],
  line: Json,
  { isAudit }: ThreadState,
): HeldReply | undefined {
  if (isAudit || !candidates.length) return candidates[0];
  const opening = openingOf(line);
  return candidates.find((reply) => reply.opening === opening);
}

function openingOf({ timestamp, message }: Json): number {
  return fingerprint([timestamp, asJson(message).content]);
}

/** A reply as the ledger takes it, with what the period and the other sessions say. */
export function replyIn(selection: ReplySelection, held: HeldReply): Reply {
  const { item, usage } = held;
  const final = item.keys.map((key) => selection.finals.get(key)).find(Boolean);
  return {
    ...held,
    foreign: !isSelected(item, selection),
    usage: final ? { ...usage, output_tokens: final.output } : usage,
    stopped: (final ?? item).stopped,
  };
}

/** Drops the empty fields of a usage, since a history keeps one for every reply. */
function withoutEmptyFields(usage: Json): Json {
  const says = (value: unknown): boolean =>
    typeof value === "object" && value
      ? Object.values(value).some(says)
      : Boolean(value) && value !== "standard";
  return Object.fromEntries(
    Object.entries(usage).filter(([, value]) => isCount(value) || says(value)),
  );
}

function missReasonOf({ diagnostics }: Json): string | undefined {
  const reason = asJson(diagnostics).cache_miss_reason;
  return asText(asJson(reason).type ?? reason) || undefined;
}
