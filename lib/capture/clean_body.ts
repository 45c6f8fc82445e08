import { asJson, asList, asText, parseJson } from "../base/json.ts";
import type { Bytes } from "../proxy/body.ts";
import { holdsSecret, redactBody } from "./redact.ts";

/** A body that is safe to save and size. */
export interface CleanBody {
  /** One whole line, and otherwise as sent unless it held a credential. */
  line: Bytes;
  value: unknown;
}

const NEWLINE = 0x0a;

/** Parses a body and masks its secrets, using up `bytes`. Throws if it is not JSON. */
export function cleanBody(bytes: Bytes, secrets: string[]): CleanBody {
  const text = new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  const value = parseJson(text);
  const connectors = asList(asJson(value).mcp_servers)
    .map((server) => asText(server.authorization_token));
  const all = [...secrets, ...connectors];
  if (holdsSecret(text, all)) {
    const masked = redactBody(value, all);
    return { line: lineOf(JSON.stringify(masked)), value: masked };
  }
  // In valid JSON a line break can only stand between tokens.
  if (bytes[0] !== text.charCodeAt(0) || /[\r\n]/.test(text)) {
    return { line: lineOf(text.replace(/[\r\n]\s*/g, "")), value };
  }
  // The usual case: one line with no BOM, so the bytes need no encoding again.
  const line = new Uint8Array(bytes.buffer.transfer(bytes.length + 1));
  line[line.length - 1] = NEWLINE;
  return { line, value };
}

function lineOf(text: string): Bytes {
  return new TextEncoder().encode(`${text}\n`);
}
