/** The state that every view is drawn from, and how it writes figures. */
import { percent } from "../../format/figures.ts";
import {
  formatCost,
  formatMarkedCost,
  formatMarkedTokens,
} from "../../format/money.ts";
import {
  type Amount,
  costWithoutReads,
  type Measure,
  measureOf,
} from "../../pricing/amount.ts";
import type {
  PageIndex,
  PartItem,
  SessionDetail,
  SessionItem,
  Summary,
  TurnItem,
} from "../data/types.ts";
import type { Route } from "./route.ts";
import type { Loaded } from "./store.ts";
import { formatShort } from "./words.ts";

export interface PageState {
  index: PageIndex;
  route: Route;
  /** The id of the session in view, if there is just one. */
  session?: string;
  /** That one session, or else all of them. */
  sessions: SessionItem[];
  detail: Loaded<SessionDetail>;
  summary: Summary;
  parts: PartItem[];
  /** What things are ranked and drawn by. */
  measure: Measure;
}

/** Things are ranked as in the terminal, unless the reader asks for tokens. */
export function chosenMeasure(total: Amount, { by }: Route): Measure {
  return by === "tokens" ? "tokens" : measureOf(total);
}

/** Whether figures are in dollars. They are in tokens if the reader asks for that, or if nothing has a price. */
export function showsCost({ measure, summary }: PageState): boolean {
  return measure !== "tokens" && summary.cost > 0;
}

/** Whether the view covers every session of the page. */
export function showsAll({ sessions, index }: PageState): boolean {
  return sessions.length === index.sessions.length;
}

/** Writes an amount in dollars or in tokens, as the page shows them. */
export function figureOf(page: PageState, amount: Amount): string {
  return showsCost(page)
    ? formatCost(amount)
    : `${formatShort(amount.tokens)} tokens`;
}

/** Does the same, with a `~` if estimates change the figure. */
export function markedFigureOf(page: PageState, amount: Amount): string {
  return showsCost(page)
    ? formatMarkedCost(amount)
    : `${formatMarkedTokens(amount, formatShort)} tokens`;
}

/** Writes an amount's share of `whole`, in the page's measure. */
export function shareOf(
  { measure }: PageState,
  amount: Amount,
  whole: number,
): string {
  return percent(amount[measure], whole);
}

export function shareWithoutReads(amount: Amount, whole: Amount): string {
  const share = percent(costWithoutReads(amount), costWithoutReads(whole));
  return `${share} if cache reads are free`;
}

/** Returns what names a turn in a route. */
export function addressOf({ address, request }: TurnItem): string {
  return address ?? String(request);
}

/** Returns the route that opens a part or a turn of the session `of` in the drawer. */
export function drawerRoute(
  { route, session }: PageState,
  of: string,
  what: "part" | "turn",
  id: number | string,
): Route {
  return {
    ...route,
    session,
    part: undefined,
    of: of === session ? undefined : of,
    [what]: String(id),
  };
}
