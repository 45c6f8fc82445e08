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
  value: "[NAME=]N",
  help: "Exit 3 if the request, a group or an owner is over N",
};
const json = { help: "Print JSON Lines in place of the table" };
const run = { value: "RUN", help: "Default: the run with the latest request" };
const since = {
  value: "WHEN",
  help: "Such as 5h, 7d, 2w, today or a date. Default: 30d",
};
/** The flags that `report` and `history` share. */
const view = {
  prices: {
    value: "FILE",
    help: "Add or override prices, in dollars a million tokens",
  },
  json,
  columns: { value: "N", help: "The table's width. Default: the terminal's" },
  html: { value: "FILE", help: "Also write a self-contained page" },
  "no-text": { help: "Keep prompt text and paths out, for sharing" },
  live: { help: "Serve the page, and follow the files until Ctrl-C" },
  port: { value: "N", help: "The port of --live. Default: a free one" },
};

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
      "no-count": { help: "Make no count calls: sizes come from the bill" },
      "count-all": {
        help: "Count every request, not only the first with tools",
      },
      pack: { help: "Save one file that holds each distinct piece once" },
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
      "--pack -- claude",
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
    about: "Compare two report files, or the latest runs of two folders",
    words: [2, 2],
    flags: { json },
    examples: ["diff before after"],
  },
  report: {
    usage: "report [DIR] [FLAGS]",
    about: "Say what a whole run cost, and what to cut",
    words: [0, 1],
    flags: {
      run,
      all: { help: "Take every run in the folder together" },
      ...view,
    },
    examples: ["report", "report captures --html run.html", "report --live"],
  },
  history: {
    usage: "history [DIR]... [FLAGS]",
    about: "Say what past sessions cost, from Claude Code's own transcripts",
    words: [0, Infinity],
    flags: {
      since,
      until: {
        value: "WHEN",
        help: "The period's end. A day is included whole",
      },
      "last-limit": { help: "Only the window of the last usage limit you hit" },
      project: {
        value: "PATH",
        help: "Only this folder, those below, and its worktrees",
      },
      session: {
        value: "ID|latest",
        help: "Only this session, and where it stands now",
      },
      by: {
        value: "KEY[,KEY]",
        help:
          "One table by day, week, month, model, session, project,\nbranch, version, agent, skill, effort, entrypoint,\nprompt, owner or kind",
      },
      compare: { help: "Say why the cost differs from the period before" },
      csv: { help: "Print the rows of --by as CSV. Default: by day" },
      "no-cache": { help: "Read every transcript again, and keep nothing" },
      ...view,
    },
    examples: [
      "history",
      "history --last-limit --by prompt",
      "history --since 1w --compare",
      "history --session latest",
      "history --project . --since 7d --html week.html",
    ],
  },
  trim: {
    usage: "trim [FLAGS] [-- CLAUDE...]",
    about: "Turn off what you never use, and apply other advised settings",
    words: [0, 0],
    flags: {
      scope: {
        value: "local|user",
        help: "This project (the default), or all of them",
      },
      since,
      apply: {
        value: "KIND",
        help: "unused (the default), compaction, cache_ttl\nor subagent_model",
      },
      keep: { value: "NAME", help: "Never cut this, such as tool:Workflow" },
      cut: { value: "NAME", help: "Try this cut too, whatever its use" },
      upstream,
      "no-count": { help: "Make no count calls: figures are estimates" },
      write: { help: "Make the changes in Claude Code's settings" },
      undo: { help: "Take out what --write added" },
      json,
    },
    examples: [
      "trim",
      "trim --keep mcp:github --write",
      "trim --apply cache_ttl --write",
      "trim --undo",
    ],
  },
  show: {
    usage: "show N [DIR] [FLAGS]",
    about: "Print request N of a run, as it was saved",
    words: [1, 2],
    flags: { run },
    examples: ["show 1", "show 12 captures"],
  },
} satisfies Record<string, Command>;

export type CommandName = keyof typeof COMMANDS;

export function helpFor(name: CommandName): string {
  const { usage, about, flags, examples }: Command = COMMANDS[name];
  const row = (left: string, right: string) =>
    `  ${left.padEnd(22)}${right.replaceAll("\n", "\n".padEnd(25))}`;
  const others = Object.entries(COMMANDS).filter(([other]) => other !== name)
    .map(([other, { about }]) => `  ${other.padEnd(9)}${about}`);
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
