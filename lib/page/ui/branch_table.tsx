/** Kinds, owners or parts as a list. */
import { formatInteger } from "../../base/text.ts";
import { shortId } from "../../format/figures.ts";
import { KIND_LABELS } from "../../format/labels.ts";
import { formatMarkedCost, formatMarkedTokens } from "../../format/money.ts";
import type { PartItem } from "../data/types.ts";
import { isPartlyRecorded } from "./kinds.ts";
import { type PageState, shareOf, showsCost } from "./page_state.ts";
import { countColumn, Table } from "./table.tsx";
import { type Branch, isTotal, isUnused, linkTo } from "./tree.ts";
import { Bar, Dot } from "./widgets.tsx";
import { joinNotes, shortPath } from "./words.ts";

interface Props {
  page: PageState;
  rows: Branch[];
  /** The total that the shares are taken of. */
  whole: number;
  /** Set if the rows are of several kinds or owners, so that each has to say which. */
  isFlat: boolean;
  lit?: string;
  onPoint(key?: string): void;
}

const turnsOf = ({ part, owner }: Branch) => (part ?? owner)?.turns || null;
const usesOf = ({ owner }: Branch) => owner?.uses;

export function BranchTable({ page, rows, whole, isFlat, ...rest }: Props) {
  const { route, summary, measure } = page;
  if (!rows.length) return null;
  const hasParts = rows.some(({ part }) => part);
  const most = rows.reduce((most, row) => Math.max(most, row[measure]), 0);
  const byEnd = Map.groupBy(
    rows.filter(({ owner }) => owner),
    ({ kind, name }) => `${kind} ${shortPath(name)}`,
  );
  const namesakes = [...byEnd.values()].filter((some) => some.length > 1);
  const ambiguous = new Set(namesakes.flat());

  function nameCell(row: Branch) {
    const notes = joinNotes(
      ...placeOf(row, isFlat, ambiguous.has(row)),
      !route.kind && !isFlat && isPartlyRecorded(page, row.kind) &&
        "partly not recorded",
      isUnused(row) && route.list !== "unused" && "never used",
      row.part && originOf(page, row.part),
    );
    return (
      <a href={linkTo(page, row)} title={row.name}>
        <Dot kind={row.kind} />
        {row.label}{" "}
        {isFlat && isTotal(row) && <b class="tag">Total of all its items</b>}
        <small>{notes}</small>
      </a>
    );
  }

  return (
    <div class={isFlat ? "flat" : undefined}>
      <Table<Branch>
        {...rest}
        name={`list ${route.list}`}
        route={route}
        rows={rows}
        step={route.list === "unused" ? rows.length : undefined}
        keyOf={(row) => row.key}
        columns={[
          {
            label: "Name",
            class: "name",
            order: (row) => row.label,
            cell: nameCell,
          },
          hasParts && countColumn("Size", ({ part }) => part?.size, "wide"),
          rows.some(usesOf) && countColumn("Uses", usesOf, "wide"),
          Boolean(route.kind || isFlat) &&
          countColumn("Turns", turnsOf, "wide"),
          {
            label: "Tokens",
            class: showsCost(page) ? "wide" : undefined,
            order: (row) => row.tokens,
            cell: (row) => formatMarkedTokens(row),
          },
          summary.cost > 0 && {
            label: "Cost",
            order: (row) => row.cost,
            cell: (row) => formatMarkedCost(row),
          },
          {
            label: "Share",
            class: "wide",
            cell: (row) => (
              <>
                <Bar kind={row.kind} share={row[measure] / most} />
                {shareOf(page, row, whole)}
              </>
            ),
          },
        ]}
      />
      <p class="note">
        Tokens and cost are over all turns.
        {hasParts && " A size is in one prompt."}
        {rows.some((row) => row.estimatedTokens) &&
          " A figure with ~ is partly or wholly estimated."}
      </p>
    </div>
  );
}

/** Returns the words that say where an owner or a part is. A path is shown in full if another ends the same way. */
function placeOf(row: Branch, isFlat: boolean, hasNamesake: boolean): string[] {
  const { part, name, label, kind } = row;
  if (!name) return [];
  const path = part ? part.owner : name;
  const end = hasNamesake ? name : shortPath(path);
  const place = end.endsWith(label) ? end.slice(0, -label.length) : end;
  if (isFlat) return [KIND_LABELS[kind], place];
  return part ? [] : [place];
}

function originOf({ session, index }: PageState, part: PartItem): string {
  if (session) return part.entered > 1 ? `from turn ${part.entered}` : "";
  return part.alike! > 1
    ? `${formatInteger(part.alike!)} of this name`
    : `${index.of} ${shortId(part.session, index.of)}`;
}
