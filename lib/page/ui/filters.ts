/** Filters turns by their labels. A click on a row of "Cost by" sets a filter. */
import { lastName } from "../../base/paths.ts";
import { sumOfTurns } from "../data/amounts.ts";
import {
  LABEL_KEYS,
  type LabelledTotal,
  type SessionItem,
  type TurnLabels,
  type TurnTotal,
} from "../data/types.ts";
import type { Route } from "./route.ts";

/** What costs can be grouped by, in the order of the switch. */
export const GROUPS = {
  project: "Repository",
  prompt: "Prompt",
  model: "Model",
  branch: "Branch",
  agent: "Subagent",
  skill: "Skill",
  effort: "Effort",
  entrypoint: "Started by",
  version: "Version",
  day: "Day",
};

export type Group = keyof typeof GROUPS;

export const GROUP_KEYS = Object.keys(GROUPS) as Group[];

/** In an address, this stands for a label that a turn does not have. */
export const NONE = "-";

const NONE_LABELS: Partial<Record<Group, string>> = {
  day: "No date",
  skill: "No skill",
};

export function nameOf(group: Group, value: string): string {
  if (value === NONE) return NONE_LABELS[group] ?? "Not recorded";
  if (group === "agent" && value === "main") return "Main conversation";
  return group === "project" ? lastName(value) : value;
}

export function repositoryOf({ repository, project }: SessionItem): string {
  return repository ?? project ?? NONE;
}

/** Returns the sessions of the route's project, which is a repository or one of its worktrees. */
export function inProject(
  sessions: SessionItem[],
  { project }: Route,
): SessionItem[] {
  return sessions.filter((one) =>
    !project || project === repositoryOf(one) || project === one.project
  );
}

export function hasLabels(labels: TurnLabels, route: Route): boolean {
  return LABEL_KEYS.every((key) =>
    !route[key] || route[key] === (labels[key] ?? NONE)
  );
}

export function filtersByLabel(route: Route): boolean {
  return LABEL_KEYS.some((key) => route[key]);
}

/** Adds up the rows that pass the route's filters. */
export function filteredTotal(rows: LabelledTotal[], route: Route): TurnTotal {
  return sumOfTurns(rows.filter((row) => hasLabels(row, route)));
}

/** Returns the route with this filter set, or without it if it is set already. */
export function toggleFilter(route: Route, group: Group, value: string): Route {
  return { ...route, [group]: route[group] === value ? undefined : value };
}
