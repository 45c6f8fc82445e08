/** Finds where a value ends, and tells a secret from what only stands for one. */

export const MASK = "[redacted]";

/** A value's place in a text, without its quotes. */
export interface Value {
  start: number;
  end: number;
}

/** A quote may be escaped, as it is in JSON, or follow a prefix, as in `b"…"`. */
const OPENING_QUOTE = /(?:[bru@$]|br)?((?:\\?"){3}|'{3}|\\{0,3}["'`])/y;

/** A line also ends at the two characters `\n`, as it does in JSON. */
const END_OF_LINE = /[\r\n]|\\[rn]/;

/** A quote ends a bare value only where it closes a string around that value. */
const CLOSING_QUOTE = /\\{0,3}["'`](?![^\s,;:.)\]}>\\"'`])/;

/** What ends a value with no quotes, by where it stands. */
const BARE_ENDS = {
  word: endingAt(/\s|\\t|&&|;[A-Za-z ]{2,32}=|<\/|,\\?"/),
  query: endingAt(/[\s&<>]/),
  connection: endingAt(/;/),
  element: endingAt(/</),
  fallback: endingAt(/\}/),
  line: endingAt(/ #/),
};

export type BareEnd = keyof typeof BARE_ENDS;

/** Each of these stands for a value that is somewhere else, or for none. */
const PLACEHOLDERS = [
  // A variable or a command of a shell
  /^\\?\$(?:[({]|env:|(?:[A-Z_][A-Z\d_]*|[a-z_][A-Za-z_]*|\d)(?![\w$!#%*@^]))/,
  // A template or a format
  /^(?:\{\{|<%|#\{|%[({]|%[a-z]$|%\w+%$|\{[\w.()[\]]*\}$|<[\w .|/-]+(?:>|$))/,
  // What was left out, or is masked already
  /^(?:[*.…x•_-]*|\[redacted\]\W*|[\w-]{0,12}(?:\.\.\.|…))$/i,
  /^(?:true|false|null|nil|none|undefined|yes|no|on|off)$/i,
];

export function isPlaceholder(value: string): boolean {
  return PLACEHOLDERS.some((pattern) => pattern.test(value));
}

/** Whether it has a run of letters and digits that no person would write as a name. */
export function looksRandom(value: string): boolean {
  return (value.match(/[A-Za-z\d]{8,}/g) ?? []).some((run) => {
    const numbers = run.match(/\d+/g)?.length ?? 0;
    const humps = run.match(/[a-z][A-Z]/g)?.length ?? 0;
    if (numbers > 1) return true;
    if (run.length < 16 || !/\D/.test(run)) return false;
    return numbers > 0 || humps > run.length / 5;
  });
}

/** Returns the quote that opens a value at `at`, and where the value starts. */
export function openingAt(
  text: string,
  at: number,
): { quote: string; start: number } {
  const [opening = "", quote = ""] = matchAt(OPENING_QUOTE, text, at) ?? [];
  return { quote, start: at + opening.length };
}

/** Returns where a quoted value ends. One that is never closed ends with its line. */
export function quotedEnd(text: string, start: number, quote: string): number {
  const spansLines = /["'].+["']/.test(quote);
  const isEscaped = quote.startsWith("\\");
  for (let at = start; at < text.length; at++) {
    if (text.startsWith(quote, at)) {
      // SQL and YAML write a quote inside a string by doubling it.
      if (at === start || !text.startsWith("''", at) || spansLines) return at;
      at++;
    } else if (text[at] === "\\") {
      at += isEscaped && text.startsWith(`\\\\${quote}`, at) ? 3 : 1;
    } else if (!spansLines && "\r\n".includes(text[at])) return at;
  }
  return text.length;
}

/** Returns where a value with no quotes ends, before any punctuation that follows it. */
export function bareEnd(text: string, start: number, kind: BareEnd): number {
  let end = matchAt(BARE_ENDS[kind], text, start)?.index ?? text.length;
  const opensBracket = /[([{]/.test(text.slice(start, end));
  const punctuation = opensBracket ? ",;\\ " : ",;:\\ )]}";
  while (end > start && punctuation.includes(text[end - 1])) end--;
  return end;
}

/** Runs a sticky or global pattern from `at`. */
export function matchAt(
  pattern: RegExp,
  text: string,
  at: number,
): RegExpExecArray | null {
  pattern.lastIndex = at;
  return pattern.exec(text);
}

/** Masks the value that `valueAfter` finds for each match of a global pattern. */
export function maskAfter(
  text: string,
  pattern: RegExp,
  valueAfter: (match: RegExpExecArray) => Value | undefined,
): string {
  let masked = "";
  let copied = 0;
  for (let at = 0, match; (match = matchAt(pattern, text, at));) {
    at = match.index + match[0].length;
    const value = valueAfter(match);
    if (!value || value.end <= value.start) continue;
    masked += text.slice(copied, value.start) + MASK;
    at = copied = value.end;
  }
  return masked + text.slice(copied);
}

function endingAt(own: RegExp): RegExp {
  const ends = [own, END_OF_LINE, CLOSING_QUOTE];
  return new RegExp(ends.map(({ source }) => source).join("|"), "g");
}
