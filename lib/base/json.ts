import { JSON_DEPTH } from "../../limits.ts";

const RECORD_BREAK = new RegExp(
  `\n(?:${
    [
      // Before a record on one line.
      /(?=\{")/,
      // Between two that are pretty-printed.
      /(?<=\}[^\S\n]*\n)\s*(?=\{)/,
      // After a record on one line, whatever follows.
      /(?<=(?:^|\n)\{"[^\n]*\}[^\S\n]*\n)\s*(?=\S)/,
    ].map(({ source }) => source).join("|")
  })`,
);

/** A JSON object whose fields are not checked yet. */
export type Json = Record<string, unknown>;

/** Input that cannot be used. The message follows the input's name. */
export class BadInput extends Error {}

/** JSON nested past the limit. */
export class TooDeep extends BadInput {}

export function isJson(value: unknown): value is Json {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** The value if it is an object, else an empty one. */
export function asJson(value: unknown): Json {
  return isJson(value) ? value : {};
}

/** The objects in the value, if it is a list. */
export function asList(value: unknown): Json[] {
  return Array.isArray(value) ? value.filter(isJson) : [];
}

/** The value if it is a string, else an empty one. */
export function asText(value: unknown): string {
  return typeof value === "string" ? value : "";
}

export function isCount(value: unknown): value is number {
  return Number.isSafeInteger(value) && (value as number) >= 0;
}

/** Parses one value. Throws a `BadInput` that never quotes the text. */
export function parseJson(text: string): unknown {
  const open = depthAtEnd(text);
  try {
    return JSON.parse(text);
  } catch {
    const start = text.trimStart();
    if (!start) throw new BadInput("is empty");
    if (!/^[[{]/.test(start)) {
      throw new BadInput("is not JSON: it does not start with {");
    }
    if (open > 0) throw new BadInput("is cut off: its JSON does not end");
    throw new BadInput(
      splitRecords(start).length > 1
        ? "holds more than one JSON value"
        : "is not JSON: look for a trailing comma, a comment or a bare word",
    );
  }
}

/** The value, or undefined for text that `parseJson` refuses. */
export function tryJson(text: string): unknown {
  try {
    return parseJson(text);
  } catch {
    return undefined;
  }
}

/**
 * The text of each record of JSON Lines, also when they are pretty-printed.
 * A cut-off line spoils no other record.
 */
export function splitRecords(text: string): string[] {
  return text.split(RECORD_BREAK);
}

/** Whether a parsed value is nested deeper than `parseJson` allows. That could overflow the stack of code that walks it. */
export function isTooDeep(value: unknown, room: number = JSON_DEPTH): boolean {
  if (typeof value !== "object" || !value) return false;
  if (!room) return true;
  if (Array.isArray(value)) {
    return value.some((inner) => isTooDeep(inner, room - 1));
  }
  for (const key in value) {
    if (isTooDeep((value as Json)[key], room - 1)) return true;
  }
  return false;
}

/** Brackets still open at the end. Throws before a deep value is ever built. */
function depthAtEnd(text: string): number {
  let depth = 0;
  for (let at = 0; at < text.length; at++) {
    const char = text[at];
    if (char === '"') at = closingQuote(text, at);
    else if (char === "}" || char === "]") depth--;
    else if ((char === "{" || char === "[") && ++depth > JSON_DEPTH) {
      throw new TooDeep(`is nested more than ${JSON_DEPTH} deep`);
    }
  }
  return depth;
}

/** Where the string that opens at `at` closes, or the text's length if it never does. */
export function closingQuote(text: string, at: number): number {
  while ((at = text.indexOf('"', at + 1)) >= 0) {
    let slashes = 0;
    while (text[at - slashes - 1] === "\\") slashes++;
    if (slashes % 2 === 0) return at;
  }
  return text.length;
}
