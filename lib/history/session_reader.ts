/** Reads the transcripts of one session into a ledger, as far as they go. */
import { asJson, type Json } from "../base/json.ts";
import { blocksOf } from "../claude_code/transcript/conversation.ts";
import {
  autoCompactedAt,
  isReply,
  isScripted,
  searchesOn,
  subagentResultOn,
  timeOf,
} from "../claude_code/transcript/lines.ts";
import { type Refusal, refusalOn } from "../claude_code/transcript/refusals.ts";
import {
  ownerInRepository,
  worktreeEntered,
} from "../claude_code/transcript/worktrees.ts";
import { savingsIn } from "../findings/findings.ts";
import { createLedger } from "../ledger/ledger.ts";
import { addUnreportedOutput, priceTurn } from "../ledger/priced_turn.ts";
import type { SessionAnalysis } from "../ledger/summary.ts";
import { bareModel, type Prices } from "../pricing/prices.ts";
import { createAccounts } from "./accounts.ts";
import { createLabeller } from "./labels.ts";
import { createReplies, type HeldReply, replyIn } from "./replies.ts";
import {
  costBeyondReplies,
  type Mark,
  markCollector,
  openingTotal,
  type ReplyCost,
} from "./running_totals.ts";
import { isCopy, isSelected, type ReplySelection } from "./selection.ts";
import { followSession } from "./session_lines.ts";
import { recordedItems, type SessionRecord } from "./session_record.ts";
import type { Session } from "./sessions.ts";
import { createThread, type Thread } from "./thread.ts";
import type { ThreadState } from "./thread_state.ts";
import type { Transcript } from "./transcript_outline.ts";
import { createUses } from "./uses.ts";

export interface SessionReader {
  /** Takes in what was added to these files since the last call. */
  read(files: Transcript[]): SessionRecord;
  /** Whether these files still hold all that was read: none is gone or rewritten. */
  canGoOn(files: Transcript[]): boolean;
  analyse(selection: ReplySelection): SessionAnalysis;
}

/** Without `keptTokens`, every part keeps its text. */
export function openSession(
  session: Session,
  prices: Prices,
  keptTokens?: number,
): SessionReader {
  const { id, project, repository, worktree } = session;
  const worktrees = worktree ? [worktree] : [];
  const ledger = createLedger(savingsIn, {
    prices,
    rename: (owner) => ownerInRepository(owner, worktrees),
    keptTokens,
  });
  const [replies, labeller] = [createReplies(id), createLabeller()];
  const uses = createUses();
  const lines = followSession(take);
  const threads = new Map<ThreadState, Thread>();
  const context = {
    forkable: new Map(),
    damaged: () => void damaged++,
    corrected: ledger.add,
  };
  /** The results whose searches were counted, by their call's id. */
  const searched = new Set<unknown>();
  const accounts = createAccounts();
  const refusals: Refusal[] = [];
  /** By the id of each subagent that was started, the reply that started it. */
  const subagentCalls = new Map<string, HeldReply>();
  const autoCompactions: { time: number; tokens: number }[] = [];
  const marks: Mark[] = [];
  const collectMarks = markCollector(marks);
  let [damaged, isFork, justCompacted] = [0, false, false];
  let headless: boolean | undefined;

  function take(line: Json, state: ThreadState): void {
    const thread = threads.getOrInsertComputed(
      state,
      () => createThread(state.name, context),
    );
    const reply = isReply(line) ? takeReply(line, state, thread) : undefined;
    if (line.type === "user") {
      if (state.latest) noteResult(line, replies.all[state.latest - 1]);
      state.open = undefined;
    }
    if (reply || line.type !== "assistant") uses.note(line, reply?.item);
    if (state.name === session.files[0].path) noteMain(line, reply);
    const refusal = refusalOn(line);
    if (refusal) refusals.push(refusal);
    labeller.note(line, state, reply);
    thread.add(line, reply?.request);
  }

  function takeReply(
    line: Json,
    state: ThreadState,
    thread: Thread,
  ): HeldReply | undefined {
    const { id, usage } = asJson(line.message);
    const hasId = id || line.requestId || line.uuid;
    if (!hasId || typeof asJson(usage).input_tokens === "string") {
      return void damaged++;
    }
    const { reply, isNew } = replies.take(line, state);
    if (!isNew) return reply;
    const { body, origin, isRecorded, started } = thread.requestOf(line);
    reply.started = started ?? reply.started;
    if (state.subagent) origin.task = labeller.taskOf(state.subagent);
    // Its request is recorded in another session.
    else if (line.requestRef && !isRecorded) isFork = true;
    ledger.add({ request: reply.request, body, origin });
    return reply;
  }

  /** Notes the subagent or the web searches that a result of this reply's calls records. */
  function noteResult(line: Json, reply: HeldReply): void {
    const subagent = subagentResultOn(line);
    if (subagent) subagentCalls.getOrInsert(subagent, reply);
    const searches = searchesOn(line);
    if (!searches) return;
    const call = blocksOf(asJson(line.message).content)[0]?.tool_use_id ??
      line.uuid;
    if (searched.has(call)) return;
    searched.add(call);
    reply.searches = (reply.searches ?? 0) + searches;
  }

  function noteMain(line: Json, reply?: HeldReply): void {
    collectMarks(line);
    accounts.note(line);
    if (line.entrypoint) headless ??= isScripted(line.entrypoint);
    if (reply || line.subtype === "compact_boundary") justCompacted = !reply;
    const tokens = autoCompactedAt(line);
    const time = tokens && timeOf(line);
    if (time) autoCompactions.push({ time, tokens });
    const entered = worktreeEntered(line);
    if (entered && !worktrees.some(({ path }) => path === entered.path)) {
      worktrees.push(entered);
    }
  }

  /** Prices a reply as the client would have. */
  function listCost(held: HeldReply, selection: ReplySelection): ReplyCost {
    const { request, started, model } = held;
    const reply = { ...replyIn(selection, held), model: bareModel(model) };
    const turn = priceTurn({ request, reply }, new Map());
    addUnreportedOutput(turn, ledger.unreportedOutput(request));
    return { started, ...turn.total };
  }

  /** The oldest clients do not name their subagents, so one with no id may be any. */
  function missingSubagents(selection: ReplySelection): number {
    const ids = [...threads.keys()].flatMap(({ subagent }) =>
      subagent?.id ?? []
    );
    const found = new Set(ids);
    const missing = [...subagentCalls].filter(([id, { item }]) =>
      !found.has(id) && isSelected(item, selection)
    );
    return found.has("") ? 0 : missing.length;
  }

  function analyse(selection: ReplySelection): SessionAnalysis {
    const labels = labeller.labelsOf(replies.all);
    replies.all.forEach((held, at) =>
      ledger.add({
        request: held.request,
        reply: { ...replyIn(selection, held), labels: labels[at] },
      })
    );
    // So that a session that was followed has the sizes of one that is read at once.
    const byThread = replies.all.toSorted((a, b) =>
      lines.placeOf(a.thread) - lines.placeOf(b.thread)
    );
    const { summary, detail } = ledger.read(
      { kind: "session", id, project, repository, headless },
      uses.usedIn(selection),
      byThread.map(({ request }) => request),
    );
    const beyondReplies = costBeyondReplies(
      marks,
      replies.all.filter(({ item }) => marks.length && !isCopy(item, selection))
        .map((held) => listCost(held, selection)),
      (mark) => isSelected(mark, selection),
      (mark) => openingTotal(mark, selection.earlierTotals, isFork),
    );
    const autoCompaction = autoCompactions
      .findLast(({ time }) => time < selection.filter.until);
    return {
      summary: {
        ...summary,
        beyondReplies,
        justCompacted,
        autoCompaction,
        missingSubagents: missingSubagents(selection),
      },
      detail,
    };
  }

  return {
    read(files) {
      lines.read(files);
      const items = [
        ...replies.all.map(({ item }) => item),
        ...uses.items(),
        ...marks,
      ];
      for (const item of items) item.account = accounts.at(item.time);
      return {
        ...recordedItems(items),
        totals: marks.map(({ start, dollars }) => ({ start, dollars })),
        refusals: refusals.map((one) => ({
          ...one,
          account: accounts.at(one.hit),
        })),
        damage: damaged + lines.damage(),
        unreadable: lines.unreadable(),
      };
    },
    canGoOn: lines.canGoOn,
    analyse,
  };
}
