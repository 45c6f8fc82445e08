/** Gathers the lines of one session into replies, whatever ids they have and wherever they are copied. */
import { asJson, asList, asText, isCount, type Json } from "../base/json.ts";
import { timeOf } from "../claude_code/transcript/lines.ts";
import type { Reply } from "../ledger/turn.ts";
import { billOf, promptTokens } from "../pricing/bill.ts";
import { fingerprint } from "../prompt/fingerprint.ts";
import { isSelected, type ReplySelection } from "./selection.ts";
import type { ThreadState } from "./thread_state.ts";
import type { KeyedItem } from "./session_record.ts";

/** A reply, as far as its lines have been read. */
export interface HeldReply extends Reply {
  /** Its turn's number in the ledger. */
  request: number;
  usage: Json;
  content: Json[];
  item: KeyedItem;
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
    const keys = [
      keyOf(line.requestId),
      lineKey,
      keyOf(
        prompt &&
          `${prompt} ${asText(line.sessionId ?? line.session_id) || session}`,
      ),
    ].filter(Boolean);
    const known = keys.map((key) => byKey.get(key)).find(Boolean) ??
      (id && thread.open === id ? all[thread.latest! - 1] : undefined);
    const reply = known ?? begin(line, message, thread);
    const { item } = reply;
    for (const key of keys.filter((key) => !byKey.has(key))) {
      byKey.set(key, reply);
      item.keys.push(key);
    }
    [thread.latest, thread.open] = [reply.request, id];

    // A reply's early lines have a stale `output_tokens`.
    if (!known || bill.output > item.output) {
      [reply.usage, item.output] = [withoutEmptyFields(usage), bill.output];
    }
    item.stopped ||= Boolean(message.stop_reason);
    item.audited &&= thread.isAudit;
    reply.missReason ??= missReasonOf(message);
    reply.uncharged = message.stop_reason === "refusal" && !item.output;
    if (reply.thread === thread && !lineKeys.has(lineKey)) {
      for (const block of asList(message.content)) reply.content.push(block);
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
      content: [],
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
