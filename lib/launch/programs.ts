/** Finding the file that a command's word names, as the system does. */
import { isGranted, variable } from "../sandbox/grants.ts";
import { DELIMITER, dirname, extname, join, resolve } from "../system/paths.ts";
import { attempt, exists, textOrEmpty } from "./reading.ts";

/** What Windows tries after a name, unless `PATHEXT` says otherwise. */
const EXTENSIONS = ".com;.exe;.bat;.cmd";

/** The end of a `.cmd` file that npm made. Its groups are Node, if that runs the target, and the target. */
const NPM_SHIM =
  /^@ECHO off\s+GOTO start\s+:find_dp0\s[^]*?(?:\n|(& "%_prog%") +)"%dp0%\\([^"%]+)" +%\*\s*$/;

/** The file that a word names: in a folder of `PATH`, or else in this one. */
export function findProgram(word: string): string | undefined {
  const folders = /[\\/]/.test(word) ? [] : variable("PATH")?.split(DELIMITER);
  const names = Deno.build.os === "windows" ? windowsNames(word) : [word];
  return [...folders ?? [], "."]
    .flatMap((folder) => names.map((name) => resolve(folder, name)))
    .find((path) => attempt(() => Deno.statSync(path).isFile));
}

/**
 * Replaces a `.cmd` file that npm made by the program that it starts. Through
 * `cmd`, no argument can have two lines, all of them must fit in 8,191
 * characters, and ending the command would end only `cmd`.
 */
export function withoutNpmShim(command: string[]): string[] {
  const mayLook = isGranted("read") && isGranted("env");
  const path = Deno.build.os === "windows" && mayLook &&
    findProgram(command[0]);
  if (!path || !/\.cmd$/i.test(path)) return command;
  const target = npmShimTarget(textOrEmpty(path), dirname(path));
  return target ? [...target, ...command.slice(1)] : command;
}

/** The command that a `.cmd` file in `folder` runs, if npm made it for a program or a Node script. */
export function npmShimTarget(
  text: string,
  folder: string,
): string[] | undefined {
  const [, interpreter, target] = NPM_SHIM.exec(text) ?? [];
  if (!target) return undefined;
  const path = join(folder, ...target.split("\\"));
  if (!interpreter) return [path];
  if (!text.includes('SET "_prog=node"')) return undefined;
  const ownNode = join(folder, "node.exe");
  return [exists(ownNode) ? ownNode : "node", path];
}

function windowsNames(word: string): string[] {
  const extensions = (variable("PATHEXT") ?? EXTENSIONS).split(";");
  return [
    ...extname(word) ? [word] : [],
    ...extensions.filter(Boolean).map((end) => word + end.toLowerCase()),
  ];
}
