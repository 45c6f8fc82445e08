/** What makes Claude Code send its requests past the base URL that we give it. */
import type { Json } from "../../base/json.ts";
import { withoutComments } from "../command.ts";

export const BASE_URL = "ANTHROPIC_BASE_URL";

/** With any of these on, the client ignores the base URL. */
export const BYPASSES = [
  "CLAUDE_CODE_USE_BEDROCK",
  "CLAUDE_CODE_USE_VERTEX",
  "CLAUDE_CODE_USE_FOUNDRY",
  "CLAUDE_CODE_USE_MANTLE",
  "CLAUDE_CODE_USE_ANTHROPIC_AWS",
  "CLAUDE_CODE_USE_ANTHROPIC_GOOGLE_CLOUD",
  "ANTHROPIC_UNIX_SOCKET",
];

/** Some variables of the client's, and where they are set. */
export interface Variables {
  where: string;
  /** `--settings` beats a `plain` source, and `managed` settings beat both. */
  rank: "plain" | "flag" | "managed";
  env: Json;
}

interface Intent {
  /** Our port, or 0 if it is not known yet. */
  port: number;
  /** Whether `--upstream` was given. */
  hasUpstream: boolean;
  /** Whether we can give the client a `--settings`. */
  takesSettings: boolean;
}

/**
 * How requests reach us: by the variable that we set, by the user's own
 * `--settings`, by one that we add, or not at all.
 */
type Route =
  | { by: "variable" | "their flag" | "our flag" }
  | { by: "nothing"; why: string };

/** Decides how requests can reach us. No reason quotes a value, since a URL can hold a password. */
export function routeOf(sources: Variables[], intent: Intent): Route {
  const blocked = (why: string): Route => ({ by: "nothing", why });
  // An "off" elsewhere is not trusted to win: the client can ignore a whole file.
  for (const { where, env } of sources) {
    const name = BYPASSES.find((name) => isOn(env[name]));
    if (name) {
      return blocked(
        `${name} is set in ${where}, so Claude Code ignores the proxy and calls its provider. Unset it to use the proxy`,
      );
    }
  }
  const withUrl = sources.filter(({ env }) => env[BASE_URL] !== undefined);
  const isOurs = ({ env }: Variables) =>
    new RegExp(`^http://(127\\.0\\.0\\.1|localhost):${intent.port}/?$`)
      .test(String(env[BASE_URL]));
  const foreign = withUrl.filter((source) => !isOurs(source));
  if (!foreign.length) return { by: "variable" };

  const { where, rank } = foreign.find(({ rank }) => rank === "managed") ??
    foreign.at(-1)!;
  const cause = `${BASE_URL} is set in ${where}, which beats ours`;
  if (rank === "managed") {
    return blocked(`${cause}. Only an administrator can change that file`);
  }
  if (!intent.hasUpstream) {
    return blocked(
      `${cause}. Pass that URL as --upstream, so that its token goes nowhere else`,
    );
  }
  const flag = withUrl.findLast(({ rank }) => rank === "flag");
  if (flag && isOurs(flag)) return { by: "their flag" };
  return intent.takesSettings ? { by: "our flag" } : blocked(
    `${cause}, and this command is not one that we can give settings to.\n` +
      "Start claude itself after --, or add --port 8787 and give it " +
      `--settings '{"env":{"${BASE_URL}":"http://127.0.0.1:8787"}}'`,
  );
}

/** The variables that a command line or a script sets: as `NAME=value` or `$env:NAME = value`, and in JSON. */
export function variablesIn(text: string, where: string): Variables[] {
  const code = withoutComments(text);
  const names = [BASE_URL, ...BYPASSES].join("|");
  const find = (sign: string) =>
    Object.fromEntries(
      code.matchAll(new RegExp(`\\b(${names})${sign}([^\\s"'\\\\;,}&]*)`, "g"))
        // A base URL that is made from ours still leads to us.
        .filter(([, , value]) => !value.includes(BASE_URL))
        .map(([, name, value]) => [name, value]),
    );
  return [
    {
      where,
      rank: "plain",
      env: find(`(?:(?<=\\$[eE]nv:\\w+) *= *|=)["']?`),
    },
    { where, rank: "flag", env: find(`\\\\?"\\s*:\\s*\\\\?"`) },
  ];
}

export function isOn(value: unknown): boolean {
  return !/^(|0|false|no|off)$/i.test(String(value ?? "").trim());
}
