/** Finds what would override a setting, or make it pointless to write. */
import { asJson, asText, type Json } from "../../base/json.ts";
import { versionNeeded } from "../versions.ts";
import { isOn } from "./routing.ts";
import {
  entriesOf,
  type SettingEntry,
  type Settings,
  valueAt,
} from "./switches.ts";

/** Where settings come from, as the client names them. A later one beats an earlier one. */
const SOURCES = {
  userSettings: "your own settings.json",
  projectSettings: "the project's .claude/settings.json",
  localSettings: "the project's .claude/settings.local.json",
  flagSettings: "--settings",
  policySettings: "your organisation's settings",
};

export type SettingsSource = keyof typeof SOURCES;

const WEAKEST_FIRST = Object.keys(SOURCES) as SettingsSource[];

/** How a client is set up. */
export interface Configuration {
  sources: Partial<Record<SettingsSource, Json>>;
  /** Its environment, with the `env` of its settings on top. */
  variables: Json;
  command: string[];
  /** The models that it starts with, or has used. */
  models: string[];
  version?: string;
}

const NO_CACHE = "DISABLE_PROMPT_CACHING";
const SHORT_CACHE = "FORCE_PROMPT_CACHING_5M";

/** The variables that beat each setting. */
const VARIABLES: Record<string, string[]> = {
  autoCompactWindow: [
    "CLAUDE_CODE_AUTO_COMPACT_WINDOW",
    "DISABLE_AUTO_COMPACT",
    "DISABLE_COMPACT",
  ],
  promptCacheTtl: ["CLAUDE_CODE_PROMPT_CACHE_TTL", SHORT_CACHE, NO_CACHE],
  subagentPromptCacheTtl: [
    "CLAUDE_CODE_SUBAGENT_PROMPT_CACHE_TTL",
    SHORT_CACHE,
    NO_CACHE,
  ],
};

/** Why these settings should not go to the file of `target`, if there is a reason. */
export function whyNotWrite(
  settings: Settings,
  target: SettingsSource,
  client: Configuration,
): string | undefined {
  const needed = versionNeeded(settings, client.version);
  if (needed) {
    return `it does not work as advised before Claude Code ${needed}, and this is ${client.version}`;
  }
  for (const entry of entriesOf(settings)) {
    const winner = overriderOf(entry, target, client);
    if (winner) return `it would have no effect, because of ${winner}`;
    const why = whyNotBetter(entry, client);
    if (why) return why;
  }
}

/** Whether the client took all of these values from its settings. */
export function isInForce(settings: Settings, client: Configuration): boolean {
  return entriesOf(settings).every(({ path, value }) =>
    setterOf(path, client)?.value === value
  );
}

function overriderOf(
  { path, value }: SettingEntry,
  target: SettingsSource,
  client: Configuration,
): string | undefined {
  const [key] = path;
  const variable = VARIABLES[key]?.find((name) => isOn(client.variables[name]));
  if (variable) return `the variable ${variable}`;
  const setter = setterOf(path, client);
  if (setter && setter.value !== value && beats(setter.source, target)) {
    return `${path.at(-1)} in ${SOURCES[setter.source]}`;
  }
  if (key !== "autoCompactWindow") return undefined;

  const enabled = setterOf(["autoCompactEnabled"], client);
  if (enabled?.value === false) {
    return `autoCompactEnabled in ${SOURCES[enabled.source]}`;
  }
  if (client.command.some((word) => /^--autocompact(=|$)/.test(word))) {
    return "--autocompact";
  }
  const source = modelWindowIn(client);
  return source && !beats(target, source)
    ? `the window under modelSettings in ${SOURCES[source]}`
    : undefined;
}

/** The user may have made the change already, or a larger one. */
function whyNotBetter(
  { path, value }: SettingEntry,
  client: Configuration,
): string | undefined {
  const source = path[0] === "autoCompactWindow" && modelWindowIn(client);
  if (source) {
    return `it and the window under modelSettings in ${
      SOURCES[source]
    } cannot both hold, so one would have no effect. Type /autocompact ${value} in Claude Code instead`;
  }
  const now = path[0] === "env"
    ? client.variables[path[1]]
    : setterOf(path, client)?.value;
  if (String(now) === String(value)) return "it is set already";
  const isSmaller = Number(now) > 0 && Number(now) < Number(value);
  const isCheaperModel = value === "sonnet" && /haiku/.test(asText(now));
  if (isSmaller || isCheaperModel) return "what you have set saves more";
}

/** Finds the strongest source that sets a window for a model in use, as `/autocompact` does. */
function modelWindowIn(
  { sources, models }: Configuration,
): SettingsSource | undefined {
  return WEAKEST_FIRST.findLast((source) =>
    Object.entries(asJson(sources[source]?.modelSettings)).some((
      [model, own],
    ) =>
      asJson(own).autoCompactWindow !== undefined &&
      // A key can be an alias, such as `opus`, and a model's id can have a date.
      models.some((used) => used.includes(model.replace(/\[.*/, "")))
    )
  );
}

/** Finds the strongest source that has a value at `path`. */
function setterOf(
  path: string[],
  { sources }: Configuration,
): { source: SettingsSource; value: unknown } | undefined {
  return WEAKEST_FIRST
    .map((source) => ({ source, value: valueAt(sources[source], path) }))
    .findLast(({ value }) => value !== undefined);
}

function beats(source: SettingsSource, other: SettingsSource): boolean {
  return WEAKEST_FIRST.indexOf(source) > WEAKEST_FIRST.indexOf(other);
}
