import { parseArgs } from "@std/cli/parse-args";
import { closestString } from "@std/text/closest-string";
import { levenshteinDistance } from "@std/text/levenshtein-distance";
import { misuse } from "../base/exit.ts";
import { clientWord } from "../claude_code/command.ts";
import type { Command } from "./flags.ts";
import { shellWord } from "./shell.ts";

/** The `--` before a command, as the user's shell needs it. */
export const DASHES = shellWord("--");

/** A command line whose flags are all known and have their values. */
export interface CommandLine {
  words: string[];
  /** The words after `--`, if there is one. */
  after?: string[];
  all(flag: string): string[];
  last(flag: string): string | undefined;
  has(flag: string): boolean;
}

/**
 * `parseArgs` takes `true` or `false` after a switch for its value, and `-` for no
 * value. To prevent that, they get a prefix that no real argument can hold.
 */
const SHIELD = "\0";
const shield = (word: string) => word.replace(/^(?=(true|false|-)$)/, SHIELD);
const unshield = (word: string) => word.replace(SHIELD, "");

const isFlag = (word: string) => /^-./s.test(word);

/** Throws a `Failure` with exit code 2 for a flag that is unknown or misused. */
export function readCommandLine(argv: string[], command: Command): CommandLine {
  const end = argv.indexOf("--");
  const own = argv.slice(0, end < 0 ? undefined : end)
    .map((word) => word.replace(/^-h+$/, "--help"));
  checkFlags(own, command);
  return {
    ...parse(own, command),
    after: end < 0 ? undefined : argv.slice(end + 1),
  };
}

/**
 * Puts `--` back before a command that starts Claude Code. PowerShell drops it
 * on the way to a script, and npm installs our command as one.
 */
export function restoreDashes(argv: string[], { flags }: Command): string[] {
  const isValue = (at: number) =>
    at > 0 && isFlag(argv[at - 1]) && flags[argv[at - 1].slice(2)]?.value;
  const at = argv.findIndex((word, at) =>
    word === "--" || !isFlag(word) && !isValue(at)
  );
  const startsClient = at >= 0 && clientWord(argv.slice(at)) !== undefined;
  return startsClient ? argv.toSpliced(at, 0, "--") : argv;
}

function flagNames({ flags }: Command): string[] {
  return [...Object.keys(flags), "help", "version"];
}

function parse(argv: string[], command: Command): CommandLine {
  const names = flagNames(command);
  const valued = names.filter((name) => command.flags[name]?.value);
  const { _: words, ...given } = parseArgs(argv.map(shield), {
    boolean: names.filter((name) => !valued.includes(name)),
    string: ["_", ...valued],
    collect: valued,
  });
  const texts = (list: unknown): string[] =>
    Array.isArray(list) ? list.map(unshield) : [];
  return {
    words: texts(words),
    all: (flag) => texts(given[flag]),
    last: (flag) => texts(given[flag]).at(-1),
    has: (flag) => given[flag] === true || texts(given[flag]).length > 0,
  };
}

/** Throws for the first flag that is unknown or misused, which `parseArgs` would let pass. */
function checkFlags(argv: string[], command: Command): void {
  const names = flagNames(command);
  for (const [at, word] of argv.entries()) {
    if (!isFlag(word)) continue;
    // What follows a flag's name is never shown: it may be a credential.
    const [, long, inline] = /^--(.[^=]*)(?:=(.*))?/s.exec(word) ?? [];
    if (!names.includes(long)) {
      const letter = word.replace(/^-h*/, "")[0];
      const followsWord = parse(argv.slice(0, at), command).words.length > 0;
      const hint = followsWord && !command.words[1]
        ? `A program to run goes after ${DASHES}. `
        : suggestion(long ?? letter, names);
      const typed = long ? `--${long}` : `-${letter}`;
      throw misuse(`unknown flag ${typed}. ${hint}See --help`);
    }
    const wanted = command.flags[long]?.value;
    const next = argv[at + 1] ?? "";
    const value = inline ?? (isFlag(next) ? "" : next);
    if (wanted && !value) throw misuse(`--${long} needs a value: ${wanted}`);
    if (!wanted && inline !== undefined) {
      throw misuse(`--${long} takes no value`);
    }
  }
}

function suggestion(typed: string, names: string[]): string {
  const closest = closestString(typed, names);
  const meant = levenshteinDistance(typed, closest) <= typed.length / 2
    ? closest
    : names.find((name) => name.includes(typed) || typed.includes(name));
  return meant ? `Did you mean --${meant}? ` : "";
}

/** Fails if `flag` is given with any of the others. */
export function refuseTogether(
  { has }: CommandLine,
  flag: string,
  ...others: string[]
): void {
  const other = has(flag) && others.find(has);
  if (other) throw misuse(`--${flag} and --${other} cannot be used together`);
}
