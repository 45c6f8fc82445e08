// The proxy as a real process, and the files that it writes.
import { join } from "@std/path";
import { CLI, jsonLines, KEY, scratch, start, until } from "./process.js";
import { freePort } from "./sockets.js";

export const HEADERS = {
  "x-api-key": KEY,
  "anthropic-version": "2023-06-01",
  "anthropic-beta":
    "context-management-2025-06-27,advanced-tool-use-2025-11-20",
  "content-type": "application/json",
};

/** The files of one kind in a folder, in order of their numbers. */
export function filesIn(dir, kind = "") {
  return [...Deno.readDirSync(dir)].map(({ name }) => name)
    .filter((name) => name.startsWith(kind))
    .sort((a, b) => a.localeCompare(b, "en", { numeric: true }))
    .map((name) => join(dir, name));
}

export function textsIn(dir, kind) {
  return filesIn(dir, kind).map((path) => Deno.readTextFileSync(path));
}

export function parseReport(text) {
  const [summary, ...lines] = jsonLines(text);
  const { part: parts = [], group: groups = [] } = Object.groupBy(
    lines,
    (line) => line.type,
  );
  return { summary, parts, groups };
}

export function reportsIn(dir) {
  return textsIn(dir, "report-").map(parseReport);
}

export function named(lines, name) {
  return lines.find((line) => line.name === name);
}

/** Starts the proxy in front of `upstream`, and waits until it listens. */
export async function startProxy(
  upstream,
  args = [],
  { command = CLI, ...options } = {},
) {
  const { out = join(scratch(), "out"), port = freePort() } = options;
  const url = `http://127.0.0.1:${port}`;
  const proxy = start(
    [
      ...command,
      "--port",
      `${port}`,
      "--out",
      out,
      "--upstream",
      upstream.url,
      ...args,
    ],
    options,
  );
  await until(() =>
    proxy.stderr.includes(`listening on ${url}`) || proxy.code !== undefined
  );
  if (proxy.code !== undefined) {
    throw new Error(`the proxy did not start: ${proxy.stderr}`);
  }

  /** Waits for `count` finished files of a kind. */
  const whole = (kind, count) =>
    until(() => {
      const texts = textsIn(out, kind).filter((text) => text.endsWith("\n"));
      return texts.length >= count && texts;
    }, () => `${count} ${kind} files; stderr: ${proxy.stderr}`);

  const send = (
    body,
    { path = "/v1/messages?beta=true", headers, ...init } = {},
  ) =>
    fetch(url + path, {
      method: "POST",
      headers: { ...HEADERS, ...headers },
      body: body?.constructor === Object ? JSON.stringify(body) : body,
      ...init,
    });
  return Object.assign(proxy, {
    url,
    port,
    out,
    send,
    async post(body, init) {
      const response = await send(body, init);
      return {
        status: response.status,
        headers: response.headers,
        text: await response.text(),
      };
    },
    saved: (count = 1) => whole("request-", count),
    report: async (nth = 1) =>
      parseReport((await whole("report-", nth))[nth - 1]),
    usage: (count = 1) =>
      until(async () => {
        const lines = jsonLines((await whole("usage-", 1))[0]);
        return lines.length >= count && lines;
      }),
  });
}
