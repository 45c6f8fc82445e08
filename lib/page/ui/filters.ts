/** Filters turns by their labels. A click on a row of "Cost by" sets a filter. */
import { sumOfTurns } from "../data/amounts.ts";
import {
  LABEL_KEYS,
  type LabelledTotal,
  type SessionItem,
  type TurnLabels,
  type TurnTotal,
} from "../data/types.ts";
import type { Route } from "./route.ts";
import { lastName } from "./words.ts";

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

/** In an address, this stands for a label that a turn does not have. */
export const NONE = "-";

const WITHOUT: Partial<Record<Group, string>> = {
  day: "No date",
  skill: "No skill",
};

export function nameOf(group: Group, value: string): string {
  if (value === NONE) return WITHOUT[group] ?? "Not recorded";
  if (group === "agent" && value === "main") return "Main conversation";
  return group === "project" ? lastName(value) : value;
}

export function repositoryOf({ repository, project }: SessionItem): string {
  return repository ?? project ?? NONE;
}

/** An address can also name a worktree. */
export function isInProject(session: SessionItem, { project }: Route): boolean {
  return !project || [repositoryOf(session), session.project].includes(project);
}

export function hasLabels(labels: TurnLabels, route: Route): boolean {
  return LABEL_KEYS.every((key) =>
    !route[key] || route[key] === (labels[key] ?? NONE)
  );
}

/** Returns the fields of a route that filter turns by their labels. */
export function labelsIn(route: Route): Route {
  return Object.fromEntries(
    LABEL_KEYS.filter((key) => route[key]).map((key) => [key, route[key]]),
  );
}

/** Adds up the rows that pass the route's filters. */
export function chosenOf(rows: LabelledTotal[], route: Route): TurnTotal {
  return sumOfTurns(rows.filter((row) => hasLabels(row, route)));
}

export function toggled(route: Route, group: Group, value: string): Route {
  return { ...route, [group]: route[group] === value ? undefined : value };
}
