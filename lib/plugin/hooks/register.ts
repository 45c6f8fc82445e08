/**
 * `/tokens` inside Claude Code: runs `claudetto-capture history` and prints
 * what it says, or sets the guard. Claude Code loads this folder by itself, with
 * neither Deno nor Node.
 */
import type { Engine, On, Typed } from "./engine.ts";
import { enableGuard, registerGuard } from "./guard.ts";
import { describeLimit, parseLimit } from "./guard_rules.ts";

interface Answer {
  text: string;
  exitCode: number;
}

const PROGRAM = "claudetto-capture";
/** Claude Code indents a command's output by this much. */
const INDENT = 5;
/** Room for a first reading of gigabytes. This file cannot import limits.ts. */
const TIMEOUT_MS = 300_000;
/** An older Claude Code ignores `isTextDisplayOnly`, and sends the output to the model. */
const OLDEST_CLIENT = "2.1.326";

const USAGE = "[all] [flags] | guard [DOLLARS | off]";
const UNKNOWN_WORD = `Usage: /tokens ${USAGE}\n/tokens --help lists the flags.`;
const NOT_INSTALLED =
  `/tokens needs the ${PROGRAM} command on the PATH. To install it, run this in a checkout:\n` +
  "  npm install -g --install-links .";
const NO_LIVE =
  `--live would never return. Run it in a terminal of its own:\n  ${PROGRAM} history --live`;
const TOO_OLD =
  `/tokens needs Claude Code ${OLDEST_CLIENT}: this one would add its output to your prompt.\n` +
  `Update it, or run this in a terminal:\n  ${PROGRAM} history --session latest`;
const CUT_SHORT =
  `\nClaude Code shows no more than this. For all of it, run ${PROGRAM} history in a terminal.\n`;
const NO_REPLY =
  "This session has no reply yet. /tokens all shows the earlier ones.";
const BAD_AMOUNT =
  "The guard takes dollars from 0.01 to 999999, as in /tokens guard 2.50, or off.\nNothing was changed.";

export function register(on: On): void {
  let drawsMarkdown = false;
  registerGuard(on);

  on("session.start", async ($, e, next) => {
    drawsMarkdown = Boolean(e.surface);
    if (e.isInteractive && !await isTooOld($)) enableGuard();
    await $.command.register({
      name: "tokens",
      description: "What this session has cost, and where that went",
      argumentHint: USAGE,
    });
    return next(e);
  });

  on("command.run", { command: "tokens" }, async ($, e) => {
    const { text, exitCode } = await answer($, e);
    return {
      // The first line follows the plugin's name, which would shift a table.
      text: `\n${drawsMarkdown ? codeBlock(text) : text}`,
      exitCode,
      isTextDisplayOnly: true,
    };
  });
}

async function answer(
  $: Engine,
  { args, presentation }: Typed,
): Promise<Answer> {
  if (await isTooOld($)) return { text: TOO_OLD, exitCode: 1 };
  const words = wordsOf(args);
  if (words[0] === "guard") return setGuard($, words.slice(1).join(" "));
  const all = words[0] === "all";
  if (!all && words[0] && !words[0].startsWith("-")) {
    return { text: UNKNOWN_WORD, exitCode: 2 };
  }
  const flags = words.slice(all ? 1 : 0);
  if (flags.includes("--live")) return { text: NO_LIVE, exitCode: 2 };
  // Of a flag that is given twice the last counts, so the user's come last.
  const argv = [
    ...[PROGRAM, "history", "--columns", `${presentation.columns - INDENT}`],
    ...all ? [] : ["--session", await $.session.id()],
    ...flags,
  ];
  try {
    const { stdout, stderr, exitCode, isStdoutTruncated } = await $.process
      .run(argv, { timeoutMs: TIMEOUT_MS });
    const isNew = exitCode === 1 && !all && !await hasReply($);
    const printed = stdout + (isStdoutTruncated ? CUT_SHORT : "") + stderr;
    return { text: isNew ? NO_REPLY : printed.trimEnd(), exitCode };
  } catch (error) {
    const why = (error as Error).message;
    return { text: why.includes("ENOENT") ? NOT_INSTALLED : why, exitCode: 1 };
  }
}

/** Stores the guard's limit if one was typed, and says what is set. */
async function setGuard($: Engine, typed: string): Promise<Answer> {
  const limit = typed ? parseLimit(typed) : Number(await $.store.get("limit"));
  if (limit === undefined) return { text: BAD_AMOUNT, exitCode: 2 };
  if (typed) await $.store.set("limit", limit);
  return { text: describeLimit(limit), exitCode: 0 };
}

async function isTooOld($: Engine): Promise<boolean> {
  const { version } = await $.session.version();
  return version.localeCompare(OLDEST_CLIENT, "en", { numeric: true }) < 0;
}

async function hasReply($: Engine): Promise<boolean> {
  return (await $.session.messages()).some(({ role }) => role === "assistant");
}

/** Splits at spaces outside quotes. Nothing else of a shell applies. */
function wordsOf(typed: string): string[] {
  const words = typed.match(/(?:"[^"]*"|'[^']*'|\S)+/g) ?? [];
  return words.map((word) => word.replace(/"([^"]*)"|'([^']*)'/g, "$1$2"));
}

/** Keeps a text from being read as Markdown, whatever fences it holds. */
function codeBlock(text: string): string {
  let fence = "```";
  while (text.includes(fence)) fence += "`";
  return `${fence}\n${text}\n${fence}`;
}
