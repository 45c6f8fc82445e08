import { SECRET_CHARS } from "../../limits.ts";
import { asJson, asList, asText, isJson, parseJson } from "../base/json.ts";
import type { HeaderList } from "../proxy/headers.ts";
import type { Upstream } from "../proxy/upstream.ts";

const MASK = "[redacted]";

/** A body that is safe to save and size. */
export interface CleanBody {
  /** On one line, and otherwise as sent unless it held a credential. */
  line: string;
  value: unknown;
}

/** The credential values that go upstream with these headers. */
export function secretsOf(
  headers: HeaderList,
  passed: string[],
  { login, query }: Upstream,
): string[] {
  const names = ["x-api-key", "authorization", ...passed];
  const values = headers.filter(([name]) => names.includes(name))
    .flatMap(([, value]) => [value, /^\w+ +(\S+)$/.exec(value)?.[1] ?? ""]);
  return [...values, btoa(login), login.replace(/^[^:]*:/, ""), query]
    .filter(Boolean);
}

/** Masks each secret in a text: plain, JSON-escaped or percent-encoded. */
export function redactor(secrets: string[]): (text: string) => string {
  if (!secrets.length) return (text) => text;
  const pattern = new RegExp(
    secrets.toSorted((a, b) => b.length - a.length)
      .map((secret) => secret.split("").map(spellings).join("")).join("|"),
    "g",
  );
  return (text) => text.replace(pattern, MASK);
}

/** Parses a body and masks the long secrets in it. Throws a `BadInput`. */
export function cleanBody(text: string, secrets: string[]): CleanBody {
  const value = parseJson(text);
  const connectors = asList(asJson(value).mcp_servers)
    .map((server) => asText(server.authorization_token));
  const all = [...secrets, ...connectors];
  // In valid JSON a line break can only stand between tokens.
  if (redactor(long(all))(text) === text) {
    return { line: text.replace(/[\r\n]\s*/g, ""), value };
  }
  const masked = redactBody(value, all);
  return { line: JSON.stringify(masked), value: masked };
}

/** Masks the long secrets string by string: in raw JSON a mask could split an escape. */
export function redactBody<T>(value: T, secrets: string[]): T {
  const redact = redactor(long(secrets));
  const walk = (inner: unknown): unknown => {
    if (typeof inner === "string") return redact(inner);
    if (Array.isArray(inner)) return inner.map(walk);
    if (!isJson(inner)) return inner;
    return Object.fromEntries(
      Object.entries(inner).map(([key, field]) => [redact(key), walk(field)]),
    );
  };
  return walk(value) as T;
}

function long(secrets: string[]): string[] {
  return secrets.filter(({ length }) => length >= SECRET_CHARS);
}

/** A pattern for one character, also inside JSON that is itself in JSON. */
function spellings(char: string): string {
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
