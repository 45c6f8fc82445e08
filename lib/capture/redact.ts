import { SECRET_CHARS } from "../../limits.ts";
import { isJson } from "../base/json.ts";
import type { HeaderList } from "../proxy/headers.ts";
import type { Upstream } from "../proxy/upstream.ts";

const MASK = "[redacted]";

/** The credential values that go upstream with these headers. */
export function secretsOf(
  headers: HeaderList,
  passed: string[],
  { login, query }: Upstream,
): string[] {
  const names = ["x-api-key", "authorization", ...passed];
  const values = headers.filter(([name]) => names.includes(name))
    .flatMap(([, value]) => [value, /^\w+ +(\S+)$/.exec(value)?.[1] ?? ""]);
  // A user name or a query value can be a token, or as plain as `1`.
  const tokens = long([
    login.split(":")[0],
    ...new URLSearchParams(query).values(),
  ]);
  const password = login.replace(/^[^:]*:/, "");
  return [...values, btoa(login), password, query, ...tokens].filter(Boolean);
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

/** Whether a body's text holds a secret that `redactBody` would mask. */
export function holdsSecret(text: string, secrets: string[]): boolean {
  return redactor(long(secrets))(text) !== text;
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
