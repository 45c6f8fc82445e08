/**
 * The guard holds a costly prompt and asks the user whether to go on. Claude
 * Code skips a hook that fails, so a fault here lets the request through.
 */
import type { Beginning, Engine, On, Step, Submission } from "./engine.ts";
import * as rules from "./guard_rules.ts";

/** The question about a cost waits this long for its cause, and then does without. */
const CAUSE_MS = 2_000;
/** The price of a cold prompt is what the user decides by, so it is worth a longer wait. */
const PRICE_MS = 10_000;
/** One spell of waiting, well within the 10 seconds that a hook may take. */
const WAIT_MS = 2_000;
const STOPPED = "The user stopped this subagent before it finished.";

let isEnabled = false;
/** How the conversation began, until its next request makes that out of date. */
let beginning: Beginning | undefined;
/** The main conversation works for the prompt that was typed last. */
let latest = rules.newPrompt(Date.now());
let mainTurnId = "";
/** The prompt that started each subagent or workflow, by its id. */
const promptOfTask = new Map<string, rules.Prompt>();
/** How much of the session's cost has been accounted for. */
let countedUsd: number | undefined;
/** The open question. It settles once the answer has been acted on. */
let question: Promise<void> | undefined;

/** The guard does nothing until it is told that the session can ask a question. */
export function enableGuard(): void {
  isEnabled = true;
}

export function registerGuard(on: On): void {
  on("classic.SessionStart", (_$, e, next) => {
    if (e.source !== "compact") {
      beginning = e;
      startCount();
    }
    return next(e);
  });

  on("prompt.submit", async ($, e, next) => {
    if (!isEnabled) return next(e);
    if (isAboutStoppedTask(e)) {
      return next({ ...e, text: rules.asStoppedByUser(e.text) });
    }
    if (!rules.isTyped(e)) return next(e);
    if (!e.command && !e.turnId && await declinesColdPrompt($)) {
      // Claude Code puts a dropped prompt back in the input box.
      return { drop: "it was not sent. /clear starts a new conversation." };
    }
    startCount();
    return next(e);
  });

  // Some commands start a subagent without submitting a prompt.
  on("command.run", (_$, e, next) => {
    if (latest.isStopped) startCount();
    return next(e);
  });

  on("turn.start", async ($, e, next) => {
    if (!isEnabled) return next(e);
    if (e.agentId) {
      const agent = (await $.agent.list()).find(({ id }) => id === e.agentId);
      promptOfTask.set(e.agentId, promptOf(agent?.parentId));
    } else {
      mainTurnId = e.turnId;
      // The news that a task was stopped must not set Claude going again.
      const isNews = e.text.startsWith("<task-notification>");
      if (latest.isStopped && !isNews) startCount();
    }
    return next(e);
  });

  on("tool.call", { tool: "Workflow" }, async (_$, e, next) => {
    const launched = await next(e);
    const id = launched.result?.taskId;
    if (id) promptOfTask.set(id, promptOf(e.agentId));
    return launched;
  });

  on("turn.step", async function* ($, e, next) {
    if (!isEnabled) return yield* next(e);
    const prompt = promptOf(e.agentId);
    countedUsd ??= await sessionCost($);
    await holdStep($, e, prompt, next.signal);
    if (prompt.isStopped) {
      if (!next.signal.aborted) await stop($, e, prompt);
      // A subagent that could not be stopped ends here, with this as its result.
      if (e.agentId) yield { kind: "text", index: 0, text: STOPPED };
      return { ...e, answer: "", toolUses: [], stopReason: null, usage: null };
    }
    if (!e.agentId) beginning = undefined;
    const reply = yield* next(e);
    const usd = await sessionCost($);
    prompt.usd += usd - (countedUsd ?? usd);
    prompt.turns++;
    countedUsd = usd;
    return reply;
  });

  // A hook is skipped after 10 seconds of its own, but time in a call to the
  // engine is free. So a held step waits by reading this key, again and again.
  on("store.get", { key: "wait" }, async ($, e, next) => {
    await Promise.race([question, $.clock.sleep(WAIT_MS)]);
    return next(e);
  });

  on("session.append", { door: "tool-result" }, (_$, e, next) => {
    if (!latest.isStopped) return next(e);
    const content = rules.asStoppedByUser(JSON.stringify(e.message.content));
    return next({
      ...e,
      message: { ...e.message, content: JSON.parse(content) },
    });
  });
}

function startCount(): void {
  latest = rules.newPrompt(Date.now());
  countedUsd = undefined;
}

function promptOf(taskId = ""): rules.Prompt {
  return promptOfTask.get(taskId) ?? latest;
}

function isAboutStoppedTask({ origin, text }: Submission): boolean {
  return origin.kind === "task-notification" &&
    [...promptOfTask].some(([id, { isStopped }]) =>
      isStopped && text.includes(id)
    );
}

async function sessionCost($: Engine): Promise<number> {
  return (await $.session.usage()).cost?.usd ?? 0;
}

/** Returns once no question is open, and none is due for this prompt. */
async function holdStep(
  $: Engine,
  step: Step,
  prompt: rules.Prompt,
  signal: AbortSignal,
): Promise<void> {
  const limit = Number(await $.store.get("limit"));
  while (!signal.aborted) {
    if (question) await $.store.get("wait");
    else if (!rules.isQuestionDue(prompt, limit)) return;
    else {
      question = askAboutCost($, step, prompt);
      await question.finally(() => question = undefined);
    }
  }
}

async function askAboutCost(
  $: Engine,
  step: Step,
  prompt: rules.Prompt,
): Promise<void> {
  const since = new Date(prompt.startedAt).toISOString();
  const flags = ["--since", since, "--by", "owner"];
  const rows = await readHistory($, flags, CAUSE_MS);
  const answer = await ask($, rules.costQuestion(prompt, rows), [
    rules.STOP,
    rules.GO_ON,
    rules.GO_ON_UNASKED,
  ]);
  Object.assign(prompt, rules.afterAnswer(prompt, answer));
  if (!prompt.isStopped) return;
  $.ui.log("The guard stopped this prompt.");
  await stop($, step, prompt);
}

/** Ends a prompt's tasks and its turn. Those that have ended already refuse, which is fine. */
async function stop(
  $: Engine,
  { agentId }: Step,
  prompt: rules.Prompt,
): Promise<void> {
  // Once this step's own agent or a parent of it is stopped, it can stop no other.
  const others = [...promptOfTask.keys()].reverse()
    .filter((id) => id !== agentId && promptOf(id) === prompt);
  for (const task_id of agentId ? [...others, agentId] : others) {
    await $.tool.call({ tool: "TaskStop", task_id }).catch(() => {});
  }
  if (prompt === latest) {
    await $.turn.abort({ turnId: mainTurnId }).catch(() => {});
  }
}

async function declinesColdPrompt($: Engine): Promise<boolean> {
  if (!await $.store.get("limit")) return false;
  const usage = await $.session.usage();
  if (!rules.mayBeCold(usage)) return false;
  const history = await readHistory($, [], PRICE_MS);
  const text = rules.coldQuestion(usage, beginning, history, Date.now());
  if (!text) return false;
  return await ask($, text, [rules.DO_NOT_SEND, rules.SEND]) !== rules.SEND;
}

/** Esc counts as the first choice. A question that cannot be shown counts as the second. */
async function ask(
  $: Engine,
  text: string,
  options: [string, string, ...string[]],
): Promise<string> {
  try {
    return await $.ui.ask(text, { header: "Guard", options });
  } catch (error) {
    const why = rules.whyUnanswered(String(error));
    if (why === "esc") return options[0];
    // Claude Code can be set to close a question when nobody is there.
    if (why === "timeout") return ask($, text, options);
    $.ui.log(`The guard could not ask, and so held nothing: ${text}`);
    return options[1];
  }
}

/** Gives this session's lines, or none if the command is missing, fails or is slow. */
async function readHistory(
  $: Engine,
  flags: string[],
  timeoutMs: number,
): Promise<rules.HistoryLine[]> {
  try {
    const { stdout, exitCode } = await $.process.run(
      [
        ...["claudetto-capture", "history", "--json"],
        ...["--session", await $.session.id(), ...flags],
      ],
      { timeoutMs },
    );
    if (exitCode) return [];
    return stdout.trim().split("\n").map((line) => JSON.parse(line));
  } catch {
    return [];
  }
}
