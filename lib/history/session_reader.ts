/** Reads the transcripts of one session into a ledger, as far as they go. */
import { asJson, type Json } from "../base/json.ts";
import { blocksOf } from "../claude_code/transcript/conversation.ts";
import {
  autoCompactedAt,
  isHeadless,
  isReply,
  type LimitHit,
  limitHitOn,
  searchesOn,
  timeOf,
} from "../claude_code/transcript/lines.ts";
import {
  ownerInRepository,
  worktreeEntered,
} from "../claude_code/transcript/worktrees.ts";
import { savingsIn } from "../findings/findings.ts";
import { createLedger } from "../ledger/ledger.ts";
import { addUnreportedOutput, priced } from "../ledger/priced_turn.ts";
import type { SessionAnalysis } from "../ledger/summary.ts";
import { dollarsOf } from "../pricing/amount.ts";
import { bareModel, type Prices } from "../pricing/prices.ts";
import { createLabeller } from "./labels.ts";
import { createReplies, type HeldReply, replyIn } from "./replies.ts";
import {
  type Mark,
  markCollector,
  openingTotal,
  type Spent,
  unrecordedCost,
} from "./running_totals.ts";
import { counts, isCopy, type Scope } from "./scope.ts";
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
  analyse(scope: Scope): SessionAnalysis;
}

export function openSession(session: Session, prices: Prices): SessionReader {
  const { id, project, repository, worktree } = session;
  const worktrees = worktree ? [worktree] : [];
  const ledger = createLedger(
    savingsIn,
    prices,
    (owner) => ownerInRepository(owner, worktrees),
  );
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
  const limitHits: LimitHit[] = [];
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
      noteSearches(line, state);
      state.open = undefined;
    }
    if (reply || line.type !== "assistant") uses.note(line, reply?.item);
    if (state.name === session.files[0].path) noteMain(line, reply);
    const hit = limitHitOn(line);
    if (hit) limitHits.push(hit);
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
    const { body, origin, started } = thread.requestOf(line);
    reply.started = started || reply.started;
    if (state.subagent) origin.task = labeller.taskOf(state.subagent);
    // Its request is recorded in another session.
    else if (line.requestRef && started === undefined) isFork = true;
    ledger.add({ request: reply.request, body, origin });
    return reply;
  }

  function noteSearches(line: Json, { latest }: ThreadState): void {
    const searches = searchesOn(line);
    if (!searches || !latest) return;
    const call = blocksOf(asJson(line.message).content)[0]?.tool_use_id ??
      line.uuid;
    if (searched.has(call)) return;
    searched.add(call);
    const reply = replies.all[latest - 1];
    reply.searches = (reply.searches ?? 0) + searches;
  }

  function noteMain(line: Json, reply?: HeldReply): void {
    collectMarks(line);
    headless ??= isHeadless(line);
    if (reply || line.subtype === "compact_boundary") justCompacted = !reply;
    const tokens = autoCompactedAt(line);
    if (tokens) autoCompactions.push({ time: timeOf(line), tokens });
    const entered = worktreeEntered(line);
    if (entered && !worktrees.some(({ path }) => path === entered.path)) {
      worktrees.push(entered);
    }
  }

  /** As the client would have priced it. */
  function spentOn(held: HeldReply, scope: Scope): Spent {
    const { request, started, model } = held;
    const reply = { ...replyIn(scope, held), model: bareModel(model) };
    const turn = priced({ request, reply }, new Map());
    addUnreportedOutput(turn, ledger.unreportedOutput(request));
    return { started, dollars: dollarsOf(turn.total) };
  }

  function analyse(scope: Scope): SessionAnalysis {
    const labels = labeller.labelsOf(replies.all);
    replies.all.forEach((held, at) =>
      ledger.add({
        request: held.request,
        reply: { ...replyIn(scope, held), labels: labels[at] },
      })
    );
    const analysis = ledger.read(
      { kind: "session", id, project, repository, headless },
      uses.blocksIn(scope),
    );
    const { summary } = analysis;
    for (const name of uses.uncalled) summary.uses.getOrInsert(name, 1);
    // A skill can run an agent with no call to it.
    for (const { labels } of summary.turns) {
      const { agent } = labels!;
      if (agent && agent !== "main") {
        summary.uses.getOrInsert(`agent:${agent}`, 1);
      }
    }
    summary.justCompacted = justCompacted;
    summary.autoCompaction = autoCompactions.findLast(({ time }) =>
      time < scope.cut.until
    );
    summary.unrecorded = unrecordedCost(
      marks,
      replies.all.filter(({ item }) => marks.length && !isCopy(item, scope))
        .map((held) => spentOn(held, scope)),
      (mark) => counts(mark, scope),
      (mark) => openingTotal(mark, scope.earlierTotals, isFork),
    );
    return analysis;
  }

  return {
    read(files) {
      lines.read(files);
      return {
        ...recordedItems([
          ...replies.all.map(({ item }) => item),
          ...uses.items(),
          ...marks,
        ]),
        totals: marks.map(({ start, dollars }) => ({ start, dollars })),
        limitHits: [...limitHits],
        damage: damaged + lines.damage(),
        unreadable: lines.unreadable(),
      };
    },
    canGoOn: lines.canGoOn,
    analyse,
  };
}
