/** What a command and the user's settings say about how Claude Code will start. */
import { SCRIPT_BYTES, SECRET_CHARS } from "../../limits.ts";
import { Failure } from "../base/exit.ts";
import { asJson, type Json, tryJson } from "../base/json.ts";
import {
  clientWord,
  passesArguments,
  scriptWord,
  settingsIn,
  takeOption,
} from "../claude_code/command.ts";
import {
  type FlagSettings,
  keyWithCredential,
  offCommandLine,
} from "../claude_code/settings/flag_settings.ts";
import {
  BASE_URL,
  BYPASSES,
  type Variables,
  variablesIn,
} from "../claude_code/settings/routing.ts";
import { isGranted, variable } from "../sandbox/grants.ts";
import { homeFolder, settingsFiles } from "./places.ts";
import { findProgram } from "./programs.ts";
import { attempt, readJsonFile, readText } from "./reading.ts";

export interface Setup {
  /** The command without its `--settings`. */
  command: string[];
  /** Which of its words starts Claude Code, if we can tell that one does. */
  clientAt?: number;
  /** The value of its last `--settings`. */
  flag?: string;
  /** The text of the script that it names, if it names one. */
  script: string;
  /** The settings files' content, then that of `flag`. */
  settings: Json[];
  variables: Variables[];
  /** False if a grant is missing, so that some of this could not be read. */
  complete: boolean;
}

export function readSetup(given: string[]): Setup {
  const complete = isGranted("read") && isGranted("env");
  const { values, rest: command } = takeOption(given, "--settings");
  const flag = values.at(-1);
  const scriptAt = scriptWord(command);
  const script = complete ? readScript(command[scriptAt]) : undefined;
  const clientAt = clientWord(command) ??
    (script?.isClient ? scriptAt : undefined);

  const wanted = takeOption(command, "--setting-sources").values.at(-1);
  const files = (complete ? settingsFiles() : [])
    .filter(({ source }) =>
      ["global", "managed"].includes(source) ||
      (wanted ?? source).includes(source)
    )
    .map(({ path, source }) => ({
      where: path,
      rank: source === "managed" ? source : "plain" as const,
      settings: readJsonFile(path) ?? {},
    }));
  const own = flag === undefined ? [] : [{
    where: "--settings",
    rank: "flag" as const,
    settings: readFlag(flag) ?? {},
  }];
  // A script, or the code after `sh -c`, can name a settings file of its own.
  const named = (complete ? [...command, script?.text ?? ""] : [])
    .flatMap(settingsIn).map((path) => ({
      where: path,
      rank: "flag" as const,
      env: asJson(readJsonFile(path.replace(/^~(?=\/)/, homeFolder))?.env),
    }));
  const inherited = BYPASSES.filter((name) => isGranted("env", name))
    .map((name) => [name, variable(name)]);
  const all = [...files, ...own];
  return {
    command,
    clientAt,
    flag,
    script: script?.text ?? "",
    complete,
    settings: all.map(({ settings }) => settings),
    variables: [
      {
        where: "the environment",
        rank: "plain",
        env: Object.fromEntries(inherited),
      },
      ...variablesIn(command.join(" "), "the command"),
      ...script ? variablesIn(script.text, command[scriptAt]) : [],
      ...named,
      ...all.map(({ settings, ...source }) => ({
        ...source,
        env: asJson(settings.env),
      })),
    ],
  };
}

/** Returns the user's own `--settings`, ready for ours to be merged in. Fails if that is not safe. */
export function ownSettings({ flag, variables }: Setup): FlagSettings {
  if (flag === undefined) return { settings: {}, env: {} };
  const settings = readFlag(flag);
  const name = isInline(flag) ? "--settings" : flag;
  const refuse = (why: string) =>
    new Failure(`cannot add our settings to ${name}: ${why}`);
  if (!settings) throw refuse("it is not a JSON object that we can read");
  // Text that the user put on the command line can stay there.
  if (isInline(flag)) return { settings, env: {} };

  const own = offCommandLine(settings, Deno.build.os);
  delete own.env[BASE_URL];
  const secret = keyWithCredential(own.settings);
  if (secret) {
    throw refuse(
      `its "${secret}" seems to hold a credential, which must not go on a command line. Move that to another settings file`,
    );
  }
  for (const { where, env } of variables.filter((v) => v.rank === "plain")) {
    const beaten = Object.keys(own.env).find((name) =>
      env[name] !== undefined && String(env[name]) !== own.env[name]
    );
    if (beaten) {
      throw refuse(
        `its variables must then go by the environment, where ${beaten} would lose to ${where}. Set it in one of the two`,
      );
    }
  }
  return own;
}

/** Lists the values that may be credentials, so that messages can leave them out. */
export function secretsIn({ variables }: Setup): string[] {
  const inherited = Object.entries(isGranted("env") ? Deno.env.toObject() : {})
    .filter(([name]) => /KEY|TOKEN|SECRET|HEADERS/.test(name));
  return [...inherited, ...variables.flatMap(({ env }) => Object.entries(env))]
    .map(([, value]) => String(value ?? ""))
    .filter(({ length }) => length >= SECRET_CHARS / 2);
}

function isInline(flag: string): boolean {
  return flag.trimStart().startsWith("{");
}

function readFlag(flag: string): Json | undefined {
  return isInline(flag) ? tryJson(flag) as Json : readJsonFile(flag);
}

/** Reads the script that a word names. A large file is only checked for being Claude Code under another name. */
function readScript(
  word = "",
): { text: string; isClient: boolean } | undefined {
  const path = findProgram(word);
  if (!path) return undefined;
  if (Deno.statSync(path).size > SCRIPT_BYTES) {
    return { text: "", isClient: clientWord([Deno.realPathSync(path)]) === 0 };
  }
  const text = attempt(() => readText(path)) ?? "";
  return { text, isClient: passesArguments(text) };
}
