/** A command line that may start Claude Code. */

/** Programs that run a later word of their own command line. */
const RUNNERS =
  /^(node|bun|bunx|npx|npm|pnpm|pnpx|yarn|env|timeout|time|nice|nohup|cmd)$/;

const CLIENT =
  /(^|[\\/])(claude(-code)?(@[^\\/]+|\.exe|\.cmd)?|claude[\\/]versions[\\/][\d.]+|[\w-]*claude-code[\\/]cli\.js)$/i;

/** A line that is a comment in a script of a POSIX shell, PowerShell or `cmd`. */
const COMMENT = /^[ \t]*(#|::|@?rem\b).*/gim;

/** How each of those passes on all of its arguments. */
const ALL_ARGUMENTS = /"\$\{?@\}?"|\s@args\b|^\s*&.*\s\$args\b|\s%\*/i;

/** How each of them writes the home folder at the start of a path. */
const HOME = /^(\$\{?HOME\}?|\$env:USERPROFILE|%USERPROFILE%|~)[\\/]/i;

/** Where the word that names Claude Code is, if the command plainly starts it. */
export function clientWord(command: string[]): number | undefined {
  if (CLIENT.test(command[0])) return 0;
  if (!RUNNERS.test(programName(command[0]))) return undefined;
  for (let at = 1; at < command.length; at++) {
    const word = command[at];
    const isPackage = /^(-p|--package)$/.test(command[at - 1]);
    if (
      isPackage || /^-|=|^[\d.]+[smh]?$|^(exec|dlx|x|\/[a-zA-Z])$/.test(word)
    ) continue;
    if (CLIENT.test(word)) return at;
    if (!RUNNERS.test(programName(word))) return undefined;
  }
}

/** Where the word is that could name a script: after a shell or `node`, or else first. */
export function scriptWord(command: string[]): number {
  const program = programName(command[0]);
  if (/^((ba|da|z)?sh|node|bun)$/.test(program)) return 1;
  if (!/^(cmd|powershell|pwsh)$/.test(program)) return 0;
  // These take options first, as in `pwsh -NoProfile -File start.ps1`.
  const at = command.findIndex((word, at) =>
    /\.ps1$/i.test(word) ||
    /^(\/[ck]|-(f|file|c|command))$/i.test(command[at - 1] ?? "")
  );
  return Math.max(at, 0);
}

export function withoutComments(script: string): string {
  return script.replace(COMMENT, "");
}

/** Whether a script hands its arguments to Claude Code, with no `--settings` to beat ours. */
export function passesArguments(script: string): boolean {
  const calls = withoutComments(script).match(/^[^#\n]*claude.*/gim) ?? [];
  return calls.some((call) => ALL_ARGUMENTS.test(call)) &&
    !script.includes("--settings");
}

/** Whether it is a shell script or a batch file that never looks at its arguments. */
export function dropsArguments(script: string): boolean {
  return /^#!.*\b(ba|da|z)?sh\b/.test(script)
    ? !/\$\{?[@*1]/.test(script)
    : /^@echo off/i.test(script) && !/%~?[*1]/.test(script);
}

/**
 * What some shell code gives as `--settings`, unquoted. A path starts with `~/`
 * if it is in the home folder, and keeps any other variable as it is written.
 */
export function settingsIn(code: string): string[] {
  const words = withoutComments(code)
    .matchAll(/--settings[=\s\\]+((?:"[^"]*"|'[^']*'|[^\s"';&|])+)/g);
  return [...words].map(([, word]) =>
    word.replace(/["']/g, "").replace(HOME, "~/")
  );
}

/** Every value of an option, in order, and the command without it. */
export function takeOption(
  command: string[],
  name: string,
): { values: string[]; rest: string[] } {
  const values: string[] = [];
  const rest: string[] = [];
  for (let at = 0; at < command.length; at++) {
    const word = command[at];
    if (word === name && at + 1 < command.length) values.push(command[++at]);
    else if (word.startsWith(`${name}=`)) {
      values.push(word.slice(name.length + 1));
    } else rest.push(word);
  }
  return { values, rest };
}

function programName(word: string): string {
  return word.toLowerCase().replace(/^.*[\\/]|\.(exe|cmd)$/g, "");
}
