/** Masks a value that is given to a secret's name, in the usual ways to assign. */
import { SECRET_VALUE_CHARS } from "../../../limits.ts";
import { isCapitals, type Secrecy, secrecyOf, SECRET_HINT } from "./names.ts";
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
const ASSIGNMENT = new RegExp(
  `((?:${SECRET_HINT.source})[\\w.-]{0,48})(?![\\w.-])(?:${
    SIGN_NAMES.map((sign) =>
      `(${sign === "space" ? `(?<=${SPACE_LEAD})` : ""}${SIGNS[sign]})`
    ).join("|")
  })`,
  "gi",
);

const NAME_START = /(?<=([\w.-]{0,48}))/y;

/** Looks back over an indent, a list's dash, a diff's sign and a line's number. */
const LINE_START =
  /(?<=(?:^|\n|\\n|": ?"|[:-]\d{1,7}[:-])(?: {0,8}\d{1,7}(?:\t|\\t|→|[:-]))?([ \t+#"'-]{0,40}))/y;

/** YAML's `|` and `>`, which put the value on the lines below. */
const BLOCK_START = /[|>][+-]?\r?\n(?: {0,8}\d{1,7}[\t→])?( {1,40})(?=[^\s$])/y;

/** Words that follow a secret's name in a type, in code or in a sentence. */
const NOT_A_VALUE =
  /^(?:str|string|text|varchar|bytes|int|number|bool|boolean|any|unknown|object|optional|required|await|new|lambda|function|async|typeof|not|if|a|an|the|your|this|is|it|to|for|in|from|use|set|and|or|options?|flag|same-origin|include|omit|inherit|read|write|bearer|basic)$/i;

/** A variable, with its members, as in `row.token`. */
const PATH = /^[!&*@:]?[A-Za-z_]+\d{0,3}((?:\??\.|::|->)[A-Za-z_]\w*)*!?/;

/** Arguments or an index, which close on this line or go on in the next. */
const ARGUMENTS =
  /^[([<{](?!\d+[A-Za-z]|\w*[)\]][A-Za-z\d]|\w+(?:[&!@#%^$\r\n]|$|\\n|",))(?:.*?[)\]>}](?![\w!@#$%^&*])|(?:.*[,([{])?(?:$|[\r\n]|\\[rn])|.{64})/;

/** A name that has been given a value. */
interface Assignment {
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

export function maskAssignments(text: string): string {
  return maskAfter(text, ASSIGNMENT, (match) => {
    const assignment = assignmentOf(text, match);
    if (!assignment) return undefined;
    const { quote, start } = openingAt(text, match.index + match[0].length);
    return quote
      ? quotedSecret(text, start, quote, assignment)
      : bareSecret(text, start, assignment);
  });
}

function assignmentOf(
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
  if (
    isMember ||
    sign === "operand" &&
      !assigns(written, name, text.slice(Math.max(0, start - 24), start))
  ) {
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
    : value.length > 3 && !/^[#([{^]/.test(value) &&
      !/^[~+-]?[\d.,_]{1,7}[kKM%]?$/.test(value);
}

/** Whether a value with no quotes is part of a program or a sentence. `after` follows it. */
function isCode(word: string, after: string, assignment: Assignment): boolean {
  const { name, secrecy, sign, written, before, indent } = assignment;
  if (/^(?:process|os|env|import|settings|config|self)\.\w/.test(word)) {
    return true;
  }
  if (sign === "space") {
    // Without a flag's dash, `with token support` is a sentence.
    const isSetting = name.startsWith("-") ||
      isCapitals(name) && name.includes("_") || /\d/.test(word);
    return !isSetting || /^[-|<>&([]/.test(word) || NOT_A_VALUE.test(word);
  }
  // Shells, settings files and URLs put no spaces around the sign, and have no code.
  const isSetting = written === "=" &&
    (isCapitals(name) || name.startsWith("-") || /[?&;]/.test(before) ||
      indent === "" && !after.startsWith(","));
  if (isSetting || sign === "fallback" || sign === "element") return false;

  if (isExpression(word, after) || NOT_A_VALUE.test(word)) return true;
  if (/^(?:[([{/]|&\w+$)/.test(word) && !/^.\w*\d\w*[^\s,]*$/.test(word)) {
    return true;
  }
  if (/^[([{]/.test(word) && /["'`]/.test(word)) return true;
  if (name.split(".").at(-1) === word && written.includes("=")) return true;
  if (looksRandom(word)) return false;
  // With no space after the colon, it is a name such as `1password:sign-in`.
  if (written === ":") return !isCapitals(name) || !/\d/.test(word);
  if (!/^[A-Za-z_][\w-]*[?!.:]?$/.test(word)) {
    return !/[A-Za-z\d]{2}/.test(word);
  }
  return isVariable(word, after, assignment) ||
    secrecy !== "password" && !/\d/.test(word) && written !== "=" &&
      (indent === undefined || !/^(?:$|[\r\n"]|\\[rn"]| +#)/.test(after));
}

function isExpression(word: string, after: string): boolean {
  const [path, member] = PATH.exec(word) ?? [];
  if (!path) return false;
  return path === word
    ? member !== undefined
    : ARGUMENTS.test(word.slice(path.length) + after);
}

/** Whether one plain word is a variable or a type, going by what is around it. */
function isVariable(
  word: string,
  after: string,
  { written, indent }: Assignment,
): boolean {
  if (/^(?:[;)\]}]|,(?! [a-z]+ )| ?[|?+=*{}]| (?:if|or|as) )/.test(after)) {
    return !/\d/.test(word);
  }
  if (/\d/.test(word)) return false;
  // A description, as in `password: User's password`
  if (/^ [^\n]{0,60}?\b(?:password|secret)/i.test(after) && indent) {
    return /^[A-Z]/.test(word);
  }
  if (/^[A-Z]\w+(?:Str|String|Key|Token)$/.test(word)) return true;
  // Settings files do not indent `name = value`, and have no `const` before it.
  return written.endsWith("= ") && indent !== "";
}
