/**
 * How Claude Code lays out the text of its prompt. A client version with a new
 * marker is a new row of `MARKERS`.
 */

/** What the text after a marker is, up to the next marker. */
export type Region =
  | "client"
  | "memory"
  | "skills"
  | "agents"
  | "deferred"
  | "servers"
  | "hook"
  | "style"
  | "restored"
  | "file";

export interface Marker {
  /** Matches one line. Its first group names the part, or the file. */
  line: RegExp;
  opens: Region;
  /** The part's name. Without one or a group, its first words are. */
  name?: string;
  /** Regions whose authors may write such a line; there it is only text. */
  textIn?: Region[];
  /** What follows the client's own line, which makes it a marker even there. */
  unless?: RegExp;
  /** The marker is the whole of what it opens. */
  oneLine?: true;
}

/** In a user message, the client's own text lies between these tags. */
export const REMINDER = {
  open: "<system-reminder>",
  close: "</system-reminder>",
};

/** The API drops this block, but only whole and first in `system`. */
export const BILLING = "x-anthropic-billing-header:";

/** Keeps tool deferral on. The user can neither call it nor turn it off. */
export const PLACEHOLDER_TOOL = "DeferredToolPlaceholder";

/** With one of these skills hidden, its text moves into the tool's description. */
export const TOOL_OF_SKILL = new Map([["workflow-authoring", "Workflow"]]);

/** In auto mode the model is shown the deny rules, under a preface of about this size. */
export const DENY_PREFACE_TOKENS = 200;

/** On the last line of an agent's entry, which can span paragraphs. */
export const AGENT_END = "(Tools: ";

/** Ends a text that the client cut short, perhaps inside a code fence. */
export const TRUNCATED = "[truncated]";

/** The part that lists MCP servers whose tools the request does not have yet. */
export const CONNECTING = "MCP servers still connecting";

/** Starts each skill in the `restored` region. */
export const RESTORED_SKILL = /^### Skill: (.+)/;

/** An `@` attachment is written as a call to Read, and then its result. */
export const ATTACHED =
  /^Called the Read tool with the following input: (\{.*\})$/m;

/** Text that a hook, a style or a skill put there, under headings of its own. */
const ADDED: Region[] = ["hook", "style", "restored", "file"];
const AUTHORED: Region[] = ["memory", "servers", ...ADDED];

// deno-fmt-ignore
export const MARKERS: Marker[] = [
  { line: /^Contents of ((?:[/\\~]|\w:).+|.+\.md) \([^()]*\):$/, opens: "memory" },
  { line: /^Contents of (.+\.md):$/, opens: "memory", textIn: AUTHORED },
  { line: /^The following skills are available for use with the Skill tool:/, opens: "skills", name: "skills header" },
  { line: /^The following skills were invoked /, opens: "restored", name: "restored skills header", textIn: ["memory"] },
  { line: /^(?:Available agent types|New agent types are now available) for the Agent tool:/, opens: "agents", name: "agents header" },
  { line: /^The following deferred tools are (?:now )?available via ToolSearch/, opens: "deferred", name: "deferred tools header" },
  { line: /^The following tools were loaded earlier/, opens: "deferred", name: "unloaded tools header", textIn: ["memory"] },
  { line: /^# MCP Server Instructions$/, opens: "servers", name: "MCP instructions header", textIn: ["memory", ...ADDED], unless: /^\s*(?:[^#\n]+\n\s*)?## / },
  { line: /^The following MCP servers are still connecting/, opens: "client", name: CONNECTING },
  { line: /^The following (?:deferred tools|MCP servers|agent types) (?:are no longer|have disconnected|require auth|are configured but)/, opens: "client", textIn: ["memory"] },
  { line: /^(# claudeMd$|Codebase and user instructions are shown below)/, opens: "client", name: "memory header", textIn: AUTHORED },
  { line: /^# gitStatus$/, opens: "client", name: "git status", textIn: ADDED, unless: /^This is the git status/ },
  { line: /^gitStatus: This is/, opens: "client", name: "git status" },
  { line: /^# Environment$/, opens: "client", name: "Environment", textIn: AUTHORED, unless: /^.*\r?\n - / },
  { line: /^You are powered by the model/, opens: "client", name: "model", textIn: ["memory", "client"] },
  { line: /^# currentDate$/, opens: "client", name: "date", textIn: ADDED },
  { line: /^Today's date is \d{4}-\d\d-\d\d\.$/, opens: "client", name: "date", textIn: ["memory"], oneLine: true },
  { line: /^(\w+(?::\S+)? hook) (?:(?:success|additional context|feedback|stopped continuation):|blocking error)/, opens: "hook", textIn: ["memory"] },
  { line: /^(Plan mode) (?:is|still) active/, opens: "client", textIn: ["memory"] },
  { line: /^While ([\w ]+ mode) is active:$/, opens: "client", textIn: ["memory"] },
  { line: /^# Output Style: /, opens: "style", name: "output style", textIn: ["memory"] },
  { line: /^\S.{0,80} output style is active\./, opens: "style", name: "output style", textIn: ["memory"], oneLine: true },
  { line: ATTACHED, opens: "file", textIn: ["memory"] },
  { line: /^Result of calling the Read tool:/, opens: "file", textIn: ["memory"] },
  { line: /^(?:<ide_selection>)?The user selected the lines \d+ to \d+ from (.+):$/, opens: "file", textIn: ["memory"] },
  { line: /^Note: \S.{0,300} (?:was modified|changed on disk)/, opens: "client", name: "changed file", textIn: ["memory"] },
  { line: /^<(task-notification|new-diagnostics)>/, opens: "client", textIn: ["memory"] },
  { line: /^\[SYSTEM NOTIFICATION/, opens: "client", name: "task-notification", textIn: ["memory"] },
  { line: /^The (?:task tools haven't|TodoWrite tool hasn't) been used recently/, opens: "client", name: "task reminder", textIn: ["memory"] },
  { line: /^The (?:date has changed\.|user sent a new message while|user opened the file )/, opens: "client", textIn: ["memory"] },
  { line: /^## ((?:Exited|Re-entering) (?:Plan|Auto) Mode|Auto Mode Active)$/, opens: "client", textIn: ["memory"] },
  { line: /^# userEmail$/, opens: "client", name: "user email", textIn: ADDED },
  { line: /^# important-instruction-reminders$/, opens: "client", name: "instruction reminders" },
  { line: /^ {6}IMPORTANT: this context may or may not/, opens: "client", name: "reminder footer" },
  { line: /^<total_tokens>/, opens: "client", name: "tokens left", textIn: ["memory"], oneLine: true },
  { line: /^<system-reminder>/, opens: "client", textIn: ["memory"] },
];

/** Blocks of a user message that the user did not write, by how they start. */
export const BLOCKS = {
  summary: /^This session is being continued from a previous conversation/,
  skill: /^Base directory for this skill: .*?([^\\/\r\n]+)[\\/]?$/m,
  /** The text itself comes in a later block of the same message. */
  launch: /^Launching skill: (.+)/,
  /** A message from another agent of a team, or from another session. */
  teammate:
    /^\s*(?:<(?:teammate|cross-session)-message\b|(?:Another Claude|A peer) session sent a message)/,
  marked: /^(?:<ide_selection>|\w+ hook feedback:)/,
  client:
    /^(?:<(?:local-command-\w+|task-notification|ide_opened_file)>|## Context Usage\n|Tool loaded\.$|\[Request interrupted by user)/,
};

/** In the last message of a request for a summary. */
export const COMPACTION =
  /^Your task is to create a detailed summary of the conversation/m;

/** Starts what the client asks for itself, at the end of a copy of the conversation. */
export const SIDE_REQUEST = /^\[SUGGESTION MODE/;

/** A subagent that is a fork gets its task after the client's own instructions. */
export const FORK_TASK = "Your directive: ";

/** The name in a `- name: text` line. It can hold a colon (`plugin:skill`). */
export function entryName(line: string): string | undefined {
  const match = /^- (?:(\S+?(?: \([^()]+\))?)(?:: |:?$)|([^:]+): )/.exec(line);
  return match?.[1] ?? match?.[2];
}

/** The tool in a line of the deferred list: `name`, or `name: text`. */
export function deferredName(line: string): string | undefined {
  return /^([^\s:]+)(?::\s|$)/.exec(line)?.[1];
}

/**
 * The command in a block that says what the user typed. A built-in one, such as
 * `/compact`, has its tags indented and brings no text of its own.
 */
export function typedCommand(
  text: string,
): { name: string; builtIn: boolean } | undefined {
  const match = text.startsWith("<command-") &&
    /^<command-name>\/?([^<]+)<\/command-name>(\r?\n +<)?/m.exec(text);
  return match ? { name: match[1], builtIn: Boolean(match[2]) } : undefined;
}

/** A text without the tags of a reminder at its ends, or any blank space there. */
export function withoutReminderTags(text: string): string {
  const { open, close } = REMINDER;
  const trimmed = text.trim();
  const start = trimmed.startsWith(open) ? open.length : 0;
  const end = trimmed.endsWith(close) ? -close.length : undefined;
  return trimmed.slice(start, end).trim() || trimmed;
}

/** Where the whole reminders that end a text start; its length if none does. */
export function trailingReminders(text: string): number {
  let start = text.length;
  for (let end = text.trimEnd().length; text.endsWith(REMINDER.close, end);) {
    const open = text.lastIndexOf(`\n${REMINDER.open}`, end) + 1;
    const inside = text.slice(open, end - REMINDER.close.length - 1);
    if (
      !inside.startsWith(REMINDER.open) ||
      inside.includes(`\n${REMINDER.close}`)
    ) break;
    start = open;
    end = text.slice(0, open).trimEnd().length;
  }
  return start;
}
