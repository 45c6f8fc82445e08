// The page as a file and as a server, made by the real command.
import { assertEquals } from "@std/assert";
import { delay } from "@std/async/delay";
import { join } from "@std/path";
import { gunzipSync } from "node:zlib";
import { Buffer } from "node:buffer";
import { CLI, cli, scratch, start } from "./process.js";

/** Runs a command with `--html`, and gives the page's path and what was printed. */
export async function writePage(args, options) {
  const path = join(scratch(), "page.html");
  const { code, stdout, stderr } = await cli(
    [...args, "--html", path],
    options,
  );
  assertEquals(code, 0, stderr);
  return { path, stdout, stderr };
}

/** The data in a written page, with its details unpacked. */
export function dataIn(path) {
  const found = Deno.readTextFileSync(path).matchAll(
    /<script type="application\/json" id="(\w+)">(.*?)<\/script>/gs,
  );
  const { index, details, texts } = Object.fromEntries(
    found.map(([, id, json]) => [id, JSON.parse(json)]),
  );
  const unpack = (packed) =>
    JSON.parse(gunzipSync(Buffer.from(packed, "base64")));
  return {
    index,
    details: Object.values(details).map(unpack),
    texts,
  };
}

/** Starts a command with `--live`, and waits for its address. */
export async function startLive(args, { command = CLI, ...options } = {}) {
  const live = start([...command, ...args, "--live"], options);
  // Not `said`, which gives up before a large history is read.
  while (!live.stdout.endsWith("\n")) {
    assertEquals(live.code, undefined, live.stderr);
    await delay(10);
  }
  return Object.assign(live, { url: live.stdout.trim() });
}
