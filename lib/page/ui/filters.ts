/** Choosing turns by their labels. A row of a breakdown, once clicked, is a filter. */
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

/** In an address, a turn's lack of a label. */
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

/** The part of a route that chooses among one session's turns. */
export function labelsIn(route: Route): Route {
  return Object.fromEntries(
    LABEL_KEYS.filter((key) => route[key]).map((key) => [key, route[key]]),
  );
}

/** The chosen ones of some rows, added up. */
export function chosenOf(rows: LabelledTotal[], route: Route): TurnTotal {
  return sumOfTurns(rows.filter((row) => hasLabels(row, route)));
}

export function toggled(route: Route, group: Group, value: string): Route {
  return { ...route, [group]: route[group] === value ? undefined : value };
}
