import { largestFirst, sumOrNull } from "../base/numbers.ts";
import type { Kind } from "../prompt/part.ts";
import type { Range } from "../prompt/prompt.ts";
import type { MissingServers } from "./missing_servers.ts";

/** The version of every file that we write. */
export const FORMAT = 1;

export interface SummaryLine extends MissingServers {
  type: "summary";
  format: number;
  model: string | null;
  full: number | null;
  rest: number | null;
  fixes: string[];
  error: string | null;
  estimate?: number;
  /** How many parts `full` leaves out. */
  left_out?: number;
  warnings?: string[];
  /** How many lines follow, so that a reader can tell a cut-off file. */
  lines?: number;
}

export interface PartLine {
  type: "part";
  kind: Kind;
  name: string;
  group: string;
  /** Unset in the first release's files. */
  owner?: string;
  plugin?: string;
  path: string;
  range?: Range;
  tokens: number | null;
  estimate?: number;
  /** If the line stands for several parts: how many. Its path is the first one's. */
  merged?: number;
  note?: string;
}

export interface GroupLine {
  type: "group";
  name: string;
  tokens: number | null;
  parts: number;
  not_counted: number;
  estimate?: number;
}

export interface Report {
  summary: SummaryLine;
  parts: PartLine[];
  groups: GroupLine[];
}

/**
 * Sorts the parts and adds up the groups and the rest. `estimatedRest` is what
 * the estimate of a request that has no count holds beside its parts.
 */
export function buildReport(
  head: Omit<SummaryLine, "type" | "format" | "rest">,
  parts: PartLine[],
  estimatedRest = 0,
): Report {
  const totals = (some: PartLine[]) => ({
    tokens: sumOrNull(some.map((part) => part.tokens)),
    estimate: sumOrNull(some.map((part) => part.estimate)) ?? undefined,
  });
  const groups = [...Map.groupBy(parts, (part) => part.group)]
    .map(([name, some]): GroupLine => ({
      type: "group",
      name,
      ...totals(some),
      parts: some.length,
      not_counted: some.filter((part) => part.tokens === null).length,
    }));
  const { model, full, ...more } = head;
  const { tokens, estimate } = totals(parts);
  return {
    summary: {
      type: "summary",
      format: FORMAT,
      model,
      full,
      rest: full === null ? null : full - (tokens ?? 0),
      ...more,
      estimate: full === null && estimate !== undefined
        ? estimate + estimatedRest
        : undefined,
      lines: parts.length + groups.length,
    },
    parts: sortBySize(parts),
    groups: sortBySize(groups),
  };
}

export function reportLines({ summary, parts, groups }: Report): object[] {
  return [summary, ...parts, ...groups];
}

/** Lists the MCP servers that a request lacks, by the reason. */
export function missingServerGroups(
  { connecting = [], failed = [] }: MissingServers,
): { servers: string[]; why: string; advice: string }[] {
  return [{
    servers: connecting,
    why: "were still connecting",
    advice: "--dry-run -- claude waits for them",
  }, {
    servers: failed,
    why: "failed to connect",
    advice: "`claude mcp list` checks them",
  }].filter(({ servers }) => servers.length);
}

/** What the user must be told beside a report. */
export function reportWarnings({ summary }: Report): string[] {
  const { error, estimate, warnings = [] } = summary;
  const ofServers = missingServerGroups(summary).map((
    { servers, why, advice },
  ) =>
    `these MCP servers ${why}, so no figure has them: ${
      servers.join(", ")
    }. ${advice}`
  );
  if (error === null) return [...warnings, ...ofServers];
  return [
    estimate === undefined
      ? `a request is not sized: ${error}`
      : `estimating offline, because ${error}`,
    ...ofServers,
  ];
}

function sortBySize<T extends PartLine | GroupLine>(lines: T[]): T[] {
  const byEstimate = largestFirst(lines, (line) => line.estimate);
  return largestFirst(byEstimate, (line) => line.tokens);
}
