import { parseArgs } from "@std/cli/parse-args";
import { closestString } from "@std/text/closest-string";
import { misuse } from "./exit.ts";
import type { Command } from "./flags.ts";

/** A command line whose flags are all known and have their values. */
export interface Line {
  words: string[];
  /** The words after `--`, if there is one. */
  after?: string[];
  all(flag: string): string[];
  last(flag: string): string | undefined;
  has(flag: string): boolean;
}

/** Checks each flag first, as `parseArgs` would make something of any of them. */
export function readLine(argv: string[], { flags }: Command): Line {
  const names = [...Object.keys(flags), "help", "version"];
  const valued = names.filter((name) => flags[name]?.value);
  const end = argv.indexOf("--");
  const own = end < 0 ? argv : argv.slice(0, end);
  own.forEach((arg, index) => {
    const [, name, value] = /^--?([^=]+)(=)?/.exec(arg) ?? [];
    if (!name || name === "-" || arg === "-h") return;
    if (
      valued.includes(own[index - 1]?.slice(2)) &&
      own[index - 1].startsWith("--")
    ) {
      throw misuse(
        `${own[index - 1]} needs a value, and ${
          arg.split("=")[0]
        } cannot be one`,
      );
    }
    if (!arg.startsWith("--") || !names.includes(name)) {
      const closest: string = closestString(name, names);
      throw misuse(
        `unknown flag ${
          arg.split("=")[0]
        }. Did you mean --${closest}? See --help`,
      );
    }
    if (value && !valued.includes(name)) {
      throw misuse(`--${name} takes no value`);
    }
  });
  const parsed: Record<string, string[] | boolean> = parseArgs(own, {
    string: [...valued, "_"],
    collect: valued,
    boolean: names.filter((name) => !valued.includes(name)),
    alias: { h: "help" },
  });
  const all = (flag: string) => parsed[flag] as string[];
  for (const flag of valued) {
    if (all(flag).includes("")) {
      throw misuse(`--${flag} needs a value: ${flags[flag].value}`);
    }
  }
  return {
    words: all("_"),
    after: end < 0 ? undefined : argv.slice(end + 1),
    all,
    last: (flag) => all(flag).at(-1),
    has: (flag) =>
      valued.includes(flag) ? all(flag).length > 0 : parsed[flag] === true,
  };
}
