import {
  assert,
  assertAlmostEquals,
  assertEquals,
  assertMatch,
} from "@std/assert";
import { join } from "@std/path";
import { cli, scratch } from "../support/process.js";
import { filesIn, named, reportsIn } from "../support/proxy.js";
import {
  assistant,
  request,
  text,
  tool,
  user,
  withTools,
} from "../support/requests.js";
import {
  exampleAfter,
  recordRun,
  reportOn,
  writtenRun,
} from "../support/runs.js";

const TURNS = [0, 1, 2, 3].map(exampleAfter);
const total = (lines, field) =>
  lines.reduce((sum, line) => sum + line[field], 0);
const edit = (path, change) =>
  Deno.writeTextFileSync(path, change(Deno.readTextFileSync(path)));

Deno.test("a group is paid for on every turn, at the rate of its place", async () => {
  for (const flags of [["--count-all"], []]) {
    const dir = await recordRun(TURNS, flags);
    const { run, turn, group, unused, cache_miss } = await reportOn(dir);
    const { tokens } = named(reportsIn(dir)[0].groups, "mcp:tracker");
    const tracker = named(group, "mcp:tracker");
    assertEquals([run.requests, tracker.tokens_sent, cache_miss], [
      4,
      4 * tokens,
      [],
    ]);
    // Written once at $6.25, then read three times at $0.50.
    assertAlmostEquals(tracker.cost_usd, tokens * 7.75 / 1e6, 1e-9);
    assertEquals(
      total(group, "tokens_sent"),
      Object.values(run.usage).reduce((a, b) => a + b) -
        run.usage.output_tokens,
    );
    assertAlmostEquals(
      total(group, "cost_usd") + run.usage.output_tokens * 25 / 1e6,
      run.cost_usd,
      1e-6,
    );
    assertAlmostEquals(total(turn, "cost_usd"), run.cost_usd, 1e-6);
    assertEquals(unused.map((line) => line.name), [
      "mcp:tracker",
      "tool:Bash",
      "tool:NotebookEdit",
      "tool:Edit",
    ]);
    assertEquals(unused[0].tokens_sent, tracker.tokens_sent);
  }
});

Deno.test("the table opens with what to cut, and has no dollars for a model with no price", async () => {
  for (const model of ["claude-opus-5", "claude-opus-5-6"]) {
    const dir = await recordRun(TURNS.map((body) => ({ ...body, model })));
    const { stdout } = await cli(["report", dir]);
    assertMatch(
      stdout,
      /^Cut first.*\n1\. mcp:tracker\n.*never called: claude mcp remove tracker\n/,
    );
    assertEquals(/\$|cost/.test(stdout), model === "claude-opus-5");
    assert(stdout.split("\n").every((line) => line.length <= 80), stdout);
  }
});

Deno.test("a name in an advised command is one quoted word", async () => {
  const dir = await recordRun([
    withTools({ tools: [tool("a'; rm x"), tool("B", 10)] }),
  ]);
  assertMatch(
    (await cli(["report", dir])).stdout,
    /--disallowedTools 'a'\\''; rm x'\n/,
  );
});

const CHANGES = {
  "a changed tool": [
    "tools",
    "/tools/4",
    (body) => body.tools[4].description += " Now faster.",
  ],
  "a removed last tool": ["tools", "/tools/8", (body) => body.tools.pop()],
  "a changed system text": [
    "system",
    "/system/0",
    (body) => body.system[0].text += " Be kind.",
  ],
  "an edited CLAUDE.md": [
    "messages",
    "/messages/0/content/0",
    ({ messages: [{ content }] }) =>
      content[0].text = content[0].text.replace("whole suite", "tests"),
  ],
  "another model": ["model", null, (body) => body.model = "claude-sonnet-5"],
  "another effort": [
    "settings",
    null,
    (body) => body.output_config = { effort: "low" },
  ],
};
for (const [name, [cause, path, change]] of Object.entries(CHANGES)) {
  Deno.test(`a cache miss is traced to ${name}`, async () => {
    for (const before of [1, 2]) {
      const later = [exampleAfter(before), exampleAfter(before + 1)];
      later.forEach(change);
      const { turn, cache_miss } = await reportOn(
        await recordRun([...TURNS.slice(0, before), ...later], ["--no-count"]),
      );
      assertEquals(
        cache_miss.map((miss) => [miss.request, miss.cause, miss.path]),
        [[before + 1, cause, path]],
      );
      assert(turn.every((line) => line.conversation === 1));
      assertEquals(
        cache_miss[0].name === "CLAUDE.md > Testing",
        cause === "messages",
      );
    }
  });
}

Deno.test("a miss with no real change is expired or unknown, by the time between turns", async () => {
  const [first, second] = [exampleAfter(0), exampleAfter(1)];
  first.system.unshift(text("x-anthropic-billing-header: cch=1;"));
  second.system.unshift(text("x-anthropic-billing-header: cch=2;"));
  second.tools.unshift(tool("Deferred", 99, { defer_loading: true }));
  const dir = await recordRun(
    [first, (fake) => fake.skewMs = 360_000, second],
    ["--no-count"],
  );
  const { turn, cache_miss: [miss] } = await reportOn(dir);
  assertEquals([miss.cause, miss.tokens], [
    "unknown",
    turn[0].usage.cache_creation_input_tokens,
  ]);
  assertAlmostEquals(miss.cost_usd, miss.tokens * (6.25 - 0.5) / 1e6, 1e-9);

  const earlier = (_, time) =>
    `"started":"${new Date(Date.parse(time) - 360_000).toISOString()}"`;
  edit(
    filesIn(dir, "usage-")[0],
    (text) => text.replace(/"started":"(.*?)"/, earlier),
  );
  assertEquals((await reportOn(dir)).cache_miss[0].cause, "expired");
});

Deno.test("a title request, twin subagents and a fork are conversations of their own", async () => {
  const title = request({
    system: "Name this chat.",
    messages: [user(TURNS[0].messages[0].content[1])],
  });
  const twin = (...more) =>
    withTools({
      system: "You review.",
      messages: [user(text("Review it.")), ...more],
    });
  const fork = exampleAfter(1);
  fork.messages.push(
    assistant(text("Done.")),
    user(text("Suggest what to ask next.")),
  );
  const [a, b] = ["A", "B"].map((said) =>
    twin(assistant(text(said)), user(text("Go on.")))
  );
  const { turn, cache_miss } = await reportOn(
    await recordRun([title, TURNS[0], TURNS[1], fork, twin(), a, b, TURNS[2]], [
      "--no-count",
    ]),
  );
  assertEquals([turn.map((line) => line.conversation), cache_miss], [[
    1,
    2,
    2,
    3,
    4,
    5,
    4,
    2,
  ], []]);
});

Deno.test("costs follow the cache's time to live, the price tier and the modifiers", async () => {
  const million = 1e6;
  const cases = [
    [10, {
      usage: {
        cache_creation_input_tokens: million,
        cache_creation: { ephemeral_1h_input_tokens: million },
      },
    }],
    [6.25, { usage: { cache_creation_input_tokens: million } }],
    [11, {
      usage: { input_tokens: million, speed: "fast", inference_geo: "us" },
    }],
    [0.03, { usage: { server_tool_use: { web_search_requests: 3 } } }],
    [30, {
      usage: {
        input_tokens: million,
        iterations: [{ type: "compaction", output_tokens: million }, {
          type: "message",
          input_tokens: million,
        }],
      },
    }],
    [0.5, { model: "claude-haiku-5-5", usage: { input_tokens: million } }],
    [0.001, { model: "claude-haiku-5-5", usage: { input_tokens: 10_000 } }],
    [0, { status: 529, usage: null }],
  ];
  const { turn } = await reportOn(writtenRun(...cases.map(([, line]) => line)));
  assertEquals(turn.map((line) => line.cost_usd), cases.map(([cost]) => cost));
});

Deno.test("a model with no price costs null, with a hint, until --prices gives one", async () => {
  const usage = { input_tokens: 1e6 };
  const dir = writtenRun({ usage }, { model: "claude-x", usage });
  const bare = await reportOn(dir);
  assertEquals([
    bare.run.cost_usd,
    bare.turn.map((line) => line.cost_usd),
    bare.group[0].cost_usd,
  ], [null, [5, null], null]);
  assertMatch(bare.stderr, /claude-x.*--prices/);

  const prices = (text) =>
    reportOn(dir, "--prices", join(scratch({ p: text }), "p"));
  const list = {
    "claude-x": { input: 2, output: 9 },
    "claude-opus-5": { input: 1, output: 9 },
  };
  assertEquals(
    (await prices(
      `\ufeff${JSON.stringify(list, null, 2).replaceAll("\n", "\r\n")}`,
    )).run.cost_usd,
    3,
  );
  for (
    const bad of [
      "[]",
      '{"m":{"input":1}}',
      '{"m":{"input":"1","output":1}}',
      '{"m":{"input":1,"output":1,"cache_raed":1}}',
    ]
  ) {
    const { code, stderr } = await prices(bad);
    assertEquals(code, 1);
    assertMatch(stderr, /is not a price list/);
  }
});

Deno.test("cut-off files are named and left out, and the rest is reported", async () => {
  const dir = await recordRun(TURNS);
  for (
    const path of [
      filesIn(dir, "usage-")[0],
      filesIn(dir, "request-")[1],
      filesIn(dir, "report-")[2],
    ]
  ) {
    edit(path, (text) => text.slice(0, -30));
  }
  const { code, turn, stderr } = await reportOn(dir);
  assertEquals([
    code,
    turn.map((line) => [line.conversation, line.usage !== null]),
  ], [0, [[1, true], [null, true], [1, true], [1, false]]]);
  for (
    const pattern of [
      /record 4 of usage-.* is cut off/,
      /request-\S+-2.jsonl is cut off/,
      /report-\S+-3.jsonl is cut off/,
      /\(4\) with no usage line/,
    ]
  ) {
    assertMatch(stderr, pattern);
  }
});

Deno.test("a run made with --no-count has totals and unused names, and says what is missing", async () => {
  const { group, unused, stderr } = await reportOn(
    await recordRun(TURNS, ["--no-count"]),
  );
  assertEquals(
    group.filter((line) => line.tokens_sent !== null).map((line) => line.name),
    ["unsized"],
  );
  assertEquals(named(unused, "mcp:tracker").tokens_sent, null);
  assertMatch(stderr, /--no-count/);
});

Deno.test("the latest run is the default, and a missing or newer one exits 1", async () => {
  const dir = writtenRun({ usage: {} });
  Deno.writeTextFileSync(
    join(dir, "usage-b.jsonl"),
    '{"type":"usage","format":2}\n',
  );
  assertEquals((await reportOn(dir, "--run", "a")).run.run, "a");
  const cases = [
    [/newer format 2/, dir],
    [/no run c.*a, b/, dir, "--run", "c"],
    [/holds no run/, scratch()],
    [/cannot read the folder/, join(dir, "x")],
  ];
  for (const [pattern, ...args] of cases) {
    const { code, stderr } = await reportOn(...args);
    assertEquals(code, 1);
    assertMatch(stderr, pattern);
  }
});
