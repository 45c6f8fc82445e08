/** The servers, skills and agents that projects define. Cuts go by name, so `--scope user` must spare these. */
import { asJson, type Json } from "../base/json.ts";
import { maskSecrets } from "../base/secrets.ts";
import { serverNamed } from "../claude_code/names.ts";
import { definitionsIn } from "../launch/configs.ts";
import { configFolder, knownProjects, withParents } from "../launch/places.ts";
import { readJsonFile, realPathOf } from "../launch/reading.ts";
import { join } from "../system/paths.ts";

/** Maps each such owner's name to the first folder that defines it, among `folders` and those above them. */
export function projectThings(folders: string[]): Map<string, string> {
  const states = knownProjects();
  const serversIn = (config?: Json) =>
    Object.keys(asJson(config?.mcpServers))
      .map((name) => `mcp:${serverNamed(name)}`);
  const things = new Map<string, string>();
  for (const folder of new Set(folders.flatMap(withParents))) {
    const claude = join(folder, ".claude");
    const isUsers = realPathOf(claude) === realPathOf(configFolder());
    const names = [
      ...serversIn(readJsonFile(join(folder, ".mcp.json"))),
      ...serversIn(states.get(folder)),
      ...(isUsers ? [] : definitionsIn(claude))
        .flatMap(({ defines = [] }) => defines),
    ];
    for (const name of names) things.getOrInsert(name, maskSecrets(folder));
  }
  return things;
}
