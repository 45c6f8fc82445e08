/** What the user's hooks, settings and instructions need, wherever a cut would reach. */
import { asJson, asText, tryJson } from "../base/json.ts";
import { ownerName } from "../base/owner.ts";
import { maskSecrets } from "../base/secrets.ts";
import { takeOption } from "../claude_code/command.ts";
import type { Plugin } from "../claude_code/control.ts";
import { serverNamed } from "../claude_code/names.ts";
import { mentionsIn } from "../claude_code/settings/mentions.ts";
import {
  flagsAsConfig,
  type Reference,
  referencesIn,
  refersTo,
} from "../claude_code/settings/references.ts";
import {
  type Config,
  configsAt,
  configsIn,
  FRONT_MATTER,
  memoryIn,
} from "../launch/configs.ts";
import {
  configFolder,
  managedFolder,
  settingsFiles,
  shortPath,
  withParents,
} from "../launch/places.ts";
import { configsOfPlugin, installedPlugins } from "../launch/plugins.ts";
import { readJsonFile } from "../launch/reading.ts";
import type { Setup } from "../launch/setup.ts";
import { basename, join, resolve } from "../system/paths.ts";
import type { PastUse } from "./candidates.ts";
import type { Baseline } from "./sample.ts";

export interface Dependency extends Reference {
  /** The file or flag that names it, as it is shown. */
  where: string;
  /** The plugin that this comes with. */
  plugin?: string;
}

/** Reads all configuration that applies in `folders`, which are where the client is started. */
export function readDependencies(
  folders: string[],
  setup: Setup,
  history: PastUse,
  baseline: Baseline,
): Dependency[] {
  const { plugins, inForce } = baseline;
  const added = takeOption(setup.command, "--add-dir").values;
  const projects = [...folders, ...added.map((path) => resolve(path))]
    .flatMap(withParents);
  const roots = [...new Set([...projects, managedFolder()])];
  const claudeFolders = new Set([
    ...roots.map((path) => join(path, ".claude")),
    configFolder(),
  ]);
  const configs: Config[] = [
    ...[...claudeFolders].flatMap(configsIn),
    ...settingsFiles().flatMap(({ path }) => configsAt(path)),
    ...roots.flatMap(memoryIn),
    ...instructionsSeen(history, baseline),
    ...configsInFlags(setup),
    // A policy can come from somewhere else than a file.
    ...Object.values(inForce.sources)
      .map((content) => ({ where: "the settings in force", content })),
  ];
  const isOnSomewhere = ({ key }: Plugin) =>
    configs.some(({ content }) => asJson(content.enabledPlugins)[key]);
  const byPath = new Map(
    [...installedPlugins().filter(isOnSomewhere), ...plugins]
      .map((plugin) => [plugin.path, plugin]),
  );
  const all = [...configs, ...byPath.values().flatMap(configsOfPlugin)];
  const mayBeOffered = roughlyOffered(baseline);
  const readWith = (read: (config: Config) => Reference[]) =>
    all.flatMap((config) => {
      const where = maskSecrets(shortPath(config.where));
      const own = definedBy(config);
      return read(config).filter(mayBeOffered)
        .filter((reference) => !own.some((name) => refersTo(reference, name)))
        .map((reference) => ({ ...reference, where, plugin: config.plugin }));
    });
  // The first match is shown as the reason, so hooks and settings come before instructions.
  return [
    ...readWith(({ content }) => referencesIn(content)),
    ...readWith(instructionsIn),
  ];
}

/** Returns a quick test that drops most references, since most words in a text name nothing. */
function roughlyOffered({ sample, plugins, servers }: Baseline) {
  const names = [
    ...sample.owners.keys(),
    ...plugins.map(({ name }) => name),
    ...servers.map(({ name }) => serverNamed(name)),
  ].join().toLowerCase();
  // A plugin can have skills that the prompt does not list.
  return ({ owner }: Reference) =>
    names.includes(owner.name!.split(":")[0].toLowerCase());
}

/** Names the skill or agent that a file defines. A mention in its own file does not keep it. */
function definedBy({ defines = [], content, plugin, where }: Config): string[] {
  const name = asText(content.name) || basename(where, ".md");
  return plugin
    ? [`skill:${plugin}:${name}`, `agent:${plugin}:${name}`]
    : defines;
}

/** Finds mentions in the prose. The other keys of the front matter are read as settings. */
function instructionsIn({ text = "", content }: Config): Reference[] {
  return [text.replace(FRONT_MATTER, ""), content.description, content.prompt]
    .flatMap((one) => mentionsIn(asText(one)))
    .map((owner) => ({ owner, by: "an instruction" }));
}

/** Reads the instructions that prompts have held, which include imports, subfolders' memory and hooks' output. */
function instructionsSeen({ owners }: PastUse, { sample }: Baseline): Config[] {
  const current = [...sample.owners.values()];
  const memory = [...owners, ...current].flatMap(({ owner }) =>
    owner.kind === "memory" ? owner.name : []
  );
  return [
    ...[...new Set(memory)].flatMap((path) => configsAt(path)),
    ...current.filter(({ owner }) => owner.kind === "hook")
      .map(({ owner, text }) => ({
        where: `the output of ${ownerName(owner)}`,
        content: {},
        text,
      })),
  ];
}

function configsInFlags({ command, script, flag }: Setup): Config[] {
  const read = (value: string) => asJson(tryJson(value) ?? readJsonFile(value));
  const agents = takeOption(command, "--agents").values
    .flatMap((value) => Object.values(read(value)));
  return [
    flagsAsConfig(command, script),
    ...flag ? [read(flag)] : [],
    ...agents.map(asJson),
  ].map((content) => ({ where: "the command", content }));
}
