import { closestString } from "@std/text/closest-string";
import { levenshteinDistance } from "@std/text/levenshtein-distance";
import { sum } from "../base/numbers.ts";
import { formatInteger, plural } from "../base/text.ts";
import { NOTICE_NEEDS } from "../claude_code/failed_servers.ts";
import { serverNamed } from "../claude_code/names.ts";
import type { PartLine, Report } from "./report.ts";

export interface Budget {
  /** A group, an owner, a kind of either, or `plugin:<name>`. Unset for the whole request. */
  name?: string;
  limit: number;
}

export interface BudgetCheck {
  state: "within" | "absent" | "unknown" | "over";
  text: string;
}

/** Checks a report against a budget. A figure is "within" only if all of it was counted. */
export function checkBudget(
  { name, limit }: Budget,
  report?: Report,
): BudgetCheck {
  const subject = name ?? "the request";
  const unknown = (why: string): BudgetCheck => ({
    state: "unknown",
    text: `cannot check the budget of ${subject}: ${why}`,
  });
  if (!report) return unknown("there is no report");
  const { full, estimate, left_out = 0, connecting = [], failed = [] } =
    report.summary;
  if (full === null) {
    return unknown(
      estimate === undefined
        ? "nothing was counted"
        : "there are only estimates",
    );
  }

  const parts = report.parts.filter((part) =>
    name && namesOf(part).includes(name)
  );
  const missingServers = [
    ...connecting.map((server) => ({ server, state: "was still connecting" })),
    ...failed.map((server) => ({ server, state: "failed to connect" })),
  ].filter(({ server }) => wouldCountIn(name, server));
  if (name && !parts.length && !missingServers.length) {
    const names = [...new Set(report.parts.flatMap(namesOf))];
    const meant = nearest(name, names);
    const hint = meant ? `. The nearest that it has: ${meant}` : "";
    return {
      state: "absent",
      text:
        `the request has no group or owner ${name}, so it counts as 0${hint}`,
    };
  }
  const tokens = name ? sum(parts.map((part) => part.tokens)) : full;
  const uncounted = name
    ? parts.filter((part) => part.tokens === null).length
    : left_out;
  const figure = `${subject} is ${plural(tokens, "token")}`;
  if (tokens > limit) {
    const text = `over budget: ${figure}, ${
      formatInteger(tokens - limit)
    } over its limit of ${formatInteger(limit)}`;
    return { state: "over", text };
  }
  if (missingServers.length) {
    return unknown(
      missingServers.map(({ server, state }) =>
        `the MCP server ${server} ${state}`
      ).join("; "),
    );
  }
  return uncounted
    ? unknown(`${plural(uncounted, "part")} of it could not be counted`)
    : {
      state: "within",
      text: `within budget: ${figure} of ${formatInteger(limit)}`,
    };
}

/** Whether a server that this budget covers could have failed with no trace in the request. */
export function mayHideFailedServer(
  { name = "mcp" }: Budget,
  { parts }: Report,
): boolean {
  return /^(mcp|plugin)(:|$)/.test(name) &&
    !parts.some((part) => part.owner === NOTICE_NEEDS);
}

/** Whether the budget of `name` would cover this server, if the request had it. */
function wouldCountIn(name: string | undefined, server: string): boolean {
  if (name === undefined || name === "mcp") return true;
  if (name.startsWith("mcp:")) {
    return serverNamed(name.slice("mcp:".length)) === server;
  }
  // A plugin's server is named `plugin_<plugin>_<server>`.
  return /^plugin(:|$)/.test(name) &&
    server.startsWith(`${serverNamed(name)}_`);
}

/** Every name by which a budget can cover a part. */
function namesOf({ group, owner = group, plugin }: PartLine): string[] {
  const names = [group, owner, ...plugin ? [`plugin:${plugin}`] : []];
  return names.flatMap((name) => [name, name.split(":")[0]]);
}

/**
 * Returns the name that was most likely meant. It prefers one of the same kind, and
 * matches a path by its end. A name of another kind must have half its letters right.
 */
function nearest(typed: string, names: string[]): string | undefined {
  const [, kind, own = ""] = /^(\w+):(.*)/s.exec(typed) ?? [];
  const ofKind = names.filter((name) => name.startsWith(`${kind}:`));
  const candidates = ofKind.length
    ? ofKind
    : names.filter((name) =>
      levenshteinDistance(typed, name) <= typed.length / 2
    );
  if (!candidates.length) return undefined;
  return ofKind.find((name) =>
    name.endsWith(`/${own}`) || name === `mcp:${serverNamed(own)}`
  ) ??
    closestString(typed, candidates);
}
