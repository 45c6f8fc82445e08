/** Gives each reply its labels: its branch, its subagent, the prompt that led to it. */
import { PROMPT_LABEL_CHARS } from "../../limits.ts";
import { asJson, asList, asText, type Json } from "../base/json.ts";
import { maskSecrets, maskStart } from "../base/secrets.ts";
import { sliceWhole } from "../base/text.ts";
import { elapsed } from "../base/time.ts";
import { DEFAULT_AGENT } from "../claude_code/settings/switches.ts";
import { blocksOf } from "../claude_code/transcript/conversation.ts";
import { timeOf, typedText } from "../claude_code/transcript/lines.ts";
import type { ReplyLabels, TypedPrompt } from "../ledger/turn.ts";
import type { HeldReply } from "./replies.ts";
import type { Subagent, ThreadState } from "./thread_state.ts";

export interface Labeller {
  /** Takes each line. `reply` is set for a line of one. */
  note(line: Json, thread: ThreadState, reply?: HeldReply): void;
  /** A subagent's task, or else its type. Empty if neither is known. */
  taskOf(subagent: Subagent): string;
  /** The labels of all replies, in their order. A subagent's can change with later lines. */
  labelsOf(replies: HeldReply[]): ReplyLabels[];
}

/** A call that started a subagent. */
interface Call {
  input: Json;
  reply: HeldReply;
}

export function createLabeller(): Labeller {
  /** A line can be written twice, so prompts are told apart by their time and text. */
  const typed = new Map<string, TypedPrompt>();
  /** What a reply's first line says. */
  const own = new Map<HeldReply, ReplyLabels>();
  /** By the call's id, by the subagent's id, and by its first words. */
  const calls = new Map<unknown, Call>();
  let prompt: TypedPrompt | null = null;

  function note(line: Json, thread: ThreadState, reply?: HeldReply): void {
    const { content } = asJson(line.message);
    if (reply) {
      own.getOrInsertComputed(reply, () => ({
        branch: maskSecrets(asText(line.gitBranch)) || null,
        version: asText(line.version) || null,
        agent: thread.subagent ? asText(line.attributionAgent) || null : "main",
        skill: maskSecrets(asText(line.attributionSkill)) || null,
        effort: maskSecrets(asText(line.effort)) || null,
        entrypoint: maskSecrets(asText(line.entrypoint)) || null,
        prompt,
      }));
      for (const { id, name, input } of asList(content)) {
        if (name !== "Agent" && name !== "Task") continue;
        const call = { input: asJson(input), reply };
        calls.set(id, call).set(asText(call.input.prompt).trim(), call);
      }
    }
    if (line.type === "user") noteResult(line, thread);
    const text = thread.subagent ? undefined : typedText(line);
    if (text === undefined) return;
    const start = sliceWhole(
      maskStart(text, PROMPT_LABEL_CHARS),
      0,
      PROMPT_LABEL_CHARS,
    );
    const started = timeOf(line);
    prompt = typed.getOrInsert(`${started} ${start}`, {
      id: typed.size + 1,
      text: start,
      started,
    });
  }

  /** A subagent is tied to its call by the call's result, or by its own first words. */
  function noteResult(line: Json, { subagent }: ThreadState): void {
    const [first = {}] = blocksOf(asJson(line.message).content);
    const { agentId } = asJson(line.toolUseResult);
    const call = calls.get(first.tool_use_id);
    if (agentId && call) calls.getOrInsert(agentId, call);
    if (subagent) subagent.opening ??= asText(first.text).trim();
  }

  function callOf({ call, id, opening }: Subagent): Call | undefined {
    return [call, id, opening].filter(Boolean).map((key) => calls.get(key))
      .find(Boolean);
  }

  function labelsOf(replies: HeldReply[]): ReplyLabels[] {
    const done = new Map<HeldReply, ReplyLabels>();
    const promptOf = new Map<Subagent, TypedPrompt | null>();
    const prompts = [...typed.values()];
    let last: ReplyLabels | undefined;

    function ofSubagent(reply: HeldReply, subagent: Subagent): ReplyLabels {
      const labels = own.get(reply)!;
      const call = callOf(subagent);
      const called = call &&
        (asText(call.input.subagent_type) || DEFAULT_AGENT);
      return {
        ...labels,
        agent: maskSecrets(subagent.type || labels.agent || called || "") ||
          null,
        modelWasNamed: call && Boolean(call.input.model),
        prompt: promptOf.getOrInsertComputed(
          subagent,
          () =>
            done.get(call?.reply!)?.prompt ??
              prompts.findLast(({ started }) =>
                elapsed(started, reply.replied)! >= 0
              ) ?? null,
        ),
      };
    }

    for (const reply of replies) {
      const { subagent } = reply.thread;
      const labels = {
        ...subagent ? ofSubagent(reply, subagent) : own.get(reply)!,
        account: reply.item.account,
      };
      done.set(reply, last = last && isSame(last, labels) ? last : labels);
    }
    return [...done.values()];
  }

  return {
    note,
    labelsOf,
    taskOf(subagent) {
      const { description, subagent_type } = callOf(subagent)?.input ?? {};
      return subagent.task || asText(description) || subagent.type ||
        asText(subagent_type);
    },
  };
}

function isSame(a: ReplyLabels, b: ReplyLabels): boolean {
  return (Object.keys({ ...a, ...b }) as (keyof ReplyLabels)[])
    .every((name) => a[name] === b[name]);
}
