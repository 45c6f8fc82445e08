/** Which candidates to try cutting, and with what settings, given what the client has today. */
import { type Owner, ownerName } from "../base/owner.ts";
import type { Plugin, Server } from "../claude_code/control.ts";
import { serverNamed } from "../claude_code/names.ts";
import { merged } from "../claude_code/settings/flag_settings.ts";
import { refersTo } from "../claude_code/settings/references.ts";
import {
  isCore,
  type Settings,
  SWITCHES,
  whySpared,
} from "../claude_code/settings/switches.ts";
import { type Candidate, candidatesIn, type PastUse } from "./candidates.ts";
import type { Choices } from "./choices.ts";
import type { Dependency } from "./dependencies.ts";
import { type Sample, tokensIn } from "./sample.ts";

/** A candidate with the settings that turn it off. */
export interface Cut extends Candidate {
  settings: Settings;
  /** The names of the owners that should then leave the prompt. */
  members: string[];
  /** A hook, setting or instruction that needs it. Only a cut that `--cut` names can have one. */
  breaks?: Dependency;
}

/** What became of a candidate. `tokens` is what cutting it saves, if that is known. */
export interface Verdict {
  owner: Owner;
  status: "cut" | "kept";
  tokens: number | null;
  reason: string;
  breaks?: Dependency;
}

/** What the client has today. */
export interface CurrentSetup {
  sample: Sample;
  servers: Server[];
  /** `uncalled` is what a plugin gives without being called. */
  plugins: (Plugin & { uncalled?: string })[];
  dependencies: Dependency[];
  /** With `--scope user`, the project that defines each owner, by the owner's name. */
  projectThings?: Map<string, string>;
}

/** What the trials start from. */
export interface Plan {
  cuts: Cut[];
  /** The candidates that need no trial to be turned down. */
  kept: Verdict[];
  /** The names of the owners that no cut may take with it. */
  needed: string[];
}

type Outcome = Cut | Verdict;

export function planOf(
  history: PastUse,
  choices: Choices,
  setup: CurrentSetup,
): Plan {
  const keep = choices.keep.map(ownerName);
  const byPlugin = Map.groupBy(
    candidatesIn(history, choices),
    ({ owner }) =>
      setup.plugins.find((plugin) => owns(plugin, ownerName(owner), setup)),
  );
  const outcomes = [...byPlugin].flatMap(([plugin, some]) =>
    plugin
      ? planPlugin(plugin, some, keep, history, setup)
      : some.flatMap((candidate) => planOne(candidate, setup))
  );
  const cuts = outcomes.filter((outcome) => "settings" in outcome);

  const used = history.owners.filter(({ owner, uses }) =>
    uses && !isCore(owner)
  ).map(({ owner }) => ownerName(owner));
  const keptPlugins = setup.plugins
    .filter(({ name }) => keep.includes(`plugin:${name}`));
  const wanted = new Set([...keep, ...used]);
  const going = new Set(cuts.flatMap((cut) => cut.members));
  return {
    cuts,
    kept: outcomes.filter((outcome) => "status" in outcome),
    needed: [...setup.sample.owners.keys()].filter((name) =>
      !going.has(name) && (wanted.has(name) ||
        keptPlugins.some((plugin) => owns(plugin, name, setup)) ||
        setup.dependencies.some((dependency) => refersTo(dependency, name)))
    ),
  };
}

export function settingsOf(some: { settings: Settings }[]): Settings {
  return some.map(({ settings }) => settings).reduce(merged, {});
}

export function kept(
  owner: Owner,
  reason: string,
  tokens: number | null = null,
): Verdict {
  return { owner, status: "kept", tokens, reason };
}

/** Describes a dependency, as in `a hook in ~/.claude/settings.json`. */
export function dependentOf({ by, where }: Dependency): string {
  return `${by} in ${where}`;
}

/** Cuts or keeps one candidate. An unused one that has left the prompt already gets no outcome. */
function planOne(candidate: Candidate, setup: CurrentSetup): Outcome[] {
  const { owner, asked } = candidate;
  const name = ownerName(owner);
  const servers = setup.servers.filter((server) =>
    `mcp:${serverNamed(server.name)}` === name
  );
  const project = setup.projectThings?.get(name);
  const whyLocal = project &&
    `the project ${project} has its own, so run trim there, without --scope user`;
  if (!setup.sample.owners.has(name)) {
    if (whyLocal) return [kept(owner, whyLocal)];
    const wanted = servers.find(({ status }) => status !== "disabled");
    if (wanted && wanted.status !== "connected") {
      return [kept(owner, "it did not connect, so it cannot be measured")];
    }
    return asked ? [kept(owner, "nothing in the prompt has that name", 0)] : [];
  }
  if (owner.kind === "mcp" && !servers.length) {
    return [kept(owner, "Claude Code lists no such server")];
  }

  const tokens = tokensIn(setup.sample, [name]);
  const breaks = setup.dependencies.find((one) => refersTo(one, name));
  const whyKept = whyNeeded(breaks) ?? whySpared(owner, tokens);
  if (whyKept && !asked) return [kept(owner, whyKept, tokens)];
  if (whyLocal) return [kept(owner, whyLocal, tokens)];
  const exactNames = servers.length
    ? servers.map(({ name }) => name)
    : [owner.name!];
  const settings = exactNames.map(SWITCHES[owner.kind]!).reduce(merged, {});
  return [{ ...candidate, settings, members: [name], breaks }];
}

/** A plugin goes whole if it can. `candidates` are the plugin itself, or things that it brings. */
function planPlugin(
  plugin: CurrentSetup["plugins"][number],
  candidates: Candidate[],
  keep: string[],
  { uses }: PastUse,
  setup: CurrentSetup,
): Outcome[] {
  const owner: Owner = { kind: "plugin", name: plugin.name };
  const isOwn = (name: string) => owns(plugin, name, setup);
  const members = [...setup.sample.owners.keys()].filter(isOwn);
  const tokens = tokensIn(setup.sample, members);
  const named = candidates.find(({ owner }) => owner.kind === "plugin");
  const parts = candidates.filter((candidate) => candidate !== named);
  const askedParts = parts.filter(({ asked }) => asked);
  const unused = parts.filter(({ owner, asked }) =>
    !asked && members.includes(ownerName(owner))
  );
  // What only the plugin itself needs can go with it.
  const breaks = setup.dependencies.find((dependency) =>
    dependency.plugin !== plugin.name &&
    (isOwn(ownerName(dependency.owner)) ||
      members.some((member) => refersTo(dependency, member)))
  );

  const settings = SWITCHES.plugin!(plugin.key);
  const oneByOne = (some: Candidate[]) =>
    some.flatMap((part) =>
      part.owner.kind === "skill" && members.includes(ownerName(part.owner))
        ? kept(part.owner, "a plugin's skill goes only with the whole plugin")
        : planOne(part, setup)
    );

  if (keep.includes(ownerName(owner))) return oneByOne(askedParts);
  if (named && keep.some(isOwn)) {
    const rest = oneByOne(plugin.uncalled ? askedParts : parts);
    return [kept(owner, "--keep names a part of it"), ...rest];
  }
  if (named) {
    const all = [...members, ...plugin.uncalled ? unattributedIn(setup) : []];
    return [{ ...named, settings, members: all, breaks }];
  }
  const whyKept = whySpared(owner, tokens) ??
    (plugin.uncalled &&
      `it has ${plugin.uncalled}, whose use no history shows`);
  if (whyKept) {
    const verdicts = unused.length ? [kept(owner, whyKept)] : [];
    return [...verdicts, ...oneByOne(askedParts)];
  }
  const isUsed = uses.entries().some(([name, count]) => count && isOwn(name));
  if (isUsed || !members.length || unused.length < members.length) {
    return oneByOne(parts);
  }
  return breaks
    ? [kept(owner, whyNeeded(breaks)!, tokens)]
    : [{ ...unused[0], owner, settings, members }];
}

function whyNeeded(dependency?: Dependency): string | undefined {
  return dependency && `${dependentOf(dependency)} names it`;
}

/** Lists the hooks and styles, since the prompt does not say which plugin they come from. */
function unattributedIn({ sample }: CurrentSetup): string[] {
  return [...sample.owners]
    .filter(([, { owner }]) => owner.kind === "hook" || owner.kind === "style")
    .map(([name]) => name);
}

/** Tells by an owner's name whether it is the plugin, or comes with it. */
function owns(
  { name: plugin }: Plugin,
  name: string,
  { servers }: CurrentSetup,
): boolean {
  return name === `plugin:${plugin}` || name.startsWith(`skill:${plugin}:`) ||
    name.startsWith(`agent:${plugin}:`) ||
    servers.some((server) =>
      server.name.startsWith(`plugin:${plugin}:`) &&
      name === `mcp:${serverNamed(server.name)}`
    );
}
