import type { Budget } from "../sizing/budget.ts";
import type { Owner } from "../base/owner.ts";
import {
  type CommandLine,
  DASHES,
  readCommandLine,
  refuseTogether,
  restoreDashes,
} from "./command_line.ts";
import { misuse } from "../base/exit.ts";
import { type CommandName, COMMANDS, DEFAULT_PORT } from "./flags.ts";
import {
  type AppliedKind,
  readBudget,
  readColumns,
  readHeaderName,
  readKind,
  readOwner,
  readPort,
  readRequestNumber,
} from "./values.ts";
import { type QuestionArgs, questionArgs } from "./history_args.ts";
import { readPeriod } from "./when.ts";

export interface CaptureArgs {
  name: "capture";
  /** 0 for any free one. */
  port: number;
  out?: string;
  upstream?: string;
  sizes: "none" | "first" | "all";
  pack: boolean;
  dryRun: boolean;
  passHeaders: string[];
  budgets: Budget[];
  command: string[];
}

export interface SizeArgs {
  name: "size";
  file: string;
  upstream?: string;
  budgets: Budget[];
  json: boolean;
}

export interface DiffArgs {
  name: "diff";
  files: string[];
  json: boolean;
}

/** How `report` and `history` show their result. */
export interface ViewArgs {
  prices?: string;
  json: boolean;
  /** The width that tables must fit, in place of the terminal's. */
  columns?: number;
  html?: string;
  noText: boolean;
  /** The port to serve the page on; 0 for any free one. */
  live?: number;
}

export interface ReportArgs extends ViewArgs {
  name: "report";
  dir?: string;
  run?: string;
  all: boolean;
}

export interface HistoryArgs extends ViewArgs {
  name: "history";
  dirs: string[];
  question: QuestionArgs;
  cache: boolean;
}

export interface TrimArgs {
  name: "trim";
  scope: "local" | "user";
  /** Milliseconds since 1970. */
  since: number;
  apply: AppliedKind[];
  keep: Owner[];
  cut: Owner[];
  upstream?: string;
  count: boolean;
  write: boolean;
  undo: boolean;
  json: boolean;
  /** How to start the client. */
  command: string[];
}

export interface ShowArgs {
  name: "show";
  request: number;
  dir?: string;
  run?: string;
}

export type Args =
  | CaptureArgs
  | SizeArgs
  | DiffArgs
  | ReportArgs
  | HistoryArgs
  | TrimArgs
  | ShowArgs
  | { name: "help"; topic: CommandName }
  | { name: "version" };

const SUBCOMMANDS = [
  "history",
  "trim",
  "report",
  "size",
  "diff",
  "show",
] as const;

/** Throws a `Failure` with exit code 2 for a bad command line. */
export function readArgs(argv: string[]): Args {
  const name = SUBCOMMANDS.find((word) => word === argv[0]) ?? "capture";
  const rest = argv.slice(name === "capture" ? 0 : 1);
  const mayLackDashes = Deno.build.os === "windows" &&
    (name === "capture" || name === "trim");
  const line = readCommandLine(
    mayLackDashes ? restoreDashes(rest, COMMANDS[name]) : rest,
    COMMANDS[name],
  );
  const { last, all, has } = line;
  if (has("help")) return { name: "help", topic: name };
  if (has("version")) return { name: "version" };
  if (name === "capture") return captureArgs(line);
  if (name === "trim") return trimArgs(line);

  const words = [...line.words, ...line.after ?? []];
  const { words: [min, max], usage } = COMMANDS[name];
  if (words.length < min || words.length > max) {
    const fault = words.length < min
      ? `a ${name === "show" ? "request's number" : "file"} is missing`
      : `unexpected word ${hideLogin(words[max])}`;
    throw misuse(`${fault}. Usage: claudetto-capture ${usage}`);
  }
  const [json, run] = [has("json"), last("run")];
  switch (name) {
    case "diff":
      return { name, files: words, json };
    case "size": {
      const upstream = last("upstream");
      const budgets = all("budget").map(readBudget);
      return { name, file: words[0], upstream, budgets, json };
    }
    case "show":
      return { name, request: readRequestNumber(words[0]), dir: words[1], run };
    case "report":
      refuseTogether(line, "all", "run");
      return { name, dir: words[0], run, all: has("all"), ...viewArgs(line) };
    case "history":
      return {
        name,
        dirs: words,
        question: questionArgs(line),
        cache: !has("no-cache"),
        ...viewArgs(line),
      };
  }
}

function viewArgs(line: CommandLine): ViewArgs {
  const { all, last, has } = line;
  refuseTogether(line, "live", "json", "html");
  if (has("port") && !has("live")) throw misuse("--port needs --live");
  return {
    prices: last("prices"),
    json: has("json"),
    columns: all("columns").map(readColumns).at(-1),
    html: last("html"),
    noText: has("no-text"),
    live: has("live") ? all("port").map(readPort).at(-1) ?? 0 : undefined,
  };
}

function trimArgs(line: CommandLine): TrimArgs {
  const { words, after, all, last, has } = line;
  if (words.length) {
    throw misuse(
      `unexpected word ${
        hideLogin(words[0])
      }. How to start the client goes after ${DASHES}`,
    );
  }
  if (after && !after[0]) throw misuse("a command must follow --");
  refuseTogether(line, "undo", "write", "apply", "keep", "cut", "since");
  const scope = last("scope") ?? "local";
  if (scope !== "local" && scope !== "user") {
    throw misuse(`--scope must be local or user, not ${scope}`);
  }
  return {
    name: "trim",
    scope,
    since: readPeriod(last("since"), undefined).since,
    apply: has("apply") ? [...new Set(all("apply").map(readKind))] : ["unused"],
    keep: all("keep").map(readOwner),
    cut: all("cut").map(readOwner),
    upstream: last("upstream"),
    count: !has("no-count"),
    write: has("write"),
    undo: has("undo"),
    json: has("json"),
    command: after ?? ["claude"],
  };
}

function captureArgs(
  { words, after, all, last, has }: CommandLine,
): CaptureArgs {
  if (words.length) {
    throw misuse(
      `unknown word ${hideLogin(words[0])}. The commands are ${
        SUBCOMMANDS.join(", ")
      }, ` +
        `and come first; a program to run goes after ${DASHES}`,
    );
  }
  if (after && !after[0]) throw misuse("a command must follow --");
  const budgets = all("budget").map(readBudget);
  if (budgets.length && !after) {
    throw misuse("--budget needs a command after --, or the size command");
  }
  const needsCount = has("no-count") && ["budget", "count-all"].find(has);
  if (needsCount) {
    throw misuse(`--${needsCount} needs counting: leave out --no-count`);
  }
  return {
    name: "capture",
    port: all("port").map(readPort).at(-1) ?? (after ? 0 : DEFAULT_PORT),
    out: last("out"),
    upstream: last("upstream"),
    sizes: has("no-count") ? "none" : has("count-all") ? "all" : "first",
    pack: has("pack"),
    dryRun: has("dry-run"),
    passHeaders: all("pass-header").map(readHeaderName),
    budgets,
    command: after ?? [],
  };
}

/** Takes `user:password@` out of a word that an error will quote, as it may be a URL. */
function hideLogin(word: string): string {
  return word.replace(/[^/]*@/, "");
}
