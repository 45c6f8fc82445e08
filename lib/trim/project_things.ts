/** The servers, skills and agents that projects define. A cut goes by name, so one for all projects would hit each of that name. */
import { asJson, type Json } from "../base/json.ts";
import { ownerName } from "../base/owner.ts";
import { maskSecrets } from "../base/secrets.ts";
import { serverNamed } from "../claude_code/names.ts";
import { definitionsIn } from "../launch/configs.ts";
import { configFolder, knownProjects, withParents } from "../launch/places.ts";
import { readJsonFile, realPathOf } from "../launch/reading.ts";
import { join } from "../system/paths.ts";

/** By the owner's name: the first of `folders`, or of those above them, that has one. */
export function projectThings(folders: string[]): Map<string, string> {
  const privateTo = knownProjects();
  const serversIn = (config?: Json) =>
    Object.keys(asJson(config?.mcpServers))
      .map((name) => `mcp:${serverNamed(name)}`);
  const things = new Map<string, string>();
  for (const folder of new Set(folders.flatMap(withParents))) {
    const claude = join(folder, ".claude");
    const isUsers = realPathOf(claude) === realPathOf(configFolder());
    const names = [
      ...serversIn(readJsonFile(join(folder, ".mcp.json"))),
      ...serversIn(privateTo.get(folder)),
      ...(isUsers ? [] : definitionsIn(claude))
        .flatMap(({ defines = [] }) => defines.map(ownerName)),
    ];
    for (const name of names) things.getOrInsert(name, maskSecrets(folder));
  }
  return things;
}
