/** Cuts the client's lists into their entries. */
import {
  AGENT_END,
  deferredName,
  entryName,
  RESTORED_SKILL,
} from "../claude_code/layout.ts";
import { entryOwner, serverNamed } from "../claude_code/names.ts";
import { serverLabel, toolLabel } from "./label.ts";
import type { Line } from "./lines.ts";
import { brief } from "./names.ts";
import type { Section, SplitState } from "./section.ts";
import type { Surroundings } from "./surroundings.ts";

/**
 * Returns a reader for each region that holds a list. A reader returns false
 * for a line that is to be read as prose.
 */
export function listReaders(
  state: SplitState,
  around: Surroundings,
): Partial<Record<string, (line: Line) => boolean>> {
  const { text, role, sections, client, start } = state;
  const serversSeen = new Set<string>();
  let lastAgentEnd: number | undefined;
  /** The section after what seemed the end of a list. A further entry takes it back. */
  let footer: Section | undefined;

  function readEntry(line: Line, kind: "skill" | "agent"): true {
    const group = `${kind}s`;
    const { previous } = state;
    const inAgent = sections.at(-1)?.group === "agents" &&
      !previous.includes(AGENT_END) &&
      line.start <= (lastAgentEnd ??= text.lastIndexOf(AGENT_END));
    if (inAgent) return true;
    const entry = entryName(line.text);
    const withAlias = kind === "skill"
      ? /^(\S+) \((.+)\)$/.exec(entry ?? "")
      : null;
    const [, name = entry, alias] = withAlias ?? [];
    const ended = footer === sections.at(-1);
    // In a user message the skills have a reminder to themselves, so any entry
    // is one. Elsewhere, a list that follows may be somebody else's.
    const resumes = kind === "skill" && role === "user" ||
      !line.afterBlank && !/:$|^#|^\s*- /.test(previous);
    if (name && (!ended || resumes)) {
      if (ended) sections.pop();
      start(line, {
        group,
        owner: { ...entryOwner(kind, name), alias },
        name: brief(name),
      });
    } else if (line.afterBlank && !ended) {
      start(line, { ...client, name: `${group} footer` });
      footer = sections.at(-1);
    }
    return true;
  }

  function readDeferred(line: Line): true {
    const last = sections.at(-1)!;
    const inHeader = last.group === client.group;
    const tool = (inHeader || !line.afterBlank) && deferredName(line.text);
    const server = tool && around.serverOf(tool);
    if (!tool) {
      if (inHeader && !line.afterBlank) return true;
      state.current = client;
      start(line, {
        ...client,
        name: brief(line.heading ?? "deferred tools footer"),
      });
    } else if (!server) {
      start(line, toolLabel(tool, `${brief(tool)} (deferred list)`));
    } else if (last.group !== `mcp:${server}`) {
      const name = `${brief(server)} tools (deferred list)`;
      start(line, serverLabel(server, name));
    }
    return true;
  }

  /** A server's text has `##` headings of its own, so a name must be known. */
  function startsServer(line: Line): boolean {
    const heading = line.text.startsWith("## ") ? line.text.slice(3) : "";
    const server = serverNamed(heading);
    if (!server || line.quoted || serversSeen.has(heading)) return false;
    if (state.current.owner.kind === "mcp" && !around.hasTools(server)) {
      return false;
    }
    serversSeen.add(heading);
    line.closeFence();
    const plugin = /^plugin:([^:]+):/.exec(heading)?.[1];
    state.current = {
      region: "servers",
      group: `mcp:${server}`,
      owner: { kind: "mcp", name: server, plugin },
      name: `${brief(server)} instructions`,
    };
    start(line, state.current);
    return true;
  }

  function startsSkill(line: Line): boolean {
    const name = RESTORED_SKILL.exec(line.text)?.[1];
    if (!name) return false;
    line.closeFence();
    state.current = {
      region: "restored",
      group: client.group,
      owner: entryOwner("skill", name),
      name: `${brief(name)} (restored skill)`,
    };
    start(line, state.current);
    return true;
  }

  return {
    skills: (line) => readEntry(line, "skill"),
    agents: (line) => readEntry(line, "agent"),
    deferred: readDeferred,
    servers: startsServer,
    restored: startsSkill,
  };
}
