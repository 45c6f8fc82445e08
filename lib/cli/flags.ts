/** Every command and flag. Parsing and `--help` both read this table. */

export interface Flag {
  /** The value's name in the help. A flag without one is a switch. */
  value?: string;
  help: string;
}

export interface Command {
  usage: string;
  about: string;
  /** How many plain words it takes: at least, at most. */
  words: [number, number];
  flags: Record<string, Flag>;
  examples: string[];
}

export const DEFAULT_PORT = 8787;

const upstream = {
  value: "URL",
  help: "Default: ANTHROPIC_BASE_URL, else the Anthropic API",
};
const budget = {
  value: "[GROUP=]N",
  help: "Exit 3 if the request, or a group, is over N tokens",
};
const json = { help: "Print JSON Lines in place of the table" };

export const COMMANDS = {
  capture: {
    usage: "[FLAGS] [-- COMMAND...]",
    about: "Save Claude Code's requests and measure what its prompt is made of",
    words: [0, 0],
    flags: {
      port: {
        value: "N",
        help: `Default: ${DEFAULT_PORT}, or a free one with a command`,
      },
      out: {
        value: "DIR",
        help: "Default: claudetto-capture in the temp folder",
      },
      upstream,
      "no-count": { help: "Save requests, but size none" },
      "count-all": {
        help: "Size every request, not only the first with tools",
      },
      "dry-run": { help: "Call no model: only token counts go upstream" },
      "pass-header": {
        value: "NAME",
        help: "Forward this header too, as a credential",
      },
      budget,
    },
    examples: [
      "--dry-run -- claude -p hi",
      "--dry-run --budget mcp=8000 -- claude -p hi",
      "--count-all -- claude",
    ],
  },
  size: {
    usage: "size FILE [FLAGS]",
    about: "Size a saved request (- is stdin); with no API key, estimate it",
    words: [1, 1],
    flags: { upstream, budget, json },
    examples: ["size request.json", "size request.json --budget 30000 --json"],
  },
  diff: {
    usage: "diff BEFORE AFTER [FLAGS]",
    about: "Compare two report files",
    words: [2, 2],
    flags: { json },
    examples: ["diff before/report-*.jsonl after/report-*.jsonl"],
  },
  report: {
    usage: "report [DIR] [FLAGS]",
    about: "Say what a whole run cost, and what to cut",
    words: [0, 1],
    flags: {
      run: { value: "RUN", help: "Default: the latest run in the folder" },
      prices: {
        value: "FILE",
        help: "Add or override prices, in dollars a million tokens",
      },
      html: { value: "FILE", help: "Also write a self-contained page" },
      json,
    },
    examples: ["report", "report captures --html run.html"],
  },
} satisfies Record<string, Command>;

export type CommandName = keyof typeof COMMANDS;

export function helpFor(name: CommandName): string {
  const { usage, about, flags, examples }: Command = COMMANDS[name];
  const row = (left: string, right: string) => `  ${left.padEnd(22)}${right}`;
  const others = Object.entries(COMMANDS).filter(([other]) => other !== name)
    .map(([other, { about }]) => `  ${other.padEnd(8)}${about}`);
  return [
    `Usage: claudetto-capture ${usage}`,
    `\n${about}.\n\nFlags:`,
    ...Object.entries(flags).map(([flag, { value = "", help }]) =>
      row(`--${flag} ${value}`, help)
    ),
    row("--help, --version", "Print this help, or the version"),
    ...(name === "capture"
      ? ["\nOther commands, each with its own --help:", ...others]
      : []),
    "\nExamples:",
    ...examples.map((example) => `  claudetto-capture ${example}`),
    "",
  ].join("\n");
}
