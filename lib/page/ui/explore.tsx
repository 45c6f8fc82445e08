/** The Explore view: a map and a list that zoom from a kind to an owner to a part. */
import { useMemo, useState } from "preact/hooks";
import { largestFirst } from "../../base/numbers.ts";
import { formatInteger, plural } from "../../base/text.ts";
import { KIND_LABELS } from "../../format/labels.ts";
import { formatMarkedCost } from "../../format/money.ts";
import { sumOf } from "../../pricing/amount.ts";
import { identityOf, matcher, partMatcher } from "../data/search.ts";
import type { PartItem } from "../data/types.ts";
import { BranchTable } from "./branch_table.tsx";
import { noteOn } from "./kinds.ts";
import { STOPPED } from "./live_status.tsx";
import { TreeMap } from "./map.tsx";
import { markedFigureOf, type PageState, shareOf } from "./page_state.ts";
import { type Loaded, type SearchResult, useSearch } from "./store.ts";
import {
  type Branch,
  isTotal,
  isUnused,
  partBranch,
  treeOf,
  zoomTo,
} from "./tree.ts";
import { Facts, Note, Search, Sentence, Switch } from "./widgets.tsx";
import { BASIS_LABELS, usesInWords } from "./words.ts";

export function Explore({ page }: { page: PageState }) {
  const { route, summary, measure } = page;
  const { find = "", list } = route;
  const [lit, setLit] = useState<string>();
  const needsAllParts = list !== "unused" && (find || list || route.owner);
  const query = !page.session && needsAllParts
    ? { find, kind: route.kind ?? "", owner: route.owner ?? "" }
    : undefined;
  const result = useSearch(page.index, query);
  const isSearching = query && result === undefined && !page.index.stopped;
  const parts = useMemo(
    () => withFound(page.parts, result?.parts),
    [page.parts, result],
  );
  const kinds = useMemo(() => treeOf(page, parts), [summary, parts, measure]);
  const kind = kinds.find((one) => one.kind === route.kind);
  const owner = kind?.children.find((one) =>
    !one.part && one.name && one.name === route.owner
  );
  const here = owner ?? kind;
  const below = here?.children ?? kinds;
  const isFlat = Boolean(find || list);
  const rows = useMemo(
    () => isFlat ? flatRows(page, below, parts, here) : below,
    [below, find, list],
  );
  const whole = sumOf(kinds)[measure];
  return (
    <section class="card" aria-busy={isSearching || undefined}>
      <div class="toolbar">
        <h2 class="crumbs">
          <a href={zoomTo(page)}>Everything</a>
          {kind && <a href={zoomTo(page, kind.kind)}>{kind.label}</a>}
          {owner && <span>{owner.label}</span>}
        </h2>
        <Search route={route} label={here ? "Search here" : "Search names"} />
      </div>
      {here && <About page={page} branch={here} whole={whole} />}
      <div class="toolbar switches">
        <Switch
          route={route}
          field="list"
          label="List"
          options={{
            "": "Grouped",
            costliest: "Costliest items",
            ...(list === "unused" || ownersIn(below).some(isUnused)) &&
              { unused: "Never used" },
          }}
        />
        {summary.cost > 0 && (
          <Switch
            route={{ ...route, by: measure === "tokens" ? measure : "cost" }}
            field="by"
            label="Rank by"
            options={{ cost: "Cost", tokens: "Tokens" }}
          />
        )}
      </div>
      <ReadPointer page={page} />
      {!isFlat && below.length > 1 && (
        <TreeMap page={page} branches={below} lit={lit} onPoint={setLit} />
      )}
      {isFlat && (
        <p class="note" role="status">
          <Sentence text={listInWords(page, rows, query ? result : null)} />
        </p>
      )}
      <BranchTable
        key={`${here?.key} ${list}`}
        page={page}
        rows={rows}
        whole={whole}
        isFlat={isFlat}
        lit={lit}
        onPoint={setLit}
      />
    </section>
  );
}

/** Adds what a search found. A part that is already listed keeps its row, which has its whole figures. */
function withFound(listed: PartItem[], found?: PartItem[]): PartItem[] {
  if (!found) return listed;
  const known = new Set(listed.map(identityOf));
  return [...listed, ...found.filter((part) => !known.has(identityOf(part)))];
}

function ownersIn(branches: Branch[]): Branch[] {
  return branches.flatMap((one) => one.owner ? one : ownersIn(one.children));
}

/** Returns the owners and parts within `here` that match the search and the chosen list. Totals come first. */
function flatRows(
  { route: { find, list }, measure }: PageState,
  below: Branch[],
  parts: PartItem[],
  here?: Branch,
): Branch[] {
  const matches = matcher(find);
  const owners = (list === "costliest" ? [] : ownersIn(below)).filter((one) => {
    const plugin = one.owner!.plugin ? `plugin:${one.owner!.plugin}` : "";
    return (list !== "unused" || isUnused(one)) &&
      matches(`${one.kind}:${one.name ?? ""} ${one.label} ${plugin}`);
  });
  // The row of an owner with one part already leads to that part.
  const shown = new Set(
    owners.map(({ children }) => children.length === 1 && children[0].part),
  );
  const isWanted = partMatcher({ find, kind: here?.kind, owner: here?.name });
  const items = (list === "unused" ? [] : parts)
    .filter((part) => isWanted(part) && !shown.has(part));
  const rows = largestFirst(
    [...owners, ...items.map(partBranch)],
    (row) => row[measure],
  );
  return list ? rows : largestFirst(rows, (row) => Number(isTotal(row)));
}

/** Says what a search found, with a sum in which an item that is also in a total counts once. */
function foundInWords(page: PageState, rows: Branch[]): string {
  if (!rows.length) return "Nothing found.";
  const totals = rows.filter(isTotal);
  const inTotals = new Set(
    totals.flatMap(({ children }) => children.map(({ key }) => key)),
  );
  const counts = [
    totals.length && plural(totals.length, "total"),
    rows.length > totals.length && plural(rows.length - totals.length, "item"),
  ].filter(Boolean).join(" and ");
  const all = sumOf(rows.filter(({ key }) => !inTotals.has(key)));
  return `Found ${counts}: ${markedFigureOf(page, all)} in all.` +
    (totals.length ? " An item that is in a total counts once." : "");
}

/** Says what the list holds, and what is missing from it. */
function listInWords(
  page: PageState,
  rows: Branch[],
  result: Loaded<SearchResult>,
): string {
  const { route, index, detail } = page;
  if (result === undefined) {
    return index.stopped ? STOPPED : `Looking in every ${index.of}…`;
  }
  const { sessions = 0, parts = detail?.partsLeftOut } = result?.leftOut ?? {};
  const unsearched = [
    sessions && `the smaller items of ${plural(sessions, index.of)}`,
    parts && `the ${plural(parts, "cheapest item")} of a long ${index.of}`,
  ].filter(Boolean).join(" and ");
  return [
    route.list === "unused"
      ? `${formatInteger(rows.length)} offered to Claude and never used.`
      : route.find
      ? foundInWords(page, rows)
      : "Each file that was read, result, message or definition, by itself.",
    result?.cheaper &&
    "Cheaper ones are not listed: a narrower search finds them.",
    unsearched && `Not searched, for lack of room: ${unsearched}.`,
    unsearched && !index.live && "`--live` searches them all.",
  ].filter(Boolean).join(" ");
}

function About(
  { page, branch, whole }: { page: PageState; branch: Branch; whole: number },
) {
  const { owner, name, label, kind, tokens } = branch;
  const { measure, summary } = page;
  const share = shareOf(page, branch, whole);
  return (
    <>
      <Note text={name && name !== label ? name : noteOn(page, kind)} />
      <Facts
        facts={[
          [
            "Cost",
            (summary.cost || summary.unpriced) && formatMarkedCost(branch),
            share &&
            `${share} of the ${measure === "cost" ? measure : "tokens"}`,
          ],
          [
            "Tokens, over all turns",
            formatInteger(tokens),
            branch.children.length > 0 && owner && BASIS_LABELS[owner.basis],
          ],
          ["Uses", usesInWords(owner?.uses)],
          ["Sent with", owner?.turns && plural(owner.turns, "turn")],
          ["Plugin", owner?.plugin],
        ]}
      />
    </>
  );
}

/** Tells a reader who looks for the Read tool's results that they are listed under the files that it read. */
function ReadPointer({ page }: { page: PageState }) {
  const { route: { kind, find }, summary } = page;
  const isSought = kind === "result" || !kind && /^read\b/i.test(find ?? "");
  if (!isSought || !summary.owners.some((one) => one.kind === "file")) {
    return null;
  }
  return (
    <p class="note pointer">
      What the Read tool returned is under{" "}
      <a href={zoomTo(page, "file")}>{KIND_LABELS.file}</a>.
    </p>
  );
}
