/** Makes a summary fit to share: sizes, costs and the names of things, but no text. */
import { isJson, type Json } from "../base/json.ts";
import { type Owner, ownerName } from "../base/owner.ts";
import {
  BILLING_CHANGED,
  type CacheMiss,
  type SessionAnalysis,
  type SessionSummary,
  type TurnRow,
} from "../ledger/summary.ts";
import type { Labels } from "../ledger/turn.ts";
import { type Aliases, createAliases } from "./aliases.ts";

/** The texts in a usage that the API defines. A gateway can add any others. */
const USAGE_WORDS = ["type", "speed", "service_tier", "inference_geo"];

/**
 * Gives a function that numbers alike names the same way in every summary.
 * It needs no detail: a summary comes out the same with one that is empty.
 */
export function textRemover(): (analysis: SessionAnalysis) => SessionAnalysis {
  const aliases = createAliases();
  return ({ summary, detail }) => ({
    summary: bareSummary(summary, aliases),
    detail: {
      parts: detail.parts.map((part, id) => ({
        ...part,
        owner: aliases.owner(part.owner),
        name: partName(part.name, aliases.owner(part.owner), id),
        group: aliases.ownerName(part.group),
        text: () => "",
      })),
      get steps() {
        return detail.steps;
      },
    },
  });
}

/** A path can hold spaces, so there is no telling where one ends. */
export function warningWithoutPaths(warning: string): string {
  return /[\\/]/.test(warning)
    ? "a file or folder could not be read, and is left out. Run this without --no-text to see which"
    : warning;
}

function bareSummary(
  summary: SessionSummary,
  aliases: Aliases,
): SessionSummary {
  const { project, repository, opening } = summary;
  const withOwners = <Row extends { owner: Owner }>(rows: Row[]) =>
    rows.map((row) => ({ ...row, owner: aliases.owner(row.owner) }));
  return {
    ...summary,
    repository: repository && aliases.project(repository),
    project: project && aliases.project(repository ?? project, project),
    turns: bareTurns(summary, aliases),
    conversations: summary.conversations.map((row) => ({
      ...row,
      title: null,
    })),
    misses: summary.misses.map((miss) => bareMiss(miss, aliases)),
    owners: withOwners(summary.owners),
    groups: summary.groups.map((row) => ({
      ...row,
      name: aliases.ownerName(row.name),
    })),
    slices: summary.slices.map((slice) => ({
      ...slice,
      model: slice.model && aliases.model(slice.model),
      owners: slice.owners && withOwners(slice.owners),
    })),
    opening: opening && {
      ...opening,
      model: aliases.model(opening.model),
      owners: withOwners(opening.owners),
    },
    uses: new Map(
      [...summary.uses].map(([name, uses]) => [aliases.ownerName(name), uses]),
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

function bareTurns({ id, turns }: SessionSummary, aliases: Aliases): TurnRow[] {
  const shared = new Map<Labels, Labels>();
  const bareLabels = ({ branch, prompt, ...labels }: Labels): Labels => ({
    ...labels,
    branch: branch && aliases.branch(branch),
    prompt: prompt && { ...prompt, text: aliases.prompt(id, prompt) },
  });
  return turns.map((turn) => ({
    ...turn,
    model: turn.model && aliases.model(turn.model),
    usage: turn.usage && bareUsage(turn.usage, aliases),
    labels: turn.labels && shared.getOrInsertComputed(turn.labels, bareLabels),
  }));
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
