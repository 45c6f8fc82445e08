import {
  assert,
  assertEquals,
  assertMatch,
  assertStringIncludes,
} from "@std/assert";
import { apiError, fakeApi } from "../support/fake_api.js";
import { CLI, cli, DENO, run, scratch, start } from "../support/process.js";
import { HEADERS, startProxy } from "../support/proxy.js";
import { request, withTools } from "../support/requests.js";
import { isFree } from "../support/sockets.js";

/** A command that posts one request with tools, then runs `after`. */
function poster(after = "") {
  const init = JSON.stringify({
    method: "POST",
    headers: HEADERS,
    body: JSON.stringify(withTools()),
  });
  return [
    DENO,
    "eval",
    `await (await fetch(Deno.env.get("ANTHROPIC_BASE_URL") + "/v1/messages", ${init})).text(); ${after}`,
  ];
}

const shell = (script) => ["--", "sh", "-c", script];

Deno.test("the command runs in the user's folder, on its stdin, with our two variables", async () => {
  using fake = fakeApi();
  const cwd = scratch();
  const args = [
    "--upstream",
    fake.url,
    ...shell('echo "$(pwd) $(cat) $ENABLE_TOOL_SEARCH $ANTHROPIC_BASE_URL"'),
  ];
  for (
    const [env, search] of [[{}, "true"], [
      { ENABLE_TOOL_SEARCH: "false" },
      "false",
    ]]
  ) {
    const { stdout } = await cli(args, { cwd, env, stdin: "typed" });
    assertMatch(
      stdout,
      new RegExp(`^${cwd} typed ${search} http://127.0.0.1:(?!8787\n)\\d+\n$`),
    );
  }
});

Deno.test("nothing of ours prints until the command ends, and its code comes before a budget's", async () => {
  using fake = fakeApi();
  const wait =
    `while (![...Deno.readDirSync("out")].some(({ name }) => name.startsWith("report"))) await new Promise((go) => setTimeout(go, 20));
    await new Promise((go) => setTimeout(go, 200));`;
  for (const [exit, code] of [[0, 3], [7, 7]]) {
    const command = poster(
      `${wait} console.log("out"); console.error("err"); Deno.exit(${exit})`,
    );
    const ended = await cli([
      "--upstream",
      fake.url,
      "--out",
      "out",
      "--budget",
      "1",
      "--",
      ...command,
    ]);
    assertEquals(ended.code, code);
    assertMatch(ended.stdout, /^out\n[^]*Bash/);
    assertMatch(ended.stderr, /^err\n[^]*over budget/);
  }
});

Deno.test("a signal's death is 128 + n, a missing command 127, and no report fails a budget", async () => {
  using fake = fakeApi();
  const cases = [
    [137, /no request came/, shell("kill -KILL $$")],
    [127, /^error: no such command: no-such-program/, [
      "--",
      "no-such-program",
    ]],
    [1, /no report/, ["--budget", "9", "--", "true"]],
  ];
  for (const [code, pattern, args] of cases) {
    const ended = await cli(["--upstream", fake.url, ...args]);
    assertEquals(ended.code, code);
    assertMatch(ended.stderr, pattern);
  }
});

Deno.test("SIGTERM is passed on, Ctrl-C is left to the command, and nothing stays behind", async () => {
  using fake = fakeApi();
  await using ours = start([
    ...CLI,
    "--upstream",
    fake.url,
    ...shell('echo "$$ $ANTHROPIC_BASE_URL"; exec sleep 60'),
  ]);
  const [, pid, port] = await ours.said(/(\d+) http:.*:(\d+)\n/);
  ours.kill("SIGINT");
  assertEquals((await run(["sh", "-c", `sleep 0.3; kill -0 ${pid}`])).code, 0);
  assertEquals((await ours.stop("SIGTERM")).code, 143);
  assertEquals((await run(["sh", "-c", `kill -0 ${pid}`])).code, 1);
  assert(isFree(Number(port)));
});

Deno.test("a dry run answers by itself, and only counts go upstream", async () => {
  using fake = fakeApi();
  await using proxy = await startProxy(fake, ["--dry-run"]);
  assertStringIncludes(
    JSON.parse((await proxy.post(withTools())).text).content[0].text,
    "dry run",
  );
  assertMatch(
    (await proxy.post(request({ stream: true }))).text,
    /dry run[^]*event: ?message_stop/,
  );
  assertEquals(
    (await proxy.post("{}", { path: "/v1/messages/batches" })).status,
    404,
  );
  const { max_tokens: _, ...countable } = request();
  assertEquals(
    (await proxy.post(countable, { path: "/v1/messages/count_tokens" })).status,
    200,
  );
  assertEquals((await proxy.report()).summary.error, null);
  assertEquals(fake.calls, fake.counts);
});

Deno.test("a dropped header is named once when a gateway refuses, and --pass-header sends it", async () => {
  using fake = fakeApi({
    onRequest: ({ headers }) =>
      headers.has("x-gate") ? undefined : apiError(401, "no"),
  });
  const headers = { "x-gate": "open-sesame", "x-claude-code-session-id": "1" };
  await using without = await startProxy(fake, ["--no-count"]);
  for (let turn = 0; turn < 2; turn++) {
    assertEquals((await without.post(request(), { headers })).status, 401);
  }
  const warnings = (await without.stop()).stderr.match(/warning.*/g);
  assertEquals(warnings.length, 1);
  assertMatch(warnings[0], /forwarded: x-gate\. .*--pass-header/);

  await using dry = await startProxy(fake, ["--dry-run"]);
  await dry.post(withTools(), { headers });
  assertEquals((await dry.stop()).stderr.match(/warning.*x-gate.*/g), warnings);

  await using passed = await startProxy(fake, ["--pass-header", "X-Gate"]);
  assertEquals((await passed.post(withTools(), { headers })).status, 200);
  assertEquals((await passed.report()).summary.error, null);
});
