/** Reading the user's files. Each fault is a `BadInput` until `withFileName` names the file. */
import { FILE_BYTES, MIB } from "../../limits.ts";
import {
  asJson,
  BadInput,
  type Json,
  parseJson,
  splitRecords,
  tryJson,
} from "../base/json.ts";
import { checkRequest } from "../prompt/prompt.ts";
import { limited } from "../proxy/body.ts";
import type { Report } from "../sizing/report.ts";
import { Failure } from "../base/exit.ts";
import { need } from "../sandbox/grants.ts";
import { basename } from "../system/paths.ts";
import { parseRecords } from "./records.ts";
import { parseFileName } from "./run_files.ts";
import { readReport } from "./schemas.ts";
import { Unreadable } from "./unreadable.ts";

/** Our other files, by the type of their first record. */
const NOT_REQUESTS = new Map<unknown, string>([
  ["summary", "a report, which `diff` reads. Give a request-*.jsonl file"],
  ["usage", "a usage file. Give its folder to `report`"],
  [
    "pack",
    "a pack. To size its request N: `show N DIR | claudetto-capture size -`",
  ],
]);

/** Runs `read`, and turns a fault in the file into a message that names it. */
export async function withFileName<T>(
  path: string,
  read: () => Promise<T>,
): Promise<T> {
  try {
    return await read();
  } catch (error) {
    if (!(error instanceof BadInput)) throw error;
    throw new Failure(`${path === "-" ? "stdin" : path} ${error.message}`);
  }
}

/** A file's text, without its BOM. `-` is stdin. */
export async function readText(path: string): Promise<string> {
  if (path !== "-") need("read", path);
  const bytes = await readBytes(path).catch((error) => {
    throw error instanceof RangeError
      ? new BadInput(`is over ${FILE_BYTES / MIB} MiB`)
      : new Unreadable(error);
  });
  try {
    // `stream` lets a file that ends inside a character be called cut off.
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes, {
      stream: true,
    });
  } catch {
    throw new BadInput("is not UTF-8 text: save it as UTF-8");
  }
}

export async function readRequestFile(path: string): Promise<Json> {
  let text: string | undefined;
  try {
    return checkRequest(parseJson(text = await readText(path)));
  } catch (error) {
    if (!(error instanceof BadInput)) throw error;
    const what = NOT_REQUESTS.get(firstRecordType(path, text));
    throw what ? new BadInput(`is not a Messages request but ${what}`) : error;
  }
}

/** `text` is undefined if the file could not be read. */
function firstRecordType(path: string, text: string | undefined): unknown {
  if (text !== undefined) {
    return asJson(tryJson(splitRecords(text.trim())[0])).type;
  }
  // A pack can be too large to read whole, and is then known by its name.
  const isNamedPack = parseFileName(basename(path))?.kind === "pack";
  return isNamedPack && sizeOf(path) > 0 ? "pack" : undefined;
}

/** Returns a file's size in bytes, or -1 if it is not there. */
export function sizeOf(path: string): number {
  try {
    return Deno.statSync(path).size;
  } catch {
    return -1;
  }
}

export async function readReportFile(path: string): Promise<Report> {
  const texts = splitRecords(await readText(path));
  const records = await parseRecords(texts);
  // `parseJson` throws an error that says what is wrong with the text.
  if (!records.length || records.includes(undefined)) texts.forEach(parseJson);
  return readReport(records.flat());
}

async function readBytes(path: string): Promise<Uint8Array> {
  const info = path === "-" ? undefined : Deno.statSync(path);
  if (info && info.size > FILE_BYTES) throw new RangeError();
  if (info?.isFile) return Deno.readFileSync(path);
  const { readable } = info ? await Deno.open(path) : Deno.stdin;
  return new Response(limited(readable, FILE_BYTES)).bytes();
}
