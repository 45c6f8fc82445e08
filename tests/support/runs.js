// Whole runs: recorded through the proxy, or written by hand.
import { fakeApi } from "./fake_api.js";
import { cli, jsonLines, scratch } from "./process.js";
import { startProxy } from "./proxy.js";
import {
  assistant,
  CACHED,
  call,
  example,
  MODEL,
  prose,
  request,
  result,
  user,
} from "./requests.js";

/** The example after `turns` tool calls, with its breakpoint moved to the end. */
export function exampleAfter(turns) {
  const body = example();
  const [{ text }] = body.messages[1].content;
  if (turns) body.messages[1].content = text;
  for (let turn = 0; turn < turns; turn++) {
    const [name, input] = turn % 3 === 2
      ? ["mcp__warehouse__stock_level", { sku: "PEAR" }]
      : ["Read", {
        file_path: `src/${["price", "cart", "crate", "tax"][turn % 4]}.ts`,
      }];
    const last = turn === turns - 1 ? CACHED : {};
    body.messages.push(
      assistant(call(`toolu_${turn}`, name, input)),
      user(result(`toolu_${turn}`, prose(600 + turn * 90), last)),
    );
  }
  return body;
}

/** Sends the bodies through the proxy, and gives its folder. A function among them is called with the fake. */
export async function recordRun(bodies, flags = ["--count-all"], hooks) {
  using fake = fakeApi(hooks);
  await using proxy = await startProxy(fake, flags);
  for (const body of bodies) {
    await (typeof body === "function" ? body(fake) : proxy.post(body));
  }
  await proxy.stop();
  return proxy.out;
}

/** A run with one plain request for each of these usage lines. */
export function writtenRun(...lines) {
  const usage = lines.map((line, index) => ({
    type: "usage",
    format: 1,
    request: index + 1,
    status: 200,
    model: MODEL,
    started: "2026-12-01T00:00:00.000Z",
    complete: true,
    ...line,
  }));
  return scratch({
    "usage-a.jsonl": usage.map((line) => `${JSON.stringify(line)}\n`).join(""),
    ...Object.fromEntries(
      usage.map((
        line,
      ) => [
        `request-a-${line.request}.jsonl`,
        JSON.stringify(request({ model: line.model })),
      ]),
    ),
  });
}

/** The lines of `report --json`, by type. */
export async function reportOn(dir, ...flags) {
  const { code, stdout, stderr } = await cli([
    "report",
    dir,
    "--json",
    ...flags,
  ]);
  const { run = [], ...lines } = Object.groupBy(
    jsonLines(stdout),
    (line) => line.type,
  );
  return { code, stderr, run: run[0], cache_miss: [], ...lines };
}
