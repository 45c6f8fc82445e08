/** Laying text out in a terminal's columns. */
import stringWidth from "fast-string-width";
import { COLUMNS, ROWS } from "../../limits.ts";
import { plain } from "../base/text.ts";

const BAR_WIDTH = 10;
const EIGHTHS = " ▏▎▍▌▋▊▉";

/**
 * Rows under their headings. `align` has an `l` or `r` for each column but the
 * last, which takes the width that is left.
 */
export function columns(
  align: string,
  rows: string[][],
  width: number = COLUMNS,
): string[] {
  const widths = [...align].map((_, column) =>
    Math.max(...rows.map((row) => widthOf(row[column])))
  );
  return rows.map((row) => {
    const start = widths.map((cell, column) => {
      const blanks = " ".repeat(cell - widthOf(row[column]));
      return align[column] === "r"
        ? blanks + row[column]
        : row[column] + blanks;
    }).join("  ");
    return `${start}  ${fit(row[align.length], width - widthOf(start) - 2)}`
      .trimEnd();
  });
}

/** A row for each of the first items, and one for all the others. */
export function folded<T, Row>(
  items: T[],
  row: (item: T) => Row,
  tailRow: (tail: T[]) => Row,
  max: number = ROWS,
): Row[] {
  return items.length > max + 1
    ? [...items.slice(0, max).map(row), tailRow(items.slice(max))]
    : items.map(row);
}

/** Cuts the middle out of a text that is too wide: both ends of a name matter. */
export function fit(text: string, width: number = COLUMNS): string {
  const line = plain(text);
  if (widthOf(line) <= width) return line;
  const chars = [...new Intl.Segmenter().segment(line)].map(({ segment }) =>
    segment
  );
  const take = (some: string[], room: number) =>
    some.filter((char) => (room -= widthOf(char)) >= 0);
  // Prose that has lost its end already can lose more of it.
  const half = text.endsWith("…") ? 0 : Math.floor((width - 1) / 2);
  const end = take(chars.toReversed(), half).reverse();
  return [...take(chars, width - 1 - half), "…", ...end].join("");
}

/** Returns how many columns a text takes. */
export function widthOf(text: string): number {
  return stringWidth(text);
}

/**
 * A sentence broken at spaces, with later lines indented. What is copied stays
 * whole: a `command` that fits a line, and a word of any length, such as a setting.
 */
export function wrap(
  text: string,
  indent = "  ",
  width: number = COLUMNS,
): string[] {
  const words = (plain(text).match(/`[^`]*`\S*|\S+/g) ?? []).flatMap((word) =>
    widthOf(word) > width ? word.split(" ") : word
  );
  const lines = words.splice(0, 1);
  for (const word of words) {
    const longer = `${lines.at(-1)} ${word}`;
    const room = Math.max(0, width - widthOf(word));
    if (widthOf(longer) <= width) lines[lines.length - 1] = longer;
    else lines.push(indent.slice(0, room) + word);
  }
  return lines;
}

/** One line: `start`, and as many names with their figures as there is room for. */
export function inline(
  start: string,
  items: [name: string, figure: string][],
  width: number,
): string {
  const [[name, figure], ...others] = items;
  let line = `${start}${
    fit(name, width - start.length - figure.length - 1)
  } ${figure}`;
  for (const item of others) {
    const longer = `${line}, ${plain(item.join(" "))}`;
    if (widthOf(longer) > width) break;
    line = longer;
  }
  return line;
}

/** A bar of `share` of the full width. */
export function bar(share: number): string {
  const eighths = Math.round(
    Math.min(Math.max(share || 0, 0), 1) * BAR_WIDTH * 8,
  );
  return ("█".repeat(eighths >> 3) + EIGHTHS[eighths % 8]).trimEnd();
}

/** Blocks of lines, with a blank line between those that have any. */
export function paragraphs(...blocks: string[][]): string {
  return blocks.filter((lines) => lines.length)
    .map((lines) => `${lines.join("\n")}\n`).join("\n");
}
