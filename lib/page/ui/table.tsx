/** A list whose columns sort it. */
import type { ComponentChildren } from "preact";
import { formatInteger } from "../../base/text.ts";
import { href, type Route } from "./route.ts";
import { useShowMore } from "./widgets.tsx";

interface Column<Row> {
  label: string;
  cell(row: Row): ComponentChildren;
  /** Returns what a row is sorted by. Numbers go largest first, and text from A to Z. */
  order?(row: Row): number | string;
  /** A `wide` column is left out on a narrow screen. */
  class?: "name" | "wide";
}

/** Returns a column of whole numbers. A row with no number is blank, and sorts last. */
export function countColumn<Row>(
  label: string,
  countOf: (row: Row) => number | null | undefined,
  width?: "wide",
): Column<Row> {
  const order = (row: Row) => countOf(row) ?? -1;
  const cell = (row: Row) => order(row) >= 0 && formatInteger(order(row));
  return { label, class: width, order, cell };
}

interface Props<Row> {
  /** Tells the table from the others on its screen. */
  name: string;
  rows: Row[];
  columns: (Column<Row> | false)[];
  keyOf(row: Row): string;
  /** With a route, this is the view's main list, and its order is in the address. */
  route?: Route;
  step?: number;
  /** The key of the row that is pointed at, here or elsewhere. */
  lit?: string;
  onPoint?(key?: string): void;
}

export function Table<Row>(
  { name, rows, keyOf, route, step = 50, lit, onPoint, ...props }: Props<Row>,
) {
  const columns = props.columns.filter((column) => column !== false);
  const sort = route?.sort ?? "";
  const by = columns.find(({ label }) => label === sort.replace(/^-/, ""));
  const sign = sort.startsWith("-") ? -1 : 1;
  const order = by?.order;
  const sorted = order
    ? rows.toSorted((a, b) => sign * compare(order(a), order(b)))
    : rows;
  const [shown, more] = useShowMore(name, sorted, step);
  const direction = (by?.class === "name" ? -sign : sign) > 0
    ? "descending"
    : "ascending";

  function heading({ label, order }: Column<Row>) {
    if (!route || !order) return label;
    const next = sort === label ? `-${label}` : label;
    return <a href={href({ ...route, sort: next })}>{label}</a>;
  }

  return (
    <>
      <table id={route && "found"}>
        <thead>
          <tr>
            {columns.map((column) => (
              <th
                key={column.label}
                class={column.class}
                aria-sort={column === by ? direction : undefined}
              >
                {heading(column)}
              </th>
            ))}
          </tr>
        </thead>
        <tbody onMouseLeave={() => onPoint?.()}>
          {shown.map((row) => (
            <tr
              key={keyOf(row)}
              class={keyOf(row) === lit ? "lit" : undefined}
              onMouseEnter={() => onPoint?.(keyOf(row))}
              onFocusIn={() => onPoint?.(keyOf(row))}
            >
              {columns.map((column) => (
                <td key={column.label} class={column.class}>
                  {column.cell(row)}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
      {more}
    </>
  );
}

function compare(a: number | string, b: number | string): number {
  return typeof a === "string" ? a.localeCompare(String(b)) : Number(b) - a;
}
