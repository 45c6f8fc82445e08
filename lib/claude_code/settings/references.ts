/**
 * What a piece of configuration depends on. Such a thing may show no call in any
 * history and still matter: a hook whose server is denied stops blocking anything.
 */
import { asJson, asText, isJson, type Json } from "../../base/json.ts";
import type { Owner } from "../../base/owner.ts";
import { takeOption } from "../command.ts";
import { type Kind, mentionsIn, named, serversOfTool } from "./mentions.ts";

export interface Reference {
  owner: Owner;
  by: "a hook" | "a setting" | "an instruction";
}

/** These say what a hook is and when it fires. What they name is not needed for it to work. */
const HOOK_FILTERS = ["type", "matcher", "if"];

/**
 * Reads settings, a plugin's manifest or hooks, or the front matter of a skill or an agent,
 * which all use the same keys. A permission rule does not need the thing that it names.
 */
export function referencesIn(config: Json): Reference[] {
  const listed = (kind: Kind, value: unknown) =>
    itemsOf(value).flatMap((name) => named(kind, name));
  const plugins = [config.dependencies].flat()
    .map((entry) => asText(asJson(entry).name ?? entry).split("@")[0]);
  const bySetting = [
    ...listed("agent", config.agent),
    ...listed("skill", config.skills),
    ...listed("plugin", plugins),
    ...listed("mcp", config.mcpServers),
    ...itemsOf([config.tools, config["allowed-tools"]]).flatMap(inToolList),
    ...inHooks(config.statusLine),
  ];
  return [
    ...inHooks(config.hooks).map((owner) => ({ owner, by: "a hook" as const })),
    ...bySetting.map((owner) => ({ owner, by: "a setting" as const })),
  ];
}

/** The client's flags, and those in the script that starts it, in the form of settings. */
export function flagsAsConfig(command: string[], script: string): Json {
  return {
    agent: agentsRunBy([...command, script].join(" ")),
    tools: takeOption(command, "--permission-prompt-tool").values,
  };
}

/** Whether a reference means this owner. The client ignores case, and lets a plugin's prefix be left out. */
export function refersTo(
  { owner }: Pick<Reference, "owner">,
  ownerName: string,
): boolean {
  const [name, full] = [owner.name!, ownerName].map((n) => n.toLowerCase());
  if (full === `${owner.kind}:${name}`) return true;
  return owner.kind === "mcp"
    ? full.startsWith("mcp:plugin_") && full.endsWith(`_${name}`)
    : full.startsWith(`${owner.kind}:`) && full.endsWith(`:${name}`);
}

function inHooks(value: unknown): Owner[] {
  if (typeof value === "string") return mentionsIn(value);
  if (Array.isArray(value)) return value.flatMap(inHooks);
  if (!isJson(value)) return [];
  return [
    ...value.type === "mcp_tool" ? named("mcp", asText(value.server)) : [],
    ...Object.entries(value).filter(([key]) => !HOOK_FILTERS.includes(key))
      .flatMap(([, inner]) => inHooks(inner)),
  ];
}

function agentsRunBy(code: string): string[] {
  return code.match(/(?<=--agent[=\s]+["']?)\w[\w.:-]*/g) ?? [];
}

/** Reads a list such as `Read mcp__db__query Agent(scout, judge) Skill(deploy *)`. */
function inToolList(list: string): Owner[] {
  return [...list.matchAll(/([\w-]+)(?:\(([^)]*)\))?/g)].flatMap(
    ([, name, inner]): Owner[] => {
      if (name.startsWith("mcp__")) return serversOfTool(name);
      if (!inner || !/^(Agent|Task|Skill)$/.test(name)) {
        return [{ kind: "tool", name }];
      }
      const kind = name === "Skill" ? "skill" : "agent";
      return (inner.match(/\w([\w.:-]*\w)?/g) ?? [])
        .map((name) => ({ kind, name }));
    },
  );
}

/** Splits a text, or each text of a list, at the commas outside brackets. */
function itemsOf(value: unknown): string[] {
  return [value].flat(2).flatMap((item) =>
    asText(item).match(/(\([^)]*\)|[^,])+/g) ?? []
  ).map((item) => item.trim()).filter(Boolean);
}
