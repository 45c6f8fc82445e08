/** Reads a shell or PowerShell command for what it does with secret files. */
import {
  isSecretFile,
  maskFile,
  maskFileLine,
  maskSettingLine,
} from "./files.ts";
import {
  bareEnd,
  isPlaceholder,
  maskAfter,
  openingAt,
  quotedEnd,
} from "./values.ts";

/** Programs that print the files they are given. */
const PRINTERS =
  /^(?:cat|bat|batcat|head|tail|less|more|tac|nl|cut|sort|uniq|tr|tee|paste|column|strings|xxd|od|hexdump|base64|diff|show|type|gc|get-content)$/i;

/** These do too, but their first argument is a pattern or a script. */
const FILTERS =
  /^(?:[ef]?grep|rg|ag|sed|g?awk|jq|yq|findstr|sls|select-string)$/i;

/** A quoted argument, a word, or something that ends a simple command. */
const TOKEN = /"[^"\n]*"|'[^'\n]*'|>+|[\n|;&()`]|[^\s"'|;&()<>`]+/g;

/** Programs that write to a file that is among their arguments. */
const WRITERS = /\b(?:tee|sed|perl|(?:Set|Add)-Content|Out-File)\b|\.write/i;

const REDIRECTION = /> ?["']?([^\s"';&|<>]+)/g;

/** Whether the command has a secret file's name anywhere in it. */
export function namesSecretFile(command: string): boolean {
  return command.split(/[\s"'`=:,;|&()<>{}[\]]+/).some(isSecretFile);
}

/** Whether the command prints a secret file, as `cat .env` does. */
export function printsSecretFile(command: string): boolean {
  /** How many arguments come before the files, once a printing program is seen. */
  let beforeFiles: number | undefined;
  let previous = "";
  // What `KEY=$(…)` prints goes into the variable.
  const printing = command.replace(/(?:=|export )"?\$\([^()]*\)/g, "");
  for (const [token] of printing.matchAll(TOKEN)) {
    const word = token.replace(/^["']|["']$/g, "");
    const program = word.slice(word.lastIndexOf("/") + 1);
    const isFileWritten = previous.startsWith(">");
    previous = token;
    if (/^[\n|;&(`]$/.test(token)) beforeFiles = undefined;
    else if (beforeFiles === undefined) {
      if (PRINTERS.test(program)) beforeFiles = 0;
      else if (FILTERS.test(program)) beforeFiles = 1;
      // A command inside another, as in `ssh host "cat .env"`
      else if (word !== token && printsSecretFile(word)) return true;
    } else if (/^-(?:Literal)?Path$/i.test(word)) beforeFiles = 0;
    else if (!isFileWritten && !token.startsWith("-") && beforeFiles-- <= 0) {
      if (word.split(/[:,{}]/).some(isSecretFile)) return true;
    }
  }
  return false;
}

/** Masks what a command writes to a secret file, by `echo`, `sed` or a here-document. */
export function maskWrittenValues(command: string): string {
  if (!writesSecretFile(command)) return command;
  /** The line that will end the here-document of a secret file. */
  let closer: string | undefined;
  return command.replace(/[^\r\n]+/g, (line) => {
    if (closer) {
      if (line.trim() !== closer) return maskFileLine(line);
      closer = undefined;
    }
    // It may be inside a string that a later line writes to the file.
    if (!writesSecretFile(line)) return maskSettingLine(line);
    closer = /<<-? ?["'\\]?(\w+)/.exec(line)?.[1];
    return maskSettings(line.replace(ECHOED, maskEchoed));
  });
}

function writesSecretFile(command: string): boolean {
  return command.matchAll(REDIRECTION).some(([, path]) => isSecretFile(path)) ||
    command.split("\n").some((line) =>
      WRITERS.test(line) && namesSecretFile(line)
    );
}

/** The arguments of `echo`, and the file that they go to. */
const ECHOED =
  /(\b(?:echo|printf)(?: -\w+| ["']%s(?:\\n)?["'])? )((?:"[^"]*"|'[^']*'|[^>|;&"']+){1,64})(?=(?:(?:>>?|\| ?tee(?: -a)?) ?["']?([^\s"';&|]{1,200}))?)/g;

function maskEchoed(
  all: string,
  lead: string,
  words: string,
  path = "",
): string {
  const [, opening, text, closing] = /^(["']?)(.*?)(["']? ?)$/s.exec(words)!;
  if (!isSecretFile(path) || isPlaceholder(text)) return all;
  return lead + opening + maskFile(text) + closing;
}

/** Masks the value of each `NAME=value`, wherever it is in the line. */
function maskSettings(line: string): string {
  return maskAfter(
    line,
    /(["'])?(?<![\w-])[A-Za-z_]\w{0,79} ?=(?!=) ?/g,
    (name) => {
      const at = name.index + name[0].length;
      const own = openingAt(line, at);
      const { quote, start } = name[1] && (!own.quote || own.quote === name[1])
        ? { quote: name[1], start: at }
        : own;
      if (
        /^(?:\$[({A-Z]|\[redacted\])/.test(line.slice(start, start + 10))
      ) return;
      const end = quote
        ? quotedEnd(line, start, quote)
        : bareEnd(line, start, "word");
      return { start, end };
    },
  );
}
