/** Makes a summary fit to share: sizes, costs and the names of things, but no text. */
import { isJson, type Json } from "../base/json.ts";
import { type Owner, ownerName } from "../base/owner.ts";
import type { Labels } from "../ledger/cost_row.ts";
import {
  BILLING_CHANGED,
  type CacheMiss,
  type Detail,
  type SessionAnalysis,
  type SessionSummary,
} from "../ledger/summary.ts";
import { type Aliases, createAliases } from "./aliases.ts";
import type { Loaded } from "./answers.ts";
import type { Source } from "./source.ts";

/** The texts in a usage that the API defines. A gateway can add any others. */
const USAGE_WORDS = ["type", "speed", "service_tier", "inference_geo"];

/** Takes the text out of all that a source gives. A name gets the same alias in every summary. */
export function withoutText(source: Source): Source {
  const aliases = createAliases();
  const known = new WeakMap<SessionSummary, SessionSummary>();
  const bare = (summary: SessionSummary) =>
    known.getOrInsertComputed(summary, () => bareSummary(summary, aliases));
  const bareAnalysis = ({ summary, detail }: SessionAnalysis) => ({
    summary: bare(summary),
    detail: bareDetail(detail, aliases),
  });
  const bareLoaded = ({ summaries, context, warnings }: Loaded): Loaded => ({
    summaries: summaries.map(bare),
    context: context && {
      ...context,
      earlier: context.earlier &&
        { ...context.earlier, summaries: context.earlier.summaries.map(bare) },
    },
    warnings: [...new Set(warnings.map(bareWarning))],
  });
  const results = new WeakMap<Loaded, Loaded>();
  return {
    ...source,
    async load(onRead) {
      const loaded = await source.load(
        onRead && ((analysis) => onRead(bareAnalysis(analysis))),
      );
      return results.getOrInsertComputed(loaded, bareLoaded);
    },
    analysis: (id) =>
      source.analysis(id).then((found) => found && bareAnalysis(found)),
  };
}

/** Drops the words that a warning quotes at its end. One with a path goes whole, as there is no telling where a path ends. */
function bareWarning(warning: string): string {
  const unquoted = warning.replace(/: ".*"$/s, "");
  return /[\\/]/.test(unquoted)
    ? "a file or folder could not be read, and is left out. Run this without --no-text to see which"
    : unquoted;
}

function bareDetail(detail: Detail, aliases: Aliases): Detail {
  return {
    parts: detail.parts.map((part, id) => ({
      ...part,
      owner: aliases.owner(part.owner),
      name: partName(part.name, aliases.owner(part.owner), id),
      group: aliases.ownerName(part.group),
      text: () => "",
    })),
    steps: detail.steps,
  };
}

function bareSummary(
  summary: SessionSummary,
  aliases: Aliases,
): SessionSummary {
  const { project, repository, opening, costs } = summary;
  const shared = new Map<Labels, Labels>();
  const withAliases = (labels: Labels) =>
    shared.getOrInsertComputed(labels, () => bareLabels(labels, aliases));
  return {
    ...summary,
    repository: repository && aliases.project(repository),
    project: project && aliases.project(repository ?? project, project),
    turns: summary.turns.map((turn) => ({
      ...turn,
      labels: withAliases(turn.labels),
      usage: turn.usage && bareUsage(turn.usage, aliases),
    })),
    conversations: summary.conversations.map((row) => ({
      ...row,
      title: null,
    })),
    misses: summary.misses.map((miss) => bareMiss(miss, aliases)),
    costs: {
      ...costs,
      labels: costs.labels.map(withAliases),
      subjects: costs.subjects.map((subject) => ({
        ...subject,
        owner: subject.owner && aliases.owner(subject.owner),
        group: subject.group && aliases.ownerName(subject.group),
      })),
    },
    opening: opening && {
      ...opening,
      model: aliases.model(opening.model),
      owners: opening.owners.map((row) => ({
        ...row,
        owner: aliases.owner(row.owner),
      })),
    },
    uses: new Map(
      summary.uses.entries().map((
        [name, count],
      ) => [aliases.ownerName(name), count]),
    ),
    savings: summary.savings.map((saving) => {
      const owner = saving.owner && aliases.owner(saving.owner);
      const largest = saving.largest.map((named) => ({
        ...named,
        name: partName(named.name, owner, named.part),
      }));
      const program = saving.program && aliases.program(saving.program);
      return { ...saving, owner, program, largest };
    }),
  };
}

function bareLabels(labels: Labels, aliases: Aliases): Labels {
  const { session, project, model, branch, prompt } = labels;
  return {
    ...labels,
    project: project && aliases.project(project),
    model: model && aliases.model(model),
    branch: branch && aliases.branch(branch),
    prompt: prompt && { ...prompt, text: aliases.prompt(session, prompt) },
  };
}

function bareUsage(usage: Json, aliases: Aliases): Json {
  function bare(value: unknown, key: string): unknown {
    if (Array.isArray(value)) return value.map((inner) => bare(inner, key));
    if (isJson(value)) return bareUsage(value, aliases);
    if (typeof value !== "string" || USAGE_WORDS.includes(key)) return value;
    return key === "model" ? aliases.model(value) : null;
  }
  return Object.fromEntries(
    Object.entries(usage).map(([key, value]) => [key, bare(value, key)]),
  );
}

function bareMiss(miss: CacheMiss, aliases: Aliases): CacheMiss {
  const owner = miss.owner && aliases.owner(miss.owner);
  const name = miss.name === undefined || miss.name === BILLING_CHANGED
    ? miss.name
    : partName(miss.name, owner, miss.now ?? miss.was!);
  return { ...miss, owner, name };
}

/** A tool, a skill or an agent keeps its name. Any other is made of the part's text. */
function partName(name: string, owner: Owner | undefined, id: number): string {
  if (!owner) return `part ${id + 1}`;
  const isOwnName = name === owner.name ||
    owner.kind === "mcp" && /^mcp__[\w-]+$/.test(name);
  return isOwnName ? name : `${ownerName(owner)}, part ${id + 1}`;
}
