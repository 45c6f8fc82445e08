/** Many sessions or runs: their cost by day and by other labels, and a list of the chosen ones. */
import { PAGE_SCRIPT } from "../../../limits.ts";
import { largestFirst } from "../../base/numbers.ts";
import { lastName } from "../../base/paths.ts";
import { plural } from "../../base/text.ts";
import { dayOf, startOfDay } from "../../base/time.ts";
import { formatCost, formatDollars } from "../../format/money.ts";
import { matcher } from "../data/search.ts";
import { sumOfTurns } from "../data/amounts.ts";
import { labelsOf } from "../data/labels.ts";
import type { SessionItem } from "../data/types.ts";
import { Breakdown } from "./breakdown.tsx";
import { Chart } from "./chart.tsx";
import { FilterChips, FilterNote } from "./filter_chips.tsx";
import {
  filteredTotal,
  filtersByLabel,
  inProject,
  repositoryOf,
  toggleFilter,
} from "./filters.ts";
import { href } from "./route.ts";
import { figureOf, type PageState, showsCost } from "./page_state.ts";
import { countColumn, Table } from "./table.tsx";
import { Bar, Running, Search } from "./widgets.tsx";
import { timeOf } from "./time.ts";
import { formatShort, joinNotes, sessionLabel } from "./words.ts";

export function Sessions({ page }: { page: PageState }) {
  const sessions = inProject(page.sessions, page.route);
  return (
    <>
      <Days page={page} sessions={sessions} />
      <Breakdown page={page} />
      <List page={page} sessions={sessions} />
    </>
  );
}

interface Props {
  page: PageState;
  sessions: SessionItem[];
}

function Days({ page, sessions }: Props) {
  const { route, index } = page;
  const rows = sessions.flatMap(({ costs }) => costs);
  const byDay = Map.groupBy(rows, ({ day }) => day);
  return (
    <section class="card" id="days">
      <h2>{showsCost(page) ? "Cost" : "Tokens"} by day</h2>
      <FilterNote page={page} except="day" />
      <Chart
        height={130}
        minBars={14}
        format={showsCost(page)
          ? (cost) => formatDollars(cost).replace(/\.00$|(?<=\.\d\d)0$/, "")
          : formatShort}
        hint={`Each turn counts on its own day. Choose one to list its ${index.of}s.`}
        bars={everyDay(page.sessions).map((day) => {
          const total = filteredTotal(byDay.get(day) ?? [], { ...route, day });
          return {
            key: day,
            tick: day.slice(5),
            href: href(toggleFilter(route, "day", day)),
            stack: { tool: showsCost(page) ? total.cost : total.tokens },
            isDim: Boolean(route.day) && day !== route.day,
            marks: [],
            label: joinNotes(
              day,
              plural(total.turns, "turn"),
              figureOf(page, total),
            ),
          };
        })}
      />
    </section>
  );
}

/** Returns the first and the last day that had a turn. */
export function spanOf(sessions: SessionItem[]): string[] {
  const rows = sessions.flatMap(({ costs }) => costs);
  const days = rows.flatMap((row) => row.day ?? []).sort();
  return days.length ? [days[0], days.at(-1)!] : [];
}

function everyDay(sessions: SessionItem[]): string[] {
  const [first, last] = spanOf(sessions);
  if (!last) return [];
  const noon = Date.parse(`${last}T12:00`);
  return Array.from(
    { length: PAGE_SCRIPT.days },
    (_, back) => dayOf(startOfDay(noon, -back))!,
  ).filter((day) => day >= first).reverse();
}

function List({ page, sessions }: Props) {
  const { index: { of }, route, measure, summary } = page;
  const matches = matcher(route.find);
  const rows = largestFirst(
    sessions.filter((one) =>
      matches(`${one.id} ${one.title ?? ""} ${one.project ?? ""}`)
    )
      .map((one) => ({ ...one, ...filteredTotal(one.costs, route) }))
      .filter(({ turns, costs }) => turns || !costs.length),
    ({ running, started }) => running ? Infinity : started,
  );
  const total = sumOfTurns(rows);
  const most = rows.reduce((most, row) => Math.max(most, row[measure]), 0);
  return (
    <section class="card">
      <div class="toolbar">
        <h2>
          {plural(rows.length, of)}{" "}
          <small>
            {plural(total.turns, "turn")} · {figureOf(page, total)}
          </small>
        </h2>
        <FilterChips page={page} />
        <Search route={route} label={`Search ${of}s`} />
      </div>
      <Table<SessionItem>
        name="sessions"
        route={route}
        rows={rows}
        keyOf={(row) => row.id}
        columns={[
          {
            label: "Name",
            class: "name",
            order: sessionLabel,
            cell: (row) => <Name page={page} row={row} />,
          },
          {
            label: "Started",
            class: "wide",
            order: (row) => row.started ?? 0,
            cell: (row) => timeOf(row.started),
          },
          countColumn("Turns", (row) => row.turns),
          // Misses are counted for a whole session, so a filter cannot narrow them.
          !filtersByLabel(route) &&
          countColumn("Misses", (row) => row.misses, "wide"),
          {
            label: "Tokens",
            class: summary.cost ? "wide" : undefined,
            order: (row) => row.tokens,
            cell: (row) => formatShort(row.tokens),
          },
          summary.cost > 0 && {
            label: "Cost",
            order: (row) => row.cost,
            cell: (row) => (
              <>
                <Bar share={row[measure] / most} />
                {formatCost(row)}
              </>
            ),
          },
        ]}
      />
    </section>
  );
}

/** Links to a session. Under a filter, the link opens the turns that passed it. */
function Name({ page, row }: { page: PageState; row: SessionItem }) {
  const view = filtersByLabel(page.route) ? "timeline" : undefined;
  const where = row.project ? lastName(repositoryOf(row)) : row.title && row.id;
  return (
    <a href={href({ ...labelsOf(page.route), view, session: row.id })}>
      {sessionLabel(row)} {row.running && <Running />}
      <small>{row.dryRun ? "dry run" : where}</small>
    </a>
  );
}
