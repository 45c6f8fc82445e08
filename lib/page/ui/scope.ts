/** What every view is a function of. */
import { percent } from "../../format/figures.ts";
import { totalOf } from "../data/spent.ts";
import type {
  PageIndex,
  PartItem,
  SessionDetail,
  SessionItem,
  Spent,
  Summary,
} from "../data/types.ts";
import type { Route } from "./route.ts";
import type { Loaded } from "./store.ts";
import { money, short } from "./words.ts";

export interface Scope {
  index: PageIndex;
  route: Route;
  /** The one session in view, if there is just one. */
  session?: string;
  /** That one, or else all. */
  sessions: SessionItem[];
  detail: Loaded<SessionDetail>;
  summary: Summary;
  parts: PartItem[];
  /** What things are ranked and drawn by. */
  measure: "cost" | "tokens";
}

/** Unless asked, not by cost where enough has no price to make that misleading. */
export function measureOf(
  { cost, smallShare }: Summary,
  sessions: SessionItem[],
  { by }: Route,
): Scope["measure"] {
  if (!cost || by === "tokens") return "tokens";
  const rows = sessions.flatMap(({ costs }) => costs);
  const unpriced = totalOf(rows.filter(({ unpriced }) => unpriced));
  const misleads = unpriced.tokens > smallShare * totalOf(rows).tokens;
  return misleads && by !== "cost" ? "tokens" : "cost";
}

export function showsAll({ sessions, index }: Scope): boolean {
  return sessions.length === index.books.length;
}

/** A figure in the scope's measure. */
export function measured({ measure }: Scope, spent: Spent): string {
  return measure === "cost" ? money(spent) : `${short(spent.tokens)} tokens`;
}

/** Its share of `whole`, in the scope's measure. Empty if that is not known. */
export function shareOf(
  { measure }: Scope,
  spent: Spent,
  whole: number,
): string {
  return spent.unpriced && measure === "cost"
    ? ""
    : percent(spent[measure], whole);
}

/** The route that opens a part or a turn above the view. */
export function opening(
  { route, session }: Scope,
  of: string,
  what: "part" | "turn",
  id: number,
): Route {
  return {
    ...route,
    session,
    part: undefined,
    of: of === session ? undefined : of,
    [what]: String(id),
  };
}
