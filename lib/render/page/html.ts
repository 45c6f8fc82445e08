import { escape } from "@std/html/entities";
import { CONTROLS } from "../../base/text.ts";

/** Markup of our own. Anything else that goes into a page is escaped. */
export class Html {
  constructor(readonly source: string) {}
}

type Value = Html | string | number | false | undefined | Value[];

/** Fills a template, so that no value can become markup by accident. */
export function markup(
  strings: TemplateStringsArray,
  ...values: Value[]
): Html {
  return new Html(String.raw({ raw: strings }, ...values.map(sourceOf)));
}

/** A table whose columns are figures, but for the first and any in `wordy`. */
export function table(
  heading: string[],
  rows: Value[][],
  wordy: number[] = [],
): Html {
  const kind = (column: number) =>
    column && !wordy.includes(column) ? "figure" : "words";
  return markup`<div class="scroll"><table><thead><tr>${
    heading.map((cell, column) =>
      markup`<th class="${kind(column)}">${cell}</th>`
    )
  }</tr></thead><tbody>${
    rows.map((row) =>
      markup`<tr>${
        row.map((cell, column) =>
          markup`<td class="${kind(column)}">${cell}</td>`
        )
      }</tr>`
    )
  }</tbody></table></div>`;
}

function sourceOf(value: Value): string {
  if (value instanceof Html) return value.source;
  if (Array.isArray(value)) return value.map(sourceOf).join("");
  if (value === false || value === undefined) return "";
  return escape(
    String(value).replace(CONTROLS, (char) => /[\n\t]/.test(char) ? char : ""),
  );
}
