/** Reading files and folders that may be missing or unreadable. */
import { isJson, type Json, tryJson } from "../base/json.ts";

/** Returns what `step` returns, or undefined if it throws. */
export function attempt<T>(step: () => T): T | undefined {
  try {
    return step();
  } catch {
    return undefined;
  }
}

export function exists(path: string): boolean {
  return Boolean(attempt(() => Deno.statSync(path)));
}

export function realPathOf(path: string): string | undefined {
  return attempt(() => Deno.realPathSync(path));
}

/** Lists the names in a folder, or none if it cannot be read. */
export function namesIn(folder: string): string[] {
  const entries = attempt(() => [...Deno.readDirSync(folder)]) ?? [];
  return entries.map(({ name }) => name);
}

export function textOrEmpty(path: string): string {
  return attempt(() => Deno.readTextFileSync(path)) ?? "";
}

/** Reads UTF-8, or the UTF-16 that Windows PowerShell saves. The client reads both. */
export function readText(path: string): string {
  const bytes = Deno.readFileSync(path);
  const encoding = bytes[0] === 0xff ? "utf-16le" : "utf-8";
  return new TextDecoder(encoding).decode(bytes);
}

/** Returns the object in a file, or undefined for a file that the client would ignore. */
export function readJsonFile(path: string): Json | undefined {
  // Reading a pipe would take its text away from the client.
  const text = attempt(() => Deno.statSync(path).isFile && readText(path));
  const value = text && tryJson(text);
  return isJson(value) ? value : undefined;
}
