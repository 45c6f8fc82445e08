/** Cost by repository, prompt, model and so on. Each row leads to its sessions or turns. */
import { lastName } from "../../base/paths.ts";
import { plural } from "../../base/text.ts";
import { formatCost, formatDollars } from "../../format/money.ts";
import { sumOf } from "../../pricing/amount.ts";
import { labelsOf } from "../data/labels.ts";
import type {
  LabelledTotal,
  PromptItem,
  SessionItem,
  TurnTotal,
} from "../data/types.ts";
import { FilterNote } from "./filter_chips.tsx";
import {
  filteredTotal,
  type Group,
  GROUP_KEYS,
  GROUPS,
  inProject,
  nameOf,
  NONE,
  repositoryOf,
  toggleFilter,
} from "./filters.ts";
import { href, type Route } from "./route.ts";
import { figureOf, type PageState, shareOf, showsCost } from "./page_state.ts";
import { Rank, Switch, useShowMore } from "./widgets.tsx";
import { timeOf } from "./time.ts";
import { joinNotes, sessionLabel, shortPath } from "./words.ts";

/** The groups whose values are in the rows of a session's costs. */
type LabelGroup = Exclude<Group, "prompt">;

interface Row {
  /** Stays the same when the rows are ranked anew. */
  key: string;
  name: string;
  about?: string;
  total: TurnTotal;
  /** Under `--compare`, the total of the period before. */
  before?: TurnTotal;
  link: Route;
  isChosen?: boolean;
}

/** Returns the groups that are worth offering: mostly those with more than one value. */
function groupsOf(page: PageState): Group[] {
  return GROUP_KEYS.filter((group) => {
    if (group === "prompt") return promptsOf(page).length > 0;
    const values = new Set([
      ...valuesOf(page.sessions, group).map(({ value }) => value),
      ...earlierBy({ ...page, route: {} }, group)?.keys() ?? [],
    ]);
    const isAlwaysNamed = !page.session &&
      (group === "project" || group === "model");
    return values.size > 1 || isAlwaysNamed && !values.has(NONE);
  });
}

export function Breakdown({ page }: { page: PageState }) {
  const { route, measure } = page;
  const groups = groupsOf(page);
  const group = groups.find((one) => one === route.group) ?? groups[0];
  if (!group) return null;
  const rows = (group === "prompt" ? promptRows(page) : labelRows(page, group))
    .filter(({ total, before }) => total.turns || before?.turns)
    .sort((a, b) =>
      b.total[measure] - a.total[measure] ||
      (b.before?.[measure] ?? 0) - (a.before?.[measure] ?? 0)
    );
  return (
    <section class="card" id="breakdown">
      <div class="toolbar">
        <h2>{showsCost(page) ? "Cost" : "Tokens"} by</h2>
        <Switch
          route={{ ...route, group }}
          field="group"
          label="Group by"
          options={Object.fromEntries(groups.map((one) => [one, GROUPS[one]]))}
        />
      </div>
      <FilterNote page={page} except={group} />
      <Rows key={group} page={page} group={group} rows={rows} />
    </section>
  );
}

function Rows(
  { page, group, rows }: { page: PageState; group: Group; rows: Row[] },
) {
  const { measure, route, summary } = page;
  const sessions = inProject(page.sessions, route);
  const [shown, more] = useShowMore(group, rows, 5);
  // Not every turn has a prompt that is listed.
  const whole = Math.max(
    sumOf(rows.map(({ total }) => total))[measure],
    filteredTotal(sessions.flatMap(({ costs }) => costs), route)[measure],
  );
  return (
    <>
      <ul class="ranks">
        {shown.map(({ key, name, about, total, before, link, isChosen }) => (
          <Rank
            key={key}
            href={total.turns || isChosen ? href(link) : undefined}
            isChosen={isChosen}
            name={name}
            note={joinNotes(
              about,
              plural(total.turns, "turn"),
              measure === "tokens" && summary.cost > 0 &&
                `cost: ${formatCost(total)}`,
              showsCost(page) && total.unpriced &&
                plural(total.tokens, "token"),
              before && sinceBefore(page, total, before),
            )}
            figure={figureOf(page, total)}
            bar={total[measure] / rows[0].total[measure]}
            share={shareOf(page, total, whole)}
          >
            {isChosen && !page.session && <ToList of={page.index.of} />}
          </Rank>
        ))}
      </ul>
      {more}
    </>
  );
}

/** On a small screen, the list that a chosen row filters is out of sight. */
function ToList({ of }: { of: string }) {
  const scroll = () =>
    document.querySelector("#found")?.closest("section")?.scrollIntoView();
  return (
    <button type="button" class="more" onClick={scroll}>See its {of}s</button>
  );
}

function sinceBefore(
  page: PageState,
  now: TurnTotal,
  before: TurnTotal,
): string {
  if (!before.turns) return "nothing in the period before";
  const change = now.cost - before.cost;
  const isKnown = showsCost(page) && !now.unpriced && !before.unpriced;
  const more = isKnown && change
    ? `, so ${formatDollars(Math.abs(change))} ${change > 0 ? "more" : "less"}`
    : "";
  return `${figureOf(page, before)} in the period before${more}`;
}

function valuesOf(
  sessions: SessionItem[],
  group: LabelGroup,
): { value: string; session: SessionItem; row: LabelledTotal }[] {
  return sessions.flatMap((session) =>
    session.costs.map((row) => ({
      value: group === "project" ? repositoryOf(session) : row[group] ?? NONE,
      session,
      row,
    }))
  );
}

/** Applies every filter but the group's own, so that the rows beside a chosen one stay. */
function labelRows(page: PageState, group: LabelGroup): Row[] {
  const { route, session } = page;
  const others = { ...route, [group]: undefined };
  const sessions = inProject(page.sessions, others);
  const byValue = Map.groupBy(valuesOf(sessions, group), ({ value }) => value);
  const earlier = earlierBy(page, group);
  const values = [...new Set([...byValue.keys(), ...earlier?.keys() ?? []])];
  const byLastName = Map.groupBy(group === "project" ? values : [], lastName);
  const hasNamesake = (value: string) => byLastName.get(lastName(value))?.[1];
  return values.map((value) => ({
    key: value,
    name: hasNamesake(value) ? shortPath(value) : nameOf(group, value),
    about: group === "project" && value !== NONE ? value : undefined,
    total: filteredTotal(
      byValue.get(value)?.map(({ row }) => row) ?? [],
      others,
    ),
    before: earlier && filteredTotal(earlier.get(value) ?? [], others),
    link: session
      ? { view: "timeline", session, [group]: value }
      : toggleFilter(route, group, value),
    isChosen: route[group] === value,
  }));
}

/** Under `--compare`, returns the rows of the period before. A filter by day or session has none. */
function earlierBy(
  { index, route, session }: PageState,
  group: LabelGroup,
): Map<string, LabelledTotal[]> | undefined {
  if (!index.comparison || session || route.day || group === "day") {
    return undefined;
  }
  const rows = index.comparison.earlier.filter(({ project = NONE }) =>
    group === "project" || !route.project || project === route.project
  );
  return Map.groupBy(rows, (row) => row[group] ?? NONE);
}

function promptsOf({ detail, index }: PageState): PromptItem[] {
  return detail?.prompts ?? index.prompts;
}

function promptRows(page: PageState): Row[] {
  const { route, sessions } = page;
  const chosen = new Map(
    inProject(sessions, route).map((one) => [one.id, one]),
  );
  const prompts = promptsOf(page).filter(({ session }) => chosen.has(session));
  return prompts.map(({ session, id, started, text, costs }) => ({
    key: `${session} ${id}`,
    name: text,
    // What was typed can be just "yes".
    about: timeOf(started) +
      (page.session ? "" : ` · in ${sessionLabel(chosen.get(session)!)}`),
    total: filteredTotal(costs, route),
    link: { ...labelsOf(route), view: "timeline", session, prompt: `${id}` },
  }));
}
