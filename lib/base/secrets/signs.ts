/** Finds a secret's name where it is given a value, in each of the usual ways to assign. */
import { type Secrecy, secrecyOf, SECRET_HINT } from "./names.ts";
import { matchAt } from "./values.ts";

/** A line break, with the number that Read puts before the next line. */
const BREAK = /(?:\r?\n|\\n)(?: {0,8}\d{1,7}(?:\t|\\t|→))?[ \t]{0,40}/.source;
const QUOTE = /\\{0,3}["'`]/.source;
const SPACE = /(?:[ \t]|\\t){0,64}/.source;

/** What can stand between a name and its value. The first that fits counts. */
const SIGNS = {
  // `name: TOKEN` with `value: …` after it, in YAML, JSON or XML
  pair:
    `(?:${QUOTE})?,?(?:${BREAK}| )?(?:${QUOTE})?(?:value|default)(?:${QUOTE})? ?[:=] ?`,
  // `token: string = …`, and Go's `token string = …`
  typed:
    `(?:\\??: ?[&\\w][\\w.<>[\\]|?&' ]{0,40}? | string )= ?(?=\\w?${QUOTE})`,
  // `${TOKEN:-…}`
  fallback: ":-",
  // `token == "…"`, `env.TOKEN || "…"`, `set("TOKEN", "…")`, `setToken("…")`
  operand:
    `(?:(?:${QUOTE})?[\\])]? ?(?:[!=]==?|\\|\\||\\?\\?| or )|${QUOTE},|\\() ?(?=${QUOTE})`,
  // `token = …`, `"token": …`, `env["TOKEN"] = …`, `token[] = …`, `**Token:** …`
  sign:
    `(?:${QUOTE}|\\*\\*|\\[\\d{0,4})?\\]?${SPACE}(?:=>|<-|(?:[:?]|\\|\\||\\?\\?)?=(?!=)|:(?!:|//)(?:\\*\\*(?= ))?)${SPACE}(?:${BREAK}(?=${QUOTE}(?![\\w.-]{1,64}${QUOTE}:)))?`,
  // `<token>…</token>`
  element: ">(?=[^<\\n]{1,200}</)",
  // `--token …`, `ENV TOKEN …`, `PASSWORD '…'`
  space: "[ \\t]{1,32}",
};

type Sign = keyof typeof SIGNS;

const SIGN_NAMES = Object.keys(SIGNS) as Sign[];

/** A space assigns only after a flag, or after one of these words. */
const SPACE_LEAD =
  /(?:(?:^|[\s"'`]|\\n)--?|(?:\b|\\n)(?:ENV|define|setenv|setx|set(?: -\w{1,3})?|with|encrypted|login) )[\w./:-]{0,48}/
    .source;

/** From the secret word to the end of its name, and then one group for each sign. */
export const ASSIGNMENT = new RegExp(
  `((?:${SECRET_HINT.source})[\\w.-]{0,48})(?![\\w.-])(?:${
    SIGN_NAMES.map((sign) =>
      `(${sign === "space" ? `(?<=${SPACE_LEAD})` : ""}${SIGNS[sign]})`
    ).join("|")
  })`,
  "gi",
);

/** The `n` of an escaped line break is not part of the name. */
const NAME_START = /(?<=((?:(?<!\\)[\w.-]){0,48}))/y;

/** Looks back over an indent, a list's dash, a diff's sign and a line's number. */
const LINE_START =
  /(?<=(?:^|\n|\\n|": ?"|[:-]\d{1,7}[:-])(?: {0,8}\d{1,7}(?:\t|\\t|→|[:-]))?((?:[ \t+#"'-]|\\t){0,40}))/y;

/** A name that has been given a value. */
export interface Assignment {
  name: string;
  secrecy: Secrecy;
  sign: Sign;
  /** The sign as it is written, with its spaces. */
  written: string;
  /** The character before the name. */
  before: string;
  /** What is before the name, if the name starts its line. */
  indent?: string;
}

/** Reads a match of `ASSIGNMENT`. It gives nothing if the name is not a secret's after all. */
export function assignmentOf(
  text: string,
  match: RegExpExecArray,
): Assignment | undefined {
  const [, nameEnd, ...signs] = match;
  const nameStart = matchAt(NAME_START, text, match.index)![1];
  const name = nameStart + nameEnd;
  const at = signs.findIndex(Boolean);
  const [sign, written] = [SIGN_NAMES[at], signs[at]];
  let secrecy = secrecyOf(name);
  if (!secrecy) return undefined;
  const start = match.index - nameStart.length;
  // In `token.kind = "x"`, the value is not the token.
  const isMember = written !== "=" && !secrecyOf(name.split(".").at(-1)!);
  const lead = text.slice(Math.max(0, start - 24), start);
  if (isMember || sign === "operand" && !assigns(written, name, lead)) {
    secrecy = "maybe";
  }
  return {
    name,
    secrecy,
    sign,
    written,
    before: text[start - 1] ?? "",
    indent: matchAt(LINE_START, text, start)?.[1],
  };
}

/** Tells `set("TOKEN", "…")` from `["token", "x"]`, and `setToken("…")` from `findToken("x")`. */
function assigns(operator: string, name: string, before: string): boolean {
  if (operator.includes(",")) {
    return /(?:env|set|put|define|get|add)\w*\( ?\\?["']$/i.test(before);
  }
  if (operator.startsWith("(")) return /(?:^|\.)(?:set|with)/i.test(name);
  // A parser compares its tokens with words all the time.
  return !operator.includes("=") || !/(?:^|\.)token$/.test(name);
}
