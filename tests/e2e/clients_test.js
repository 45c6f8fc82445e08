import {
  assert,
  assertEquals,
  assertMatch,
  assertStringIncludes,
} from "@std/assert";
import { join } from "@std/path";
import {
  CLAUDE,
  CLAUDE_ENV,
  CLIENTS,
  launchClaude,
  mcpConfig,
  NODE,
  OLDER_CLAUDE,
  project,
} from "../support/claude.js";
import { ANSWER, fakeApi } from "../support/fake_api.js";
import { cli, jsonLines, KEY, run, scratch } from "../support/process.js";
import { filesIn, named, startProxy } from "../support/proxy.js";
import { call, request, text, thinking } from "../support/requests.js";
import { deadUpstream } from "../support/sockets.js";
import { blocksOf, PREAMBLE } from "../support/tokenizer.js";

for (
  const [name, client] of [["Claude Code", [CLAUDE]], [
    "an older Claude Code",
    OLDER_CLAUDE,
  ]]
) {
  Deno.test(`${name} gets its answer, and its request is saved and sized by name`, async () => {
    using fake = fakeApi();
    await using proxy = await startProxy(fake);
    const cwd = project();
    const env = {
      ...CLAUDE_ENV,
      ANTHROPIC_BASE_URL: proxy.url,
      ENABLE_TOOL_SEARCH: "true",
    };
    const { stdout } = await run(
      [...client, "-p", "hi", ...mcpConfig("pears")],
      { cwd, env },
    );
    assertStringIncludes(stdout, ANSWER);
    const { summary, parts, groups } = await proxy.report();
    assertEquals(JSON.parse((await proxy.saved())[0]), fake.messages[0].body);
    assertEquals([
      fake.refused,
      summary.fixes,
      parts.filter((part) => part.tokens === null),
    ], [[], [], []]);
    assert(summary.rest - PREAMBLE < 0.05 * summary.full);
    for (
      const group of [
        "mcp:pears",
        `memory:${cwd}/CLAUDE.md`,
        `memory:${cwd}/.claude/rules/style.md`,
        "skills",
        "tools",
        "system",
      ]
    ) {
      assert(named(groups, group)?.tokens > 50, group);
    }
    assertEquals([
      named(parts, "prune").group,
      named(groups, "conversation").parts,
    ], ["skills", 1]);
    assert(named(parts, "CLAUDE.md > Testing").tokens > 200);
  });
}

Deno.test("the SDK works through the proxy, streamed and not", async () => {
  using fake = fakeApi();
  await using proxy = await startProxy(fake);
  const script = `const { messages } = new (require("@anthropic-ai/sdk"))();
    const body = ${JSON.stringify(request())};
    for (const reply of [messages.create(body), messages.stream(body).finalMessage()]) {
      reply.then(({ content }) => console.log(content[0].text));
    }`;
  const { stdout } = await run([NODE, "-e", script], {
    cwd: CLIENTS,
    env: { ANTHROPIC_API_KEY: KEY, ANTHROPIC_BASE_URL: proxy.url },
  });
  assertEquals(stdout, `${ANSWER}\n`.repeat(2));
  assertEquals((await proxy.usage(2)).map((line) => line.complete), [
    true,
    true,
  ]);
});

Deno.test("a figure is what cutting it saves, and diff shows just that cut", async () => {
  using fake = fakeApi();
  const cwd = project();
  const HOME = scratch();
  const measure = (...servers) =>
    launchClaude(fake, ["--dry-run"], mcpConfig(...servers), {
      cwd,
      env: { HOME, ENABLE_TOOL_SEARCH: "false" },
    });
  const assertSaves = (before, after, { name, tokens }) => {
    const saved = before.report.summary.full - after.report.summary.full;
    assert(
      Math.abs(saved - tokens) <= 0.02 * tokens,
      `${name}: reported ${tokens}, saved ${saved}`,
    );
  };

  const [all, fewer] = [
    await measure("pears", "plums"),
    await measure("pears"),
  ];
  assertSaves(all, fewer, named(all.report.groups, "mcp:plums"));
  const changes = jsonLines(
    (await cli([
      "diff",
      ...[fewer, all].flatMap(({ out }) => filesIn(out, "report-")),
      "--json",
    ])).stdout,
  );
  assertEquals(
    new Set(changes.slice(1).map((line) => line.group ?? line.name)),
    new Set(["mcp:plums"]),
  );

  Deno.removeSync(join(cwd, "CLAUDE.md"));
  const forgetful = await measure("pears");
  assertSaves(
    fewer,
    forgetful,
    named(fewer.report.groups, `memory:${cwd}/CLAUDE.md`),
  );
  Deno.removeSync(join(cwd, ".claude/skills"), { recursive: true });
  assertSaves(
    forgetful,
    await measure("pears"),
    named(forgetful.report.parts, "prune"),
  );
});

Deno.test("one line sizes a setup within a budget, and no model is called", async () => {
  using fake = fakeApi();
  const { code, stdout } = await launchClaude(fake, [
    "--dry-run",
    "--budget",
    "mcp=8000",
  ], mcpConfig("pears"));
  assertEquals([code, fake.calls.length], [0, fake.counts.length]);
  assertMatch(stdout, /dry run[^]*\d +MCP server pears/);
});

Deno.test("with no upstream, that line still estimates, but passes no budget", async () => {
  using dead = await deadUpstream();
  const [plain, budgeted] = await Promise.all(
    [[], ["--budget", "mcp=8000"]].map((flags) =>
      launchClaude(dead, ["--dry-run", ...flags])
    ),
  );
  assertEquals([plain.code, budgeted.code], [0, 1]);
  assertMatch(plain.stdout, /~[\d,]+ .*Bash/);
});

Deno.test("a run with tool calls and a subagent is reported as it was billed", async () => {
  const cwd = project();
  const steps = [
    call("toolu_1", "Read", { file_path: join(cwd, "notes.txt") }),
    call("toolu_2", "ToolSearch", {
      query: "select:mcp__pears__pick",
      max_results: 1,
    }),
    call("toolu_3", "mcp__pears__pick", { row: 1 }),
    call("toolu_4", "Agent", {
      description: "Look",
      prompt: "Count the ladders.",
      subagent_type: "general-purpose",
      run_in_background: false,
    }),
  ];
  using fake = fakeApi({
    say({ messages }) {
      const turn = messages.filter(({ role }) => role === "assistant").length;
      const subagent = blocksOf(messages[0].content).some((block) =>
        block.text.includes("Count the ladders.")
      );
      const step =
        (subagent ? [call("toolu_5", "Read", steps[0].input)] : steps)[turn];
      return [thinking(`sig-${subagent}-${turn}`), step ?? text(ANSWER)];
    },
  });
  const args = [
    "--allowedTools",
    "mcp__pears",
    "--disallowedTools",
    "NotebookEdit",
    "--permission-mode",
    "default",
    ...mcpConfig("pears", "plums", "figs"),
  ];
  const { out, stdout } = await launchClaude(fake, ["--count-all"], args, {
    cwd,
  });
  assertStringIncludes(stdout, ANSWER);
  assertEquals([fake.refused, filesIn(out, "report-").length], [[], 7]);

  const { run: [total], turn, group, unused, cache_miss } = Object.groupBy(
    jsonLines((await cli(["report", out, "--json"])).stdout),
    (line) => line.type,
  );
  const billed = (field) =>
    fake.billed.reduce((sum, usage) => sum + usage[field], 0);
  for (const [field, tokens] of Object.entries(total.usage)) {
    assertEquals(tokens, billed(field), field);
  }
  assert(
    total.usage.cache_read_input_tokens >
      total.usage.cache_creation_input_tokens,
  );
  assertEquals(
    group.reduce(
      (sum, line) => sum + line.tokens_sent,
      billed("output_tokens"),
    ),
    Object.values(total.usage).reduce((a, b) => a + b),
  );
  assertEquals([turn.map((line) => line.conversation), cache_miss], [[
    1,
    1,
    1,
    1,
    2,
    2,
    1,
  ], undefined]);
  const names = unused.map((line) => line.name);
  assertEquals(names.filter((name) => name.startsWith("mcp:")).sort(), [
    "mcp:figs",
    "mcp:plums",
  ]);
  // The flag that we advise does take a tool out of the prompt.
  assertEquals(
    ["Bash", "Read", "NotebookEdit"].map((name) =>
      names.includes(`tool:${name}`)
    ),
    [true, false, false],
  );
});

Deno.test("a dry run's budget fails on a server that cannot start, and says what no dry run has", async () => {
  using fake = fakeApi();
  const mcpServers = { broken: { command: NODE, args: ["-e", ""] } };
  const { code, stderr } = await launchClaude(
    fake,
    ["--dry-run", "--budget", "mcp=100"],
    ["--mcp-config", JSON.stringify({ mcpServers })],
  );
  assertEquals(code, 1, stderr);
  assertMatch(stderr, /budget of mcp: the MCP server broken failed to connect/);
  assertEquals(stderr.match(/loads only for some paths/g).length, 1);
  assert(!stderr.includes("tool search off"));
});

Deno.test("with tool search off, a budget warns that a failed server goes unnoticed", async () => {
  using fake = fakeApi();
  const warns = async (budget) => {
    const { code, stderr } = await launchClaude(
      fake,
      ["--dry-run", "--budget", budget],
      mcpConfig("orchard"),
      { env: { ENABLE_TOOL_SEARCH: "false" } },
    );
    assertEquals(code, 0, stderr);
    return stderr.includes("does not say if an MCP server failed");
  };
  assertEquals([await warns("mcp=9000"), await warns("skills=9000")], [
    true,
    false,
  ]);
});
