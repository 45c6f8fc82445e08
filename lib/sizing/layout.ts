/**
 * All that we know of how Claude Code lays out its prompt. A client version
 * with a new marker is a new row of `MARKERS`.
 */
import { asJson, asText, type Json, tryJson } from "../base/json.ts";

/** What the text after a marker is, up to the next marker. */
export type Region =
  | "client"
  | "memory"
  | "skills"
  | "agents"
  | "deferred"
  | "servers";

export interface Marker {
  /** Matches one line. For a memory file, its first group is the path. */
  line: RegExp;
  opens: Region;
  /** The part's name. Without one, the part is named by its first words. */
  name?: string;
  /** Regions whose authors may write such a line; there it is only text. */
  textIn?: Region[];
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

const AUTHORED: Region[] = ["memory", "servers"];

// deno-fmt-ignore
export const MARKERS: Marker[] = [
  { line: /^Contents of (.+) \([^()]*\):$/, opens: "memory" },
  { line: /^Contents of (.+\.md):$/, opens: "memory", textIn: AUTHORED },
  { line: /^The following skills are available for use with the Skill tool:/, opens: "skills", name: "skills header" },
  { line: /^Available agent types for the Agent tool:/, opens: "agents", name: "agents header" },
  { line: /^The following deferred tools are now available via ToolSearch/, opens: "deferred", name: "deferred tools header" },
  { line: /^# MCP Server Instructions$/, opens: "servers", name: "MCP instructions header", textIn: ["memory"] },
  { line: /^The following MCP servers are still connecting/, opens: "client", name: "MCP servers still connecting" },
  { line: /^(# claudeMd$|Codebase and user instructions are shown below)/, opens: "client", name: "memory header", textIn: AUTHORED },
  { line: /^(# gitStatus$|gitStatus: This is)/, opens: "client", name: "git status" },
  { line: /^# Environment$/, opens: "client", name: "Environment", textIn: AUTHORED },
  { line: /^# currentDate$/, opens: "client", name: "date" },
  { line: /^Today's date is \d{4}-\d\d-\d\d\.$/, opens: "client", name: "date", textIn: ["memory"] },
  { line: /^# userEmail$/, opens: "client", name: "user email" },
  { line: /^# important-instruction-reminders$/, opens: "client", name: "instruction reminders" },
  { line: /^ {6}IMPORTANT: this context may or may not/, opens: "client", name: "reminder footer" },
  { line: /^<total_tokens>/, opens: "client", name: "tokens left", textIn: ["memory"] },
  { line: /^<system-reminder>/, opens: "client", textIn: ["memory"] },
];

/** The name in a `- name: text` line. It can hold a colon (`plugin:skill`). */
export function entryName(line: string): string | undefined {
  const match = /^- (?:(\S+?)(?:: |:?$)|([^:]+): )/.exec(line);
  return match?.[1] ?? match?.[2];
}

/** The server in `mcp__<server>__<tool>`. */
export function serverOfTool(name: string): string | undefined {
  return /^mcp__(\S+?)__/.exec(name)?.[1];
}

/** The server that a `## name` line would name, spelled as in its tools. */
export function serverOfHeading(line: string): string | undefined {
  return /^## (.+)/.exec(line)?.[1].replace(/[^\w-]/g, "_");
}

/** The server that a call uses, through its own tools or the resource tools. */
export function serverOfCall(call: Json): string | undefined {
  const name = asText(call.name);
  return /McpResource/.test(name)
    ? serverOfHeading(`## ${asText(asJson(call.input).server)}`)
    : serverOfTool(name);
}

/** The field of a call's input that says most about it, best first. */
export const CALL_SUBJECTS = [
  "file_path",
  "notebook_path",
  "command",
  "pattern",
  "url",
  "query",
  "skill",
  "description",
  "path",
];

/** Equal for two requests of one session, if both or neither is a subagent's. */
export function senderOf(settings: Json, firstSystemText: string): string {
  const user = asText(asJson(settings.metadata).user_id);
  const session = asText(asJson(tryJson(user)).session_id) || user;
  return `${session} ${firstSystemText.includes("cc_is_subagent=true")}`;
}
