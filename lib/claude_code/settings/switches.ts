/** The settings that take something out of Claude Code's prompt. */
import { AGENT_TOKENS, TOOL_TOKENS } from "../../../limits.ts";
import { asJson, isJson } from "../../base/json.ts";
import { type Owner, type OwnerKind, ownerName } from "../../base/owner.ts";

/** The part of Claude Code's settings that we advise or write. */
export interface Settings {
  permissions?: { deny: string[] };
  deniedMcpServers?: { serverName: string }[];
  enabledPlugins?: Record<string, false>;
  skillOverrides?: Record<string, "user-invocable-only">;
  claudeMdExcludes?: string[];
  autoCompactWindow?: number;
  promptCacheTtl?: "5m" | "1h";
  subagentPromptCacheTtl?: "5m" | "1h";
  env?: Record<string, string>;
}

/**
 * The settings that turn off each kind of owner, given its name in the client's settings.
 * For a server that is its exact name, not the prompt's spelling. For a plugin it is `name@market`.
 */
export const SWITCHES: Partial<Record<OwnerKind, (name: string) => Settings>> =
  {
    tool: (name) => ({ permissions: { deny: [name] } }),
    agent: (name) => ({ permissions: { deny: [`Agent(${name})`] } }),
    mcp: (serverName) => ({ deniedMcpServers: [{ serverName }] }),
    plugin: (key) => ({ enabledPlugins: { [key]: false } }),
    skill: (name) => ({ skillOverrides: { [name]: "user-invocable-only" } }),
    memory: (path) => ({ claudeMdExcludes: [path] }),
  };

/** The client compacts this many tokens short of `autoCompactWindow`. */
export const COMPACTION_MARGIN = 33_000;

/**
 * Returns the extra rules that make `--settings` give the same prompt as a file would.
 * In auto mode the prompt lists all denied tools of a file, under a long preface,
 * but from the flag it lists only the rules that have a pattern.
 */
export function asIfInFile({ permissions }: Settings): Settings {
  const tools = permissions?.deny.filter((rule) => !rule.includes("("));
  return tools?.length
    ? { permissions: { deny: tools.map((tool) => `${tool}(x)`) } }
    : {};
}

/** One value in settings: under the keys of `path`, or in the list that they lead to. */
export interface SettingEntry {
  path: string[];
  value: unknown;
  inList: boolean;
}

export function entriesOf(
  settings: object,
  above: string[] = [],
): SettingEntry[] {
  return Object.entries(settings).flatMap(([key, value]): SettingEntry[] => {
    const path = [...above, key];
    if (Array.isArray(value)) {
      return value.map((value) => ({ path, value, inList: true }));
    }
    return isJson(value)
      ? entriesOf(value, path)
      : [{ path, value, inList: false }];
  });
}

/** Returns what the keys of `path` lead to, or undefined. */
export function valueAt(settings: unknown, path: string[]): unknown {
  return path.reduce((inner, key) => asJson(inner)[key], settings);
}

const CORE_TOOLS = new Set([
  "Read",
  "Edit",
  "Write",
  "Bash",
  "PowerShell",
  "Glob",
  "Grep",
  "Agent",
  "Task",
  "Skill",
  "ToolSearch",
  "AskUserQuestion",
  "EnterPlanMode",
  "ExitPlanMode",
  "DeferredToolPlaceholder",
]);

/** The agent that a call with no `subagent_type` may get. */
export const DEFAULT_AGENT = "general-purpose";

/** Whether the client needs it to work, so that it is never advised as a cut. */
export function isCore({ kind, name }: Owner): boolean {
  return kind === "tool"
    ? CORE_TOOLS.has(name)
    : kind === "agent" && name === DEFAULT_AGENT;
}

const BUILT_IN_AGENTS = new Set([
  "Bash",
  "claude",
  "claude-code-guide",
  "fork",
  "output-style-setup",
]);

/** The feature that needs each of these owners. No history shows a call until the feature is used. */
const NEEDED_BY = new Map([
  ["tool:ScheduleWakeup", "a self-paced /loop"],
  ["agent:statusline-setup", "/statusline"],
  ["plugin:claudetto-capture", "/tokens"],
]);

/** These read files in a conversation of their own, which saves more than their descriptions cost. */
const READING_AGENTS = ["Explore", "Plan"];

/** The servers that the Desktop app adds, which no setting turns off. */
const DESKTOP_SERVER = /^(?:ccd_.*|scheduled-tasks|mcp-registry)$/;

/**
 * Why an unused owner of this many tokens a turn is not advised as a cut, and is
 * cut only if `--cut` names it. Undefined if it may go.
 */
export function whySpared(owner: Owner, tokens: number): string | undefined {
  const { kind, name, plugin } = owner;
  const user = NEEDED_BY.get(plugin ? `plugin:${plugin}` : ownerName(owner));
  if (user) return `${user} needs it`;
  if (kind === "agent" && READING_AGENTS.includes(name)) {
    return "it keeps file reads out of the main conversation";
  }
  if (kind === "mcp" && DESKTOP_SERVER.test(name)) {
    return "the Desktop app adds it, and no setting turns it off";
  }
  if (kind === "tool" && tokens < TOOL_TOKENS) {
    return `a built-in tool that saves under ${TOOL_TOKENS} tokens`;
  }
  if (kind === "agent" && BUILT_IN_AGENTS.has(name) && tokens < AGENT_TOKENS) {
    return `a built-in agent that saves under ${AGENT_TOKENS} tokens`;
  }
}
