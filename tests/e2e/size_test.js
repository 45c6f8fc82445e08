import {
  assert,
  assertEquals,
  assertMatch,
  assertStringIncludes,
} from "@std/assert";
import { Buffer } from "node:buffer";
import { apiError, fakeApi } from "../support/fake_api.js";
import { cli, jsonLines, KEY, scratch } from "../support/process.js";
import { filesIn, named, parseReport } from "../support/proxy.js";
import {
  EXAMPLE,
  example,
  manyTools,
  request,
  text,
  tool,
  user,
  withTools,
} from "../support/requests.js";
import { deadUpstream } from "../support/sockets.js";
import { countOf } from "../support/tokenizer.js";

function size(upstream, file, flags = [], env = { ANTHROPIC_API_KEY: KEY }) {
  const cwd = scratch({
    "body.json": file?.constructor === Object ? JSON.stringify(file) : file,
  });
  return cli(["size", "body.json", "--upstream", upstream.url, ...flags], {
    cwd,
    env,
  });
}

const lacksBash = ({ body }) =>
  body.tools?.every((tool) => tool.name !== "Bash");

Deno.test("a file reads the same however it was saved, and from stdin", async () => {
  using fake = fakeApi();
  const [line, pretty] = [
    JSON.stringify(example()),
    JSON.stringify(example(), null, 2),
  ];
  const cwd = scratch();
  const piped = await cli(["size", "-", "--json", "--upstream", fake.url], {
    cwd,
    stdin: line,
    env: { ANTHROPIC_API_KEY: KEY },
  });
  assertEquals([piped.code, jsonLines(piped.stdout)[0].full, filesIn(cwd)], [
    0,
    countOf(example()),
    [],
  ]);
  for (
    const file of [
      pretty,
      `\ufeff${pretty.replaceAll("\n", "\r\n")}\r\n`,
      `\n${line}\n\n\n`,
    ]
  ) {
    assertEquals((await size(fake, file, ["--json"])).stdout, piped.stdout);
  }
});

Deno.test("a file that is no request exits 1 and says which kind of fault it has", async () => {
  using fake = fakeApi();
  const line = JSON.stringify(request({ system: "日本語" }));
  const cases = [
    ["", /is empty/],
    [" \r\n", /is empty/],
    [line.slice(0, 40), /is cut off/],
    [Buffer.from(line).subarray(0, -3), /is cut off/],
    [`// a note\n${line}`, /is not JSON: it does not start with \{/],
    [line.replace(/\}$/, ",}"), /is not JSON: .*trailing comma/],
    [`${line}\n${line}\n`, /more than one/],
    ['{"type":"summary"}', /not a Messages request/],
    [
      '{"messages":[{"role":"user"}]}',
      /not a Messages request: \/messages\/0\/content/,
    ],
    [Buffer.from(`\ufeff${line}`, "utf16le"), /not UTF-8/],
    ["[".repeat(100_000), /nested more than 256/],
  ];
  for (const [file, pattern] of cases) {
    const { code, stdout, stderr } = await size(fake, file);
    assertEquals([code, stdout], [1, ""]);
    assertMatch(
      stderr,
      new RegExp(`^error: body.json .*${pattern.source}.*\n$`),
    );
  }
  const missing = await cli(["size", "nowhere.json", "--upstream", fake.url]);
  assertEquals([missing.code, fake.calls], [1, []]);
  assertMatch(missing.stderr, /nowhere.json cannot be read: No such file/);
});

Deno.test("with no key, the example gets a full table of estimates and nothing is sent", async () => {
  using fake = fakeApi();
  const { code, stdout } = await cli(["size", EXAMPLE, "--upstream", fake.url]);
  assertEquals([code, fake.calls], [0, []]);
  for (
    const group of [
      "MCP server tracker",
      "/home/dev/orchard/CLAUDE.md",
      "Skills",
    ]
  ) {
    assertMatch(stdout, new RegExp(`~\\d+ .* ${group}\n`));
  }
});

Deno.test("estimating survives a special token and a long run of one letter", async () => {
  using fake = fakeApi();
  const { stdout } = await size(
    fake,
    request({ system: `<EOT> ${"a".repeat(100_000)}` }),
    ["--json"],
    {},
  );
  assert(jsonLines(stdout)[0].estimate > 1000);
});

Deno.test("a token goes as a bearer, with the betas that the body needs", async () => {
  using fake = fakeApi();
  const body = request({
    tools: [tool("A"), tool("B", 50, { defer_loading: true })],
    thinking: { type: "adaptive" },
    context_management: { edits: [{ type: "clear_thinking_20251015" }] },
  });
  const { code } = await size(fake, body, [], { ANTHROPIC_AUTH_TOKEN: KEY });
  assertEquals([
    code,
    fake.refused,
    fake.counts[0].headers.get("authorization"),
  ], [0, [], `Bearer ${KEY}`]);
});

Deno.test("a refused credential exits 1 and is not shown", async () => {
  using fake = fakeApi({ onCount: () => apiError(401, `invalid key ${KEY}`) });
  const { code, stderr } = await size(fake, withTools());
  assertEquals(code, 1);
  assertStringIncludes(
    stderr,
    "refused the credential: 401 invalid key [redacted]",
  );
});

Deno.test("a credential refused after the full count exits 1, and tokens in the URL are not shown", async () => {
  const [user, key] = ["user-0123456789abcdef", "key-0123456789abcdef"];
  using fake = fakeApi({
    onCount: (call) =>
      lacksBash(call) ? apiError(401, `bad ${user} ${key}`) : undefined,
  });
  const url = `${fake.url.replace("//", `//${user}@`)}?v=1&key=${key}`;
  const { code, stderr } = await size({ url }, withTools());
  assertEquals(code, 1);
  assertStringIncludes(stderr, "401 bad [redacted] [redacted]");
});

Deno.test("the table fits 80 columns, folds its tail, and lets no control character through", async () => {
  using fake = fakeApi();
  const body = manyTools();
  body.tools.push(tool(`evil\x1b[2J\x9b\u202e${"日本".repeat(40)}`, 9000));
  const [table, json] = [
    await size(fake, body),
    await size(fake, body, ["--json"]),
  ];
  const lines = table.stdout.split("\n");
  assert(
    lines.length < 45 &&
      lines.every((line) => line.replace(/[日本]/g, "xx").length <= 80),
    table.stdout,
  );
  assertMatch(table.stdout, /evil\[2J日本[^]*\d+ smaller parts/);
  for (const char of "\x1b\x9b\u202e") {
    assert(!(table.stdout + json.stdout).includes(char));
  }
  assertEquals(parseReport(json.stdout).parts[0].name, body.tools.at(-1).name);
});

Deno.test("a budget passes at its limit and fails one over, saying by how much", async () => {
  using fake = fakeApi();
  const { summary, groups } = parseReport(
    (await size(fake, example(), ["--json"])).stdout,
  );
  const [tracker, warehouse] = ["mcp:tracker", "mcp:warehouse"].map((name) =>
    named(groups, name).tokens
  );
  for (
    const [prefix, figure] of [["", summary.full], [
      "mcp=",
      tracker + warehouse,
    ], ["mcp:tracker=", tracker]]
  ) {
    assertEquals(
      (await size(fake, example(), ["--budget", `${prefix}${figure}`])).code,
      0,
    );
    const over = await size(fake, example(), [
      "--budget",
      "99999",
      "--budget",
      `${prefix}${figure - 1}`,
    ]);
    assertEquals(over.code, 3);
    assertMatch(
      over.stderr,
      new RegExp(`over budget: ${prefix.slice(0, -1)}.*, 1 over`),
    );
  }
  const absent = await size(fake, example(), ["--budget", "mcp:gone=0"]);
  assertEquals(absent.code, 0);
  assertMatch(absent.stderr, /warning: .*mcp:gone/);
});

Deno.test("a server that was still connecting is named, and no budget passes without it", async () => {
  using fake = fakeApi();
  const body = example();
  body.messages[1].content =
    "The following MCP servers are still connecting:\nslow\ntracker\n\nWait for them.";
  const codes = {
    "mcp=99999": 1,
    "mcp:slow=9": 1,
    "99999": 1,
    "mcp=1": 3,
    "mcp:tracker=99999": 0,
  };
  for (const [budget, expected] of Object.entries(codes)) {
    const { code, stderr } = await size(fake, body, ["--budget", budget]);
    assertEquals(code, expected, budget);
    assertMatch(stderr, /still connecting.*: slow\. .*--dry-run/);
  }
});

Deno.test("a server that failed to connect fails every budget that it would count in", async () => {
  using fake = fakeApi();
  const body = example();
  body.messages[1].content = [
    "The following MCP servers are configured but failed to connect:",
    'my.db (ENOENT): "no such file (db)"',
    "plugin:kit:saw",
    "",
    "Tell the user.",
  ].join("\n");
  const verdicts = {
    "99999": /cannot check.*my_db failed.*plugin_kit_saw failed/,
    "mcp=99999": /cannot check.*my_db failed.*plugin_kit_saw failed/,
    "mcp:my_db=9": /cannot check.*my_db failed to connect$/,
    "mcp:my.db=9": /cannot check.*my_db failed to connect$/,
    "plugin:kit=9": /cannot check.*: the MCP server plugin_kit_saw failed/,
    "plugin:ki=9": /counts as 0/,
    "mcp:tracker=99999": /^within/,
    "tools=99999": /^within/,
  };
  const flags = Object.keys(verdicts).map((budget) => `--budget=${budget}`);
  const { code, stdout, stderr } = await size(fake, body, [...flags, "--json"]);
  assertEquals(code, 1);
  assertEquals(parseReport(stdout).summary.failed, ["my_db", "plugin_kit_saw"]);
  const lines = stderr.trimEnd().split("\n").slice(-flags.length);
  Object.values(verdicts).forEach((verdict, at) =>
    assertMatch(lines[at], verdict)
  );
});

Deno.test("a figure that was estimated or partly counted never passes a budget", async () => {
  using flaky = fakeApi({
    onCount: (call) => lacksBash(call) ? apiError(400, "no") : undefined,
  });
  using dead = await deadUpstream();
  const linked = {
    type: "image",
    source: { type: "url", url: "https://example.invalid/a.png" },
  };
  const cases = [
    [1, flaky, withTools(), "tools=99999"],
    [3, flaky, withTools(), "tools=1"],
    [0, flaky, withTools(), "99999"],
    [1, flaky, request({ messages: [user(text("hi"), linked)] }), "99999"],
    [1, flaky, withTools(), "1", {}],
    [1, dead, withTools(), "mcp=99999"],
  ];
  for (const [code, upstream, body, budget, env] of cases) {
    assertEquals(
      (await size(upstream, body, ["--budget", budget], env)).code,
      code,
      budget,
    );
  }
});
