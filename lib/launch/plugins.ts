/** Reading what is in a plugin. */
import { asJson, asList, asText, type Json } from "../base/json.ts";
import type { Plugin } from "../claude_code/control.ts";
import {
  CONFIGS,
  INSTALLED,
  KNOWN_MARKETS,
  MANIFEST,
  MARKET_MANIFEST,
  UNCALLED,
} from "../claude_code/plugins.ts";
import { isAbsolute, join } from "../system/paths.ts";
import { type Config, configsAt } from "./configs.ts";
import { configFolder } from "./places.ts";
import { exists, readJsonFile } from "./reading.ts";

/** What a plugin gives without being called, such as `hooks`, if anything. */
export function uncalledIn(plugin: Plugin): string | undefined {
  const manifest = manifestOf(plugin);
  const has = (path: string) => exists(join(plugin.path, path));
  return UNCALLED.find(({ key, path }) => manifest[key] || path && has(path))
    ?.gives;
}

/** Reads a plugin's manifest, hooks, settings, skills and agents. */
export function configsOfPlugin(plugin: Plugin): Config[] {
  // A built-in plugin has no files.
  if (!isAbsolute(plugin.path)) return [];
  const manifest = manifestOf(plugin);
  const paths = CONFIGS.flatMap(({ key, path }) => [path, manifest[key]].flat())
    .filter((path) => typeof path === "string");
  const where = join(plugin.path, MANIFEST);
  return [
    { where, content: manifest },
    { where, content: asJson(manifest.settings) },
    ...paths.flatMap((path) => configsAt(join(plugin.path, path))),
  ].map((config) => ({ ...config, plugin: plugin.name }));
}

/** Lists the plugins of all projects, whether they are on or off. */
export function installedPlugins(): Plugin[] {
  const { plugins } = readJsonFile(join(configFolder(), INSTALLED)) ?? {};
  return Object.entries(asJson(plugins)).flatMap(([key, copies]) =>
    asList([copies].flat()).map(({ installPath }) => ({
      name: key.split("@")[0],
      key,
      path: asText(installPath),
    }))
  );
}

function manifestOf({ name, key, path }: Plugin): Json {
  const markets = readJsonFile(join(configFolder(), KNOWN_MARKETS));
  const market = asJson(markets?.[key.slice(name.length + 1)]);
  const listed = readJsonFile(
    join(asText(market.installLocation), MARKET_MANIFEST),
  );
  return {
    ...asList(listed?.plugins).find((entry) => entry.name === name),
    ...readJsonFile(join(path, MANIFEST)),
  };
}
