import { NAME_CHARS } from "../../limits.ts";
import { asJson, asText, type Json } from "../base/json.ts";
import { lastName } from "../base/paths.ts";
import { maskSecrets, maskStart } from "../base/secrets.ts";
import { maskWrittenValues } from "../base/secrets/commands.ts";
import { plain, shorten, sliceWhole } from "../base/text.ts";
import { isCall, isResult } from "./blocks.ts";
import { CALL_SUBJECTS } from "../claude_code/names.ts";

/** Makes a name from the start of a text, with its secrets masked. */
export function brief(text: string): string {
  return plain(shorten(maskStart(text.trim(), NAME_CHARS), NAME_CHARS));
}

/** Makes a name from a path's last segment. */
export function briefFileName(path: string): string {
  return brief(lastName(path));
}

/** Names a block that is not text. `call` is the one that a result answers. */
export function blockName(block: Json, call: Json): string {
  if (isCall(block)) return `${callName(block)} (call)`;
  if (isResult(block)) return `${callName(call)} (result)`;
  return brief(`${asText(block.type) || "block"} ${asText(block.title)}`);
}

/** Numbers repeats, so that group and name together are unique. */
export function numberRepeats<T extends { group: string; name: string }>(
  parts: T[],
): T[] {
  const groups = new Map<string, Map<string, number>>();
  return parts.map((part) => {
    const uses = groups.getOrInsertComputed(part.group, () => new Map());
    let { name } = part;
    let number = uses.get(name) ?? 1;
    while (uses.has(name)) name = `${part.name} #${++number}`;
    uses.set(name, 1).set(part.name, number);
    return name === part.name ? part : { ...part, name };
  });
}

/** Shortens a path from its start, since the end says most. */
function shortenPath(path: string): string {
  return path.length > NAME_CHARS
    ? `…${sliceWhole(path, path.length - NAME_CHARS + 1, path.length)}`
    : path;
}

function callName(call: Json): string {
  const input = asJson(call.input);
  const key = CALL_SUBJECTS.find((key) => asText(input[key])) ?? "";
  const subject = asText(input[key]);
  const shown = key.endsWith("path")
    ? shortenPath(maskSecrets(subject))
    : maskWrittenValues(subject);
  return `${plain(asText(call.name)) || "tool"} ${brief(shown)}`.trimEnd();
}
