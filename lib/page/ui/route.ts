/** Where the reader is. All of it is in the address, so Back and reload work. */

export interface Route {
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
  /** The turns that are chosen: see `filters.ts`. */
  project?: string;
  day?: string;
  model?: string;
  branch?: string;
  agent?: string;
  skill?: string;
  effort?: string;
  entrypoint?: string;
  version?: string;
  prompt?: string;
  /** What is open above the view, and its session if that is not `session`. */
  turn?: string;
  part?: string;
  of?: string;
}

export function currentRoute(): Route {
  return Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
}

export function href(route: Route): string {
  const set = Object.entries(route).filter(([, value]) => value);
  return `#${new URLSearchParams(set.sort())}`;
}

// Each new entry of the history notes the one before it.
addEventListener("hashchange", ({ oldURL }) => {
  if (history.state === null) {
    history.replaceState(new URL(oldURL).hash || href({}), "");
  }
});
history.replaceState(history.state ?? "outside", "");

/** Goes to a route with no new entry in the history, as for each key of a search. */
export function replace(route: Route): void {
  history.replaceState(history.state, "", href(route));
  dispatchEvent(new HashChangeEvent("hashchange"));
}

/** Goes back if the reader came from there, so that Back does not open again what they closed. */
export function leaveFor(route: Route): void {
  if (history.state === href(route)) history.back();
  else replace(route);
}
