/** Gives the text of a part as it may be shown, with its secrets masked. */
import { asJson, asText, type Json } from "../base/json.ts";
import { maskSecrets } from "../base/secrets.ts";
import {
  maskWrittenValues,
  namesSecretFile,
  printsSecretFile,
} from "../base/secrets/commands.ts";
import {
  isSecretFile,
  LINE_NUMBER,
  maskFile,
  maskFileLine,
  maskSettingLine,
} from "../base/secrets/files.ts";
import { maskListings } from "../base/secrets/listings.ts";
import {
  CHANGED_FILE,
  FAILED_EDIT,
  LISTING_TOOLS,
  NUMBERING_TOOLS,
  TYPED_SHELL,
  UNNUMBERED_FILE,
} from "../claude_code/file_texts.ts";
import { isCall } from "./blocks.ts";
import { textOf } from "./content.ts";
import type { Part } from "./part.ts";

/** The fields of a call's input that name a file, in the client's tools and in an MCP server's. */
const PATH_FIELD = /(?:path|file|file_?name|uri)s?$/i;

/** The fields of a call's input that hold text for a file. */
const CONTENT_FIELD = /content|text|str(?:ing)?$|source|data/i;

/** This is the only text of a part that may reach a page or a file. */
export function shownText(part: Part): string {
  const { block } = part.spans[0].item;
  if (isCall(block)) return maskSecrets(shownInput(asJson(block.input)));
  const text = maskListings(textOf(part));
  return maskSecrets(
    part.call ? maskResult(text, part.call) : maskAttachment(text, part),
  );
}

/** Masks each string by itself, since its quotes and lines are plain to see there. */
function shownInput(input: Json): string {
  const isForSecretFile = hasSecretPath(input);
  return JSON.stringify(input, (field, value) => {
    if (typeof value !== "string") return value;
    if (field === "command") return maskSecrets(maskWrittenValues(value));
    const isContent = isForSecretFile && CONTENT_FIELD.test(field);
    return maskSecrets(isContent ? maskFile(value) : value);
  });
}

function hasSecretPath(input: Json): boolean {
  return Object.entries(input).some(([field, value]) =>
    PATH_FIELD.test(field) && [value].flat().map(asText).some(isSecretFile)
  );
}

function maskResult(text: string, call: Json): string {
  const [tool, input] = [asText(call.name), asJson(call.input)];
  if (hasSecretPath(input) && !LISTING_TOOLS.includes(tool)) {
    return NUMBERING_TOOLS.includes(tool)
      ? maskNumberedLines(text).replace(FAILED_EDIT, maskFile)
      : maskFile(text);
  }
  const command = asText(input.command);
  if (!namesSecretFile(command)) return maskChangedFile(text);
  const maskLine = printsSecretFile(command) ? maskFileLine : maskSettingLine;
  return text.split(TYPED_SHELL.tags)
    .map((piece, at) => at % 2 ? piece : piece.replace(/[^\r\n]+/g, maskLine))
    .join("");
}

function maskAttachment(text: string, { owner }: Part): string {
  if (TYPED_SHELL.input.test(text)) return maskWrittenValues(text);
  const isFile = owner.kind === "file" || owner.kind === "memory";
  if (!isFile || !isSecretFile(owner.name ?? "")) return maskChangedFile(text);
  const heading = UNNUMBERED_FILE.exec(text);
  if (!heading) return maskNumberedLines(text);
  const start = heading.index + heading[0].length;
  return text.slice(0, start) + maskFile(text.slice(start));
}

function maskChangedFile(text: string): string {
  if (!CHANGED_FILE.test(text)) return text;
  let isSecret = false;
  return text.replace(/[^\r\n]+/g, (line) => {
    const path = CHANGED_FILE.exec(line)?.[1];
    if (path) isSecret = isSecretFile(path);
    return isSecret ? maskNumberedLines(line) : line;
  });
}

function maskNumberedLines(text: string): string {
  return text.replace(
    /[^\r\n]+/g,
    (line) => LINE_NUMBER.test(line) ? maskFileLine(line) : line,
  );
}
