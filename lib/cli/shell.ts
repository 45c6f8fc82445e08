/** Writing commands that the user can paste: into a POSIX shell, or on Windows into PowerShell and `cmd`. */

type System = typeof Deno.build.os;

/** Quotes a word if the shell would otherwise change it. */
export function shellWord(word: string, os: System = Deno.build.os): string {
  if (os === "windows") return windowsWord(word);
  return /^[\w@%+=:,./-]+$/.test(word)
    ? word
    : `'${word.replaceAll("'", `'\\''`)}'`;
}

/** The lines that run a command in another folder. */
export function commandIn(
  folder: string,
  command: string,
  os: System = Deno.build.os,
): string[] {
  const path = shellWord(folder, os);
  // Windows PowerShell has no `&&`, and `cd` does not change the drive in `cmd`.
  return os === "windows"
    ? [`pushd ${path}`, command]
    : [`cd ${path} && ${command}`];
}

/** A command with variables that are set for it alone. No value may need quotes. */
export function commandWith(
  variables: Record<string, string>,
  command: string,
  os: System = Deno.build.os,
): string {
  const pairs = Object.entries(variables).map((pair) => pair.join("="));
  return os === "windows"
    ? `cmd /c "${pairs.map((pair) => `set ${pair}&& `).join("")}${command}"`
    : [...pairs, command].join(" ");
}

function windowsWord(word: string): string {
  // PowerShell drops a bare `--`, and splits a word such as `-a.b` or `-a:b`.
  if (/^(--?\w[\w-]*|[\w./\\][\w+=:./\\-]*)$/.test(word)) return word;
  // No quoting of these suits both shells, so it is that of PowerShell, the default one.
  if (/[$`"“-„]/.test(word)) return `'${word.replace(/['‘-‛]/g, "$&$&")}'`;
  // A backslash before the closing quote would escape it.
  return `"${word.replace(/\\+$/, "$&$&")}"`;
}
