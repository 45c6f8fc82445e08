/** Adding our settings to a `--settings` of the user's. The client reads only the last such flag. */
import { asJson, isJson, type Json } from "../../base/json.ts";
import { entriesOf, type Settings, valueAt } from "./switches.ts";

/** Settings for a command line, and the variables that go with them. */
export interface FlagSettings {
  settings: Json;
  env: Record<string, string>;
}

/** Settings whose value is a shell command that gives a credential. */
const HELPERS = /^(apiKeyHelper|otelHeadersHelper)$/;

const CREDENTIAL =
  /\b(sk|gh[pousr]|glpat|xox\w)[-_][\w-]{8}|bearer \w|:\/\/[^/\s]+@|"headers"|(token|secret|password|api[-_]?key)\W{0,3}[:= ]\W{0,3}[\w-]{8}/i;

/** Merges settings as the client does: lists are joined, and in maps `more` wins. */
export function merged(settings: Json, more: object): Json {
  const all = { ...settings };
  for (const [key, value] of Object.entries(more)) {
    const had = all[key];
    all[key] = Array.isArray(had) && Array.isArray(value)
      ? [...had, ...value]
      : isJson(had) && isJson(value)
      ? merged(had, value)
      : value;
  }
  return all;
}

/**
 * A file's settings in a form that is fit for a command line, which other users
 * can read: its variables and credential helpers travel in the environment.
 */
export function offCommandLine(
  { env, ...rest }: Json,
  os: string,
): FlagSettings {
  const variables = Object.entries(asJson(env))
    .map(([name, value]) => [name, String(value)]);
  const settings = Object.entries(rest).map(([key, value]) => {
    if (!HELPERS.test(key)) return [key, value];
    variables.push([`CLAUDETTO_${key}`, String(value)]);
    return [key, runVariable(`CLAUDETTO_${key}`, os)];
  });
  return {
    settings: Object.fromEntries(settings),
    env: Object.fromEntries(variables),
  };
}

/** A command that runs the one in a variable, for the shell that the client runs helpers in. */
function runVariable(name: string, os: string): string {
  // A plain `%NAME%` would leave the command's own variables unexpanded. So one
  // `cmd` fills the text in without parsing it, and a second one runs it.
  return os === "windows"
    ? `cmd /d /v:on /c cmd /d /s /c "!${name}!"`
    : `eval "$${name}"`;
}

export function looksSecret(text: string): boolean {
  return CREDENTIAL.test(text);
}

/** The first setting that looks as if it held a credential. */
export function keyWithCredential(settings: Json): string | undefined {
  return Object.keys(settings)
    .find((key) => looksSecret(JSON.stringify(settings[key])));
}

/** Whether `some` of the settings are among those that the client `refused` in `all`. */
export function isRefused(
  some: Settings,
  all: Json,
  refused: string[],
): boolean {
  return entriesOf(some).some(({ path, value, inList }) => {
    const list = valueAt(all, path) as unknown[];
    const index = inList ? [list.lastIndexOf(value)] : [];
    const place = `${[...path, ...index].join(".")}.`;
    return refused.some((keys) =>
      place.startsWith(`${keys}.`) || keys.startsWith(place)
    );
  });
}
