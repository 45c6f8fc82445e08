/** Tells a secret with no quotes from a variable, a type, a call or a word of a sentence. */
import { isCapitals, secrecyOf } from "./names.ts";
import type { Assignment } from "./signs.ts";
import { looksRandom } from "./values.ts";

/** Words that follow a secret's name in a type, in code or in a sentence. */
const NOT_A_VALUE =
  /^(?:str|string|text|varchar|bytes|int|number|bool|boolean|any|unknown|object|optional|required|await|new|lambda|function|async|typeof|not|if|a|an|the|your|this|is|it|to|for|in|from|use|set|and|or|options?|flag|same-origin|include|omit|inherit|read|write|bearer|basic)$/i;

/** A variable, with its members, as in `row.token`. */
const PATH = /^[!&*@:]?[A-Za-z_]+\d{0,3}((?:\??\.|::|->)[A-Za-z_]\w*)*!?/;

/** Arguments or an index, which close on this line or go on in the next. */
const ARGUMENTS =
  /^[([<{](?!\d+[A-Za-z]|\w*[)\]][A-Za-z\d]|\w+(?:[&!@#%^$\r\n]|$|\\n|",))(?:.*?[)\]>}](?![\w!@#$%^&*])|(?:.*[,([{])?(?:$|[\r\n]|\\[rn])|.{64})/;

/** Whether a value with no quotes is part of a program or a sentence. `after` follows it. */
export function isCode(
  word: string,
  after: string,
  assignment: Assignment,
): boolean {
  const { name, sign, written, before, indent } = assignment;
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
  if (isLiteral(word)) return true;
  // A variable is passed on under its own name, as in `self.token = token`.
  if (name.split(".").at(-1) === word && written.includes("=")) return true;
  if (looksRandom(word)) return false;
  // With no space after the colon, it is a name such as `1password:sign-in`.
  if (written === ":") return !isCapitals(name) || !/\d/.test(word);
  const isPlainWord = /^[A-Za-z_][\w-]*[?!.:]?$/.test(word);
  if (!isPlainWord) return !/[A-Za-z\d]{2}/.test(word);
  return isVariable(word, after, assignment) ||
    isProse(word, after, assignment);
}

/** Whether it starts a list, an object, a pattern or a reference. */
function isLiteral(word: string): boolean {
  if (/^[([{].*["'`]/.test(word)) return true;
  return /^(?:[([{/]|&\w+$)/.test(word) && !/^.\w*\d[^\s,]*$/.test(word);
}

/** A key that is one plain word counts only where it has a line to itself, as in YAML. */
function isProse(word: string, after: string, assignment: Assignment): boolean {
  const { name, secrecy, written, indent } = assignment;
  if (secrecy === "password" || isCapitals(name) || written === "=") {
    return false;
  }
  const endsLine = /^(?:$|[\r\n"]|\\[rn"]| +#)/.test(after);
  return !/\d/.test(word) && (indent === undefined || !endsLine);
}

function isExpression(word: string, after: string): boolean {
  const [path, member] = PATH.exec(word) ?? [];
  if (!path || looksRandom(path)) return false;
  return path === word
    ? member !== undefined && !/\d$/.test(word)
    : ARGUMENTS.test(word.slice(path.length) + after);
}

/** Whether one plain word is a variable or a type, going by what is around it. */
function isVariable(
  word: string,
  after: string,
  { secrecy, written, indent }: Assignment,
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
  if (!written.endsWith("= ") || indent === "" || word.includes("-")) {
    return false;
  }
  // An indented `password = word` is a setting, unless the word reads as a variable.
  return secrecy !== "password" || indent === undefined ||
    /_|[a-z][A-Z]/.test(word) || secrecyOf(word) !== undefined;
}
