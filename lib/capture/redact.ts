import { PATTERN_CHARS, SECRET_CHARS } from "../../limits.ts";
import { isJson } from "../base/json.ts";
import { MASK } from "../base/secrets.ts";
import { type HeaderList, isClientNote } from "../proxy/headers.ts";
import type { Upstream } from "../proxy/upstream.ts";

/**
 * Every credential seen in a run. None is forgotten: a token that was replaced
 * can still be in the conversation. Each is found plain, JSON-escaped or percent-encoded.
 */
export interface Secrets {
  add(values: string[]): void;
  /** Masks every secret in a text. */
  redact(text: string): string;
  /**
   * Masks the secrets in a JSON value, except those short enough to be ordinary
   * words. `json` is its text. If it holds no secret, the same value is returned.
   */
  redactJson(value: unknown, json?: string): unknown;
}

interface Secret {
  length: number;
  /** Matches its first slice anywhere in a text. */
  start: RegExp;
  /** Each matches a further slice, just where the one before ended. */
  rest: RegExp[];
}

/** The credential values that go upstream with these headers. */
export function credentialsIn(
  headers: HeaderList,
  passed: string[],
  { login, query }: Upstream,
): string[] {
  const names = ["x-api-key", "authorization", ...passed];
  const values = headers
    .filter(([name]) => names.includes(name) && !isClientNote(name))
    .flatMap(([, value]) => [value, /^\w+ +(\S+)$/.exec(value)?.[1] ?? ""]);
  // A user name or a query value can be a token, or as plain as `1`.
  const tokens = [login.split(":")[0], ...new URLSearchParams(query).values()]
    .filter(isLong);
  const password = login.replace(/^[^:]*:/, "");
  return [...values, btoa(login), password, query, ...tokens];
}

export function createSecrets(): Secrets {
  const seen = new Set([""]);
  /** Longest first, since one secret can hold another. */
  const secrets: Secret[] = [];

  return {
    add(values) {
      for (const value of values) {
        if (seen.has(value)) continue;
        seen.add(value);
        secrets.push(compileSecret(value));
        secrets.sort((a, b) => b.length - a.length);
      }
    },
    redact: (text) => maskText(text, secrets),
    redactJson(value, json = JSON.stringify(value)) {
      const found = secrets.filter((secret) =>
        isLong(secret) && !placesOf(secret, json).next().done
      );
      return found.length ? maskJson(value, found) : value;
    },
  };
}

function compileSecret(value: string): Secret {
  const [start, ...rest] = value.match(
    new RegExp(`.{1,${PATTERN_CHARS}}`, "gs"),
  )!
    .map((slice) => slice.split("").map(patternFor).join(""));
  return {
    length: value.length,
    start: new RegExp(start, "g"),
    rest: rest.map((source) => new RegExp(source, "y")),
  };
}

/** Where a secret starts and ends in a text, each time that it occurs. */
function* placesOf({ start, rest }: Secret, text: string): Generator<number[]> {
  for (let from = 0;;) {
    start.lastIndex = from;
    const match = start.exec(text);
    if (!match) return;
    let end = start.lastIndex;
    const isWhole = rest.every((pattern) => {
      pattern.lastIndex = end;
      return pattern.test(text) && (end = pattern.lastIndex);
    });
    if (isWhole) yield [match.index, end];
    from = isWhole ? end : match.index + 1;
  }
}

function maskText(text: string, secrets: Secret[]): string {
  // Only the text between masks is searched, so that a short secret such as `red` leaves them whole.
  let stretches = text.split(MASK);
  for (const secret of secrets) {
    stretches = stretches.flatMap((stretch) => {
      const kept: string[] = [];
      let from = 0;
      for (const [start, end] of placesOf(secret, stretch)) {
        kept.push(stretch.slice(from, start));
        from = end;
      }
      return [...kept, stretch.slice(from)];
    });
  }
  return stretches.join(MASK);
}

/** Goes string by string: in raw JSON, a mask could split an escape. */
function maskJson(value: unknown, secrets: Secret[]): unknown {
  if (typeof value === "string") return maskText(value, secrets);
  if (Array.isArray(value)) {
    return value.map((inner) => maskJson(inner, secrets));
  }
  if (!isJson(value)) return value;
  return Object.fromEntries(
    Object.entries(value).map((
      [key, inner],
    ) => [maskText(key, secrets), maskJson(inner, secrets)]),
  );
}

function isLong({ length }: { length: number }): boolean {
  return length >= SECRET_CHARS;
}

/** Returns a pattern for each spelling of a character, even in JSON that is nested in a JSON string. */
function patternFor(char: string): string {
  const code = char.charCodeAt(0).toString(16).padStart(4, "0");
  const hex = code.replace(
    /[a-f]/g,
    (digit) => `[${digit}${digit.toUpperCase()}]`,
  );
  const unicode = `\\\\{1,2}u${hex}`;
  return /[\w-]/.test(char)
    ? `(?:${char}|${unicode})`
    : `(?:\\\\{0,3}\\u${code}|${unicode}|%${hex.slice(2)})`;
}
