/** A route says what the page shows. It is all in the address, so Back, reload and bookmarks work. */
import type { TurnLabels } from "../data/types.ts";

/** The labels, with `project` and `prompt`, filter the turns: see `filters.ts`. */
export interface Route extends TurnLabels {
  view?: string;
  /** The run or session that is open. Without one, all are. */
  session?: string;
  /** Where the map is zoomed to. */
  kind?: string;
  owner?: string;
  /** `costliest` or `unused`: one flat list in place of the map. */
  list?: string;
  /** A list's search words and order. A leading `-` reverses the order. */
  find?: string;
  sort?: string;
  /** What to rank and draw by: `cost` or `tokens`. */
  by?: string;
  /** What costs are grouped by. */
  group?: string;
  project?: string;
  prompt?: string;
  /** The turn or part that is open in the drawer. `of` is its session, if that is not `session`. */
  turn?: string;
  part?: string;
  of?: string;
}

export function currentRoute(): Route {
  const fields = [...new URLSearchParams(location.hash.slice(1))];
  return Object.fromEntries(fields.filter(([, value]) => value));
}

/** It is never a bare `#`, since a browser scrolls to the top for that. */
export function href(route: Route): string {
  const set = Object.entries(route).filter(([, value]) => value);
  return `#${set.length ? new URLSearchParams(set.sort()) : "all"}`;
}
