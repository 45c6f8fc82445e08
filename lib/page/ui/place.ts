/**
 * Remembers the reader's place in each entry of the browser's history: the
 * scroll, the focus, the folds that are open and the rows that are shown. The
 * browser cannot restore these itself, since a view is drawn after Back.
 */
import { useLayoutEffect, useState } from "preact/hooks";
import { currentRoute, href, type Route } from "./route.ts";

interface Place {
  route: Route;
  /** What `useRemembered` holds, by name. */
  values: Map<string, unknown>;
  /** Set once the reader has left the entry. */
  position?: Position;
}

interface Position {
  scroll: number;
  drawerScroll?: number;
  /** The link that had the focus: its address, and which of the links with that address it was. */
  focus?: { address: string; nth: number };
}

/** What an entry of the history holds. */
interface Entry {
  id: number;
  /** The address of the entry before it, if that is of this page. */
  cameFrom?: string;
}

const places = new Map<number, Place>();
let place = enter();

/** Returns the place of the current entry. A new entry of the same screen starts as the last one was. */
function enter(last?: Place): Place {
  const route = currentRoute();
  if (!history.state?.id) {
    const entry = { id: Math.random(), cameFrom: last && href(last.route) };
    history.replaceState(entry satisfies Entry, "");
  }
  const isSameScreen = last && screenOf(last.route) === screenOf(route);
  const entered = places.get(history.state.id) ??
    { route, values: new Map(isSameScreen ? last.values : []) };
  places.set(history.state.id, entered);
  return Object.assign(entered, { route });
}

/** Identifies the screen that a route shows. A filter, an order or an open drawer does not change it. */
function screenOf({ view = "overview", session, kind, owner }: Route): string {
  return href({ view, session, kind, owner });
}

/** Returns the address of the view that lies behind the drawer. */
function belowDrawer(route: Route): string {
  return href({ ...route, turn: undefined, part: undefined, of: undefined });
}

/** Returns the route, and puts the reader where they were whenever it changes. */
export function useRoute(): Route {
  const [{ now, before }, setRoutes] = useState<{ now: Route; before?: Route }>(
    { now: place.route },
  );
  useLayoutEffect(() => {
    history.scrollRestoration = "manual";
    // Our places are lost on a reload, so there the browser restores the scroll.
    addEventListener("pagehide", () => history.scrollRestoration = "auto");
    // Following a link to the current address would wipe the entry's state.
    addEventListener("click", (event) => {
      const link = (event.target as Element).closest("a");
      const opensTab = event.ctrlKey || event.metaKey || event.shiftKey;
      if (link?.href === location.href && !opensTab) event.preventDefault();
    });
    addEventListener("hashchange", () => {
      const last = place;
      const [before, position] = [last.route, currentPosition()];
      place = enter(last);
      // `replace` changes the route and stays in the same entry.
      if (place === last) return setRoutes({ now: place.route });
      last.position = position;
      setRoutes({ now: place.route, before });
    });
  }, []);
  useLayoutEffect(() => {
    if (!before) return;
    if (screenOf(now) !== screenOf(before)) scrollTo(0, 0);
    const { position } = place;
    // Opening and closing an item leaves the view below it as it is.
    const isViewKept = belowDrawer(now) === belowDrawer(before);
    if (position) whenLoaded(() => restore(position, isViewKept));
  }, [now]);
  return now;
}

function currentPosition(): Position {
  const address = document.activeElement?.getAttribute("href");
  return {
    scroll: scrollY,
    drawerScroll: drawer()?.scrollTop,
    focus: address
      ? {
        address,
        nth: linksTo(address).findIndex((one) => one.matches(":focus")),
      }
      : undefined,
  };
}

function restore(
  { scroll, drawerScroll, focus }: Position,
  isViewKept: boolean,
): void {
  if (!isViewKept) scrollTo(0, scroll);
  drawer()?.scrollTo(0, drawerScroll ?? 0);
  if (focus) linksTo(focus.address)[focus.nth]?.focus({ preventScroll: true });
}

function drawer(): Element | null {
  return document.querySelector(".drawer");
}

function linksTo(address: string): HTMLElement[] {
  return [...(drawer() ?? document).querySelectorAll("a")]
    .filter((link) => link.getAttribute("href") === address);
}

/** Calls `then` once nothing on the page is loading, unless the reader has moved on by then. */
export function whenLoaded(then: () => void, wanted = place): void {
  if (place !== wanted) return;
  if (!document.querySelector("[aria-busy=true]")) then();
  else requestAnimationFrame(() => whenLoaded(then, wanted));
}

/** Works like `useState`, but the value is as it was after Back. `name` is unique within a screen. */
export function useRemembered<T>(
  name: string,
  initial: T,
): [T, (value: T) => void] {
  const [, redraw] = useState({});
  const value = place.values.get(name) as T | undefined;
  return [value ?? initial, (next) => {
    place.values.set(name, next);
    redraw({});
  }];
}

/** Goes to a route with no new entry in the history, as each key of a search does. */
export function replace(route: Route): void {
  history.replaceState(history.state, "", href(route));
  dispatchEvent(new HashChangeEvent("hashchange"));
}

/** Goes back if the reader came from that route, so that Back does not reopen what they closed. */
export function leaveFor(route: Route): void {
  if ((history.state as Entry | null)?.cameFrom === href(route)) history.back();
  else replace(route);
}
