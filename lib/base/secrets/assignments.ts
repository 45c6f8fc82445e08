/** Masks a value that is given to a secret's name, to the value's real end. */
import { SECRET_VALUE_CHARS } from "../../../limits.ts";
import { isCode } from "./code.ts";
import { secrecyOf } from "./names.ts";
import { ASSIGNMENT, type Assignment, assignmentOf } from "./signs.ts";
import {
  type BareEnd,
  bareEnd,
  isPlaceholder,
  looksRandom,
  maskAfter,
  matchAt,
  openingAt,
  quotedEnd,
  type Value,
} from "./values.ts";

/** YAML's `|` and `>`, which put the value on the lines below. */
const BLOCK_START = /[|>][+-]?\r?\n(?: {0,8}\d{1,7}[\t→])?( {1,40})(?=[^\s$])/y;

/** A highlighter or a parser gives its tokens such values. */
const COLOUR_OR_PATTERN = /^(?:#[\da-f]{6}$|[([{^].*[\\*+?|}])/i;

/** What opens a list or a call around a string, as in `Secret("…")`. */
const WRAPPER = /(?:new )?[\w.:]{0,40}[([] ?(?=\\?["'])/y;

export function maskAssignments(text: string): string {
  return maskAfter(text, ASSIGNMENT, (match) => {
    const assignment = assignmentOf(text, match);
    if (!assignment) return undefined;
    const at = match.index + match[0].length;
    const { quote, start } = openingAt(text, at);
    return quote
      ? quotedSecret(text, start, quote, assignment)
      : wrappedSecret(text, at, assignment) ?? bareSecret(text, at, assignment);
  });
}

function quotedSecret(
  text: string,
  start: number,
  quote: string,
  assignment: Assignment,
): Value | undefined {
  const ahead = text.slice(start, start + SECRET_VALUE_CHARS);
  const value = ahead.slice(0, quotedEnd(ahead, 0, quote));
  // In `"token=" + token` and `ask("Password: ")`, the quote closes a string.
  const closesString =
    /^(?:\s?[+,.;)\]}](?:$|[\s;),\\"])|\+\w+\+|\.[a-z]+\(|\s)/
      .test(value) && quote.length < 3;
  const isSentence = assignment.secrecy !== "password" &&
    /^[A-Z][a-z]*(?: [\w',.-]+){2}/.test(value);
  if (closesString || isSentence || !canBeSecret(value, assignment)) return;
  return { start, end: quotedEnd(text, start, quote) };
}

/** Finds a random string in a call, or a list that starts with one. */
function wrappedSecret(
  text: string,
  at: number,
  assignment: Assignment,
): Value | undefined {
  const wrapper = matchAt(WRAPPER, text, at)?.[0];
  if (!wrapper) return undefined;
  const { quote, start } = openingAt(text, at + wrapper.length);
  const value = quotedSecret(text, start, quote, {
    ...assignment,
    secrecy: "maybe",
  });
  while (
    value && wrapper.startsWith("[") && text.startsWith(`${quote},`, value.end)
  ) {
    const comma = value.end + quote.length;
    const next = openingAt(text, comma + (text[comma + 1] === " " ? 2 : 1));
    if (next.quote !== quote) break;
    value.end = quotedEnd(text, next.start, quote);
  }
  return value;
}

function bareSecret(
  text: string,
  start: number,
  assignment: Assignment,
): Value | undefined {
  const block = assignment.secrecy !== "maybe" && blockAt(text, start);
  if (block) return block;
  const ahead = text.slice(start, start + SECRET_VALUE_CHARS);
  const kind = bareEndOf(assignment);
  const word = ahead.slice(0, bareEnd(ahead, 0, kind));
  const after = ahead.slice(word.length);
  if (!canBeSecret(word, assignment) || isCode(word, after, assignment)) return;
  const end = bareEnd(text, start, fillsLine(word, assignment) ? "line" : kind);
  return { start, end };
}

/** Finds the lines of a YAML block, which go on while they are as deeply indented. */
function blockAt(text: string, at: number): Value | undefined {
  const [opening, indent] = matchAt(BLOCK_START, text, at) ?? [];
  if (!opening) return undefined;
  const start = at + opening.length;
  const end = new RegExp(`\\r?\\n(?!(?: {0,8}\\d{1,7}[\\t→])?${indent})`, "g");
  return { start, end: matchAt(end, text, start)?.index ?? text.length };
}

function bareEndOf({ sign, written, before }: Assignment): BareEnd {
  if (sign === "element" || sign === "fallback") return sign;
  if (written === "=" && /[?&]/.test(before)) return "query";
  return written === "=" && before === ";" ? "connection" : "word";
}

/** In YAML and INI, a password can be several words. */
function fillsLine(word: string, assignment: Assignment): boolean {
  const { name, secrecy, sign, written, indent } = assignment;
  return secrecy === "password" && sign === "sign" && written.endsWith(" ") &&
    indent !== undefined && (/pass/i.test(name) || !looksRandom(word));
}

function canBeSecret(value: string, { secrecy }: Assignment): boolean {
  if (isPlaceholder(value)) return false;
  if (looksRandom(value)) return true;
  const isLocation = /^(?:[~.]{0,2}\/[\w.-]+(?:\/|$)|https?:\/\/)/.test(value);
  const isVariableName = /^[A-Z]+(?:_[A-Z]+)+$/.test(value) && secrecyOf(value);
  if (secrecy === "maybe" || isLocation || isVariableName) return false;
  if (/^(?:string|include|same-origin|omit)$/.test(value)) return false;
  return secrecy === "password"
    ? !/^(?:[\d.]{1,3}|\W{1,3})$/.test(value)
    : value.length > 3 && !COLOUR_OR_PATTERN.test(value) &&
      !/^[~+-]?[\d.,_]{1,7}[kKM%]?$/.test(value);
}
