/** The values that flags take. Each reader throws a `Failure` with exit code 2. */
import type { Budget } from "../sizing/budget.ts";
import { misuse } from "../base/exit.ts";
import { type Owner, parseOwner } from "../base/owner.ts";
import { isTransport } from "../proxy/headers.ts";

export function readPort(text: string): number {
  const port = /^\d+$/.test(text) ? Number(text) : 0;
  if (port >= 1 && port <= 0xffff) return port;
  throw misuse(`--port must be a whole number from 1 to 65535, not ${text}`);
}

export function readColumns(text: string): number {
  if (/^[1-9]\d*$/.test(text)) return Number(text);
  throw misuse(`--columns must be a whole number from 1, not ${text}`);
}

export function readBudget(text: string): Budget {
  const [, name, limit] = /^(?:(.+)=)?(\d+)$/.exec(text) ?? [];
  if (limit) return { name, limit: Number(limit) };
  throw misuse(`--budget must be N or NAME=N, such as mcp=8000, not ${text}`);
}

export function readHeaderName(text: string): string {
  const name = text.toLowerCase();
  // The text is not shown: a mistaken `Name: value` holds a credential.
  if (!/^[\w!#$%&'*+.^`|~-]+$/.test(name)) {
    throw misuse(
      "--pass-header takes a header's name alone, such as x-gateway-key",
    );
  }
  if (isTransport(name)) {
    throw misuse(`--pass-header cannot pass ${name}: the transport sets it`);
  }
  return name;
}

export function readOwner(text: string): Owner {
  const owner = parseOwner(text);
  if (owner) return owner;
  throw misuse(
    `${text} is no owner. Write it like tool:Workflow, mcp:github, skill:deploy or plugin:kit`,
  );
}

/** The kinds of finding that have a setting. */
const APPLIED_KINDS = [
  "unused",
  "compaction",
  "cache_ttl",
  "subagent_model",
] as const;

export type AppliedKind = typeof APPLIED_KINDS[number];

export function readKind(text: string): AppliedKind {
  const kind = APPLIED_KINDS.find((kind) => kind === text);
  if (kind) return kind;
  throw misuse(`--apply takes one of ${APPLIED_KINDS.join(", ")}, not ${text}`);
}

export function readRequestNumber(text: string): number {
  if (/^[1-9]\d*$/.test(text)) return Number(text);
  throw misuse(`a request's number is a whole one from 1, not ${text}`);
}
