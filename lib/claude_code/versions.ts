/** What differs between versions of Claude Code. An unknown version is taken to be new. */
import { entriesOf, type Settings } from "./settings/switches.ts";

/** The oldest version that is known to obey each setting or variable. The others are older than 2.0.77. */
const SETTING_SINCE: Record<string, string> = {
  autoCompactWindow: "2.1.112",
  skillOverrides: "2.1.129",
  promptCacheTtl: "2.1.242",
  subagentPromptCacheTtl: "2.1.242",
  // Before this version it overrides every agent's own model.
  CLAUDE_CODE_SUBAGENT_MODEL: "2.1.251",
};

/** The model that the alias `sonnet` names, from each version on. */
const SONNETS = [
  ["0", "claude-sonnet-4-5"],
  ["2.1.45", "claude-sonnet-4-6"],
  ["2.1.197", "claude-sonnet-5"],
  ["2.1.284", "claude-sonnet-5-5"],
  ["2.1.358", "claude-sonnet-5-6"],
];

function isOlder(version: string | undefined, than: string): boolean {
  const padded = (text: string) =>
    text.replace(/\d+/g, (digits) => digits.padStart(9, "0"));
  return version ? padded(version) < padded(than) : false;
}

/** The version that has these settings, if `client` is too old for them. */
export function versionNeeded(
  settings: Settings,
  client: string | undefined,
): string | undefined {
  return entriesOf(settings)
    .map(({ path: [key, inner] }) => SETTING_SINCE[key === "env" ? inner : key])
    .find((since) => since && isOlder(client, since));
}

/** Whether a model's id is one of Bedrock's or Vertex's, where an alias names another model than at Anthropic. */
export function isCloudModel(id: string): boolean {
  return /^arn:|anthropic\.claude-|@/.test(id);
}

export function sonnetOf(client: string | undefined): string {
  return SONNETS.findLast(([since]) => !isOlder(client, since))![1];
}
