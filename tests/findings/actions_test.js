// Which findings have an action: for each rule, a history where it must apply and one where it must not.
import {
  assert,
  assertAlmostEquals,
  assertEquals,
  assertMatch,
} from "@std/assert";
import { savingsIn } from "../../lib/findings/findings.ts";
import { createLedger } from "../../lib/ledger/ledger.ts";
import { usageLines } from "../../lib/terminal/usage_lines.ts";
import { usageReportOf } from "../../lib/query/usage_report.ts";
import { billed, conversation, readTurns } from "../support/ledger.js";
import {
  memoryFile,
  prose,
  reminder,
  request,
  text,
  tool,
} from "../support/requests.js";
import { countOf } from "../support/tokenizer.js";

const DAY_MS = 86_400_000;

/** A session's summary. It begins `day` days after 2026-12-01. */
function session(
  turns,
  { day = 0, client = "2.1.358", partial = false, ...heading } = {},
) {
  const ledger = createLedger(savingsIn);
  for (const [at, { body, reply, agent, modelWasNamed }] of turns.entries()) {
    ledger.add({
      request: at + 1,
      body,
      reply: {
        ...reply,
        started: reply.started + day * DAY_MS,
        labels: { agent: agent ?? "main", modelWasNamed },
      },
      origin: { thread: agent ?? "main", task: agent, client, partial },
    });
  }
  const using = turns.at(-1).body.messages.flatMap(({ content }) => content);
  return ledger.read({
    kind: "session",
    id: `s${day}`,
    repository: "/shop",
    ...heading,
  }, using).summary;
}

const findings = (...sessions) =>
  usageLines(usageReportOf(sessions), true).filter(({ type }) =>
    type === "finding"
  );
const found = (kind, ...sessions) =>
  findings(...sessions).filter((line) => line.kind === kind);
const advised = (kind, ...sessions) =>
  found(kind, ...sessions).filter(({ action }) => action).map(({ settings }) =>
    settings
  );
const costOf = (turns) => readTurns(turns).run.cost_usd;

const long = (fields) => conversation({ system: prose(40_000), ...fields });
const forAnHour = (bodies) =>
  JSON.parse(
    JSON.stringify(bodies).replaceAll('"ephemeral"', '"ephemeral","ttl":"1h"'),
  );
const asAgent = (agent, turns, more) =>
  turns.map((turn) => ({ ...turn, agent, ...more }));
const uncached = (turns) =>
  turns.map((turn) => ({
    ...turn,
    reply: {
      ...turn.reply,
      usage: { input_tokens: countOf(turn.body), output_tokens: 20 },
    },
  }));

Deno.test("30 turns with no cache come first, at what a cache would have saved", () => {
  const turns = billed(long({ tools: [tool("Idle", 3000)] }).chat(29).bodies);
  const [first] = findings(session(uncached(turns)));
  const saved = costOf(uncached(turns)) - costOf(turns);
  assertEquals(first.kind, "no_cache");
  assertAlmostEquals(first.cost_usd, saved, 0.01 * saved);
  assertMatch(first.action, /DISABLE_PROMPT_CACHING.*gateway/);
  assertEquals(
    advised("no_cache", session(uncached(turns)), session(turns, { day: 1 })),
    [],
  );
});

Deno.test("no cache is advised for side requests, short prompts, few turns or long pauses", () => {
  const sides = Array.from(
    { length: 30 },
    (_, at) => request({ system: prose(40_000, at) }),
  );
  for (
    const turns of [
      billed(sides),
      billed(conversation({ tools: [] }).chat(29).bodies),
      billed(long().chat(3).bodies),
      billed(long().chat(29).bodies, 6),
    ]
  ) assertEquals(found("no_cache", session(uncached(turns))), []);
});

Deno.test("one lifetime is advised, on the net of all sessions", () => {
  const wantsHour = (turns) =>
    session(billed(long().chat(turns).bodies, 10), { repository: "/a" });
  const wantsMinutes = session(
    billed(forAnHour(long({ system: prose(200_000) }).chat(29).bodies)),
    { repository: "/b" },
  );
  assertEquals(advised("cache_ttl", wantsHour(20), wantsMinutes), [{
    promptCacheTtl: "1h",
  }]);
  assertEquals(advised("cache_ttl", wantsHour(2), wantsMinutes), [{
    promptCacheTtl: "5m",
  }]);
  const neverPauses = session(
    billed(long({ system: prose(200_000) }).chat(3).bodies),
  );
  assertEquals(found("cache_ttl", wantsHour(2), neverPauses), []);
});

Deno.test("five minutes are advised only after enough work to have paused in", () => {
  const ran = (turns, minutes, day) =>
    session(billed(forAnHour(long().chat(turns - 1).bodies), minutes), { day });
  const five = [0, 1, 2, 3, 4].map((day) => ran(3, 1, day));
  for (const sessions of [[ran(10, 1)], five.slice(1)]) {
    assertEquals(found("cache_ttl", ...sessions), []);
  }
  for (const sessions of [[ran(30, 0.1)], [ran(10, 4)], five]) {
    assertEquals(advised("cache_ttl", ...sessions), [{ promptCacheTtl: "5m" }]);
  }
});

Deno.test("a setting for one project says where that is", () => {
  const action = (repository) =>
    found(
      "cache_ttl",
      session(billed(long().chat(9).bodies, 10), { repository }),
    )[0].action;
  assertMatch(
    action("/shop"),
    /to \.claude\/settings\.local\.json in \/shop\.$/,
  );
  assertMatch(action(undefined), /to the project's \.claude/);
});

Deno.test("a lifetime that the latest session uses is not advised, until it is changed back", () => {
  const { bodies } = long().chat(9);
  const before = session(billed(bodies, 10));
  const after = session(billed(forAnHour(bodies.slice(0, 2))), { day: 2 });
  const [finding, ...others] = found("cache_ttl", after, before);
  assertEquals([finding.action, finding.settings, others], [null, null, []]);
  assertMatch(finding.advice, /stopped since 2026-12-03.*saves \$0\.\d/);
  const back = session(billed(bodies.slice(0, 2)), { day: 3 });
  assertEquals(advised("cache_ttl", before, after, back), [{
    promptCacheTtl: "1h",
  }]);
});

Deno.test("subagents have a lifetime of their own", () => {
  const main = billed(conversation().chat(3).bodies);
  const helper = (minutes) =>
    asAgent("Explore", billed(long().chat(9).bodies, minutes));
  assertEquals(advised("cache_ttl", session([...main, ...helper(10)])), [{
    subagentPromptCacheTtl: "1h",
  }]);
  assertEquals(advised("cache_ttl", session([...main, ...helper(1)])), []);
});

Deno.test("a server that the latest session of each project and kind lacks has no action", () => {
  const offering = (tools, heading) =>
    session(
      billed(
        conversation({ tools: tools.map((name) => tool(name)) }).chat(10)
          .bodies,
      ),
      heading,
    );
  const [withIt, without] = [["Bash", "mcp__db__get"], ["Bash"]];
  const old = offering(withIt);
  const [gone] = found(
    "unused",
    offering(without, { day: 3 }),
    old,
    offering(without, { day: 2 }),
  );
  assertEquals([gone.owner, gone.action, gone.settings], [
    "mcp:db",
    null,
    null,
  ]);
  assertMatch(gone.advice, /stopped since 2026-12-03/);
  const inWorktree = offering(without, {
    day: 1,
    project: "/shop/.worktrees/a",
  });
  assertEquals(advised("unused", old, inWorktree), []);

  for (
    const later of [
      [offering(without, { day: 1, repository: "/other" })],
      [offering(without, { day: 1, headless: true })],
      [offering(without, { day: 1, partial: true })],
      [offering(without, { day: 1 }), offering(withIt, { day: 2 })],
      [
        offering(without, { day: 2 }),
        offering(withIt, { day: 1, repository: "/other" }),
      ],
    ]
  ) {
    assertEquals(advised("unused", old, ...later), [{
      deniedMcpServers: [{ serverName: "db" }],
    }]);
  }
});

Deno.test("a memory file that is gone has no action, but a short session says nothing of a hook that comes late", () => {
  const memory = text(reminder(memoryFile("/shop/CLAUDE.md", prose(3000))));
  const hook = text(reminder(`PostToolUse:Bash hook success: ${prose(900)}`));
  const old = session(
    billed(conversation({}, [memory, text("Go.")]).chat(3, hook).bodies),
  );
  const toShorten = (turns) =>
    found(
      "fixed_text",
      old,
      session(billed(conversation().chat(turns).bodies), { day: 1 }),
    )
      .filter(({ action }) => action).map(({ owner }) => owner.split(":")[0]);
  assertEquals([toShorten(1), toShorten(10)], [["hook"], []]);
});

Deno.test("what trim spares is not advised", () => {
  const agents = text(
    reminder(
      `Available agent types for the Agent tool:\n- statusline-setup: ${
        prose(900)
      }\n- claude: Any.\n- mine: Counts.`,
    ),
  );
  const tools = [tool("ScheduleWakeup", 5000), tool("Workflow", 5000)];
  const unused = found(
    "unused",
    session(
      billed(conversation({ tools }, [agents, text("Go.")]).chat(10).bodies),
    ),
  );
  const owners = (hasAction) =>
    unused.filter(({ action, settings }) =>
      Boolean(action ?? settings) === hasAction
    ).map(({ owner }) => owner).sort();
  assertEquals(owners(true), ["agent:mine", "tool:Workflow"]);
  assertEquals(owners(false), [
    "agent:claude",
    "agent:statusline-setup",
    "tool:ScheduleWakeup",
  ]);
});

Deno.test("with enough sessions an unused thing is left to trim, in the scope that they cover", () => {
  const turns = billed(
    conversation({ tools: [tool("mcp__db__get")] }).chat(10).bodies,
  );
  const action = (...repositories) =>
    found(
      "unused",
      ...repositories.map((repository, day) =>
        session(turns, { repository, day })
      ),
    )[0].action;
  assertMatch(
    action("/a"),
    /deniedMcpServers.*\.claude\/settings\.local\.json/,
  );
  assertMatch(
    action("/a", "/b"),
    /deniedMcpServers.*~\/\.claude\/settings\.json/,
  );
  const scopeOf = (branch, ...repositories) => {
    const sessions = repositories.map((repository) =>
      session(turns, { repository })
    );
    for (const { turns } of sessions) turns[0].labels.branch = branch;
    return usageReportOf(sessions).findings[0].scope;
  };
  assertEquals(
    [
      scopeOf("main", "/a/api", "/a"),
      scopeOf("HEAD", "/a/api", "/a"),
      scopeOf("main", "/a-2", "/a"),
    ],
    ["local", "user", "user"],
  );
  assertMatch(
    action(..."aaaaa"),
    /in \S*a, run `claudetto-capture trim --write`/,
  );
  assertMatch(
    action(..."aaaab"),
    /`claudetto-capture trim --scope user --write`/,
  );
});

const results = (name, input, ...outputs) =>
  billed(
    outputs.reduce(
      (talk, output) => talk.use(name, input, output),
      conversation(),
    ).chat(5).bodies,
  );

Deno.test("a setting is not advised to a client that lacks it, which is the one that ran last", () => {
  const turns = results("Bash", { command: "make" }, prose(25_000));
  const [old] = found("large_results", session(turns, { client: "2.1.112" }));
  assertEquals([old.action, old.settings], [null, null]);
  assertMatch(old.advice, /2\.1\.261 has .* last ran on 2\.1\.112/);

  const cap = [{ bashOutputMaxChars: 15_000 }];
  const [older, newer] = [
    session(turns, { client: "2.1.99" }),
    session(turns, { day: 1, client: "2.1.261" }),
  ];
  assertEquals([
    advised("large_results", older, newer),
    advised("large_results", newer, older),
  ], [cap, cap]);
  const downgraded = session(turns, { day: 2, client: "2.1.112" });
  assertEquals(advised("large_results", downgraded, newer), []);
  // It began first, and was resumed after the other had ended.
  const resumed = session(billed(conversation().chat(1).bodies, 5 * 24 * 60), {
    day: -1,
  });
  assertEquals(advised("large_results", resumed, downgraded), cap);
});

Deno.test("Read and servers have a cap of their own, and other tools have none", () => {
  const large = (name, input) =>
    found("large_results", session(results(name, input, prose(40_000))))[0];
  assertEquals(large("Read", { file_path: "/a" }).settings, {
    env: { CLAUDE_CODE_FILE_READ_MAX_OUTPUT_TOKENS: "3750" },
  });
  const server = large("mcp__db__get", {});
  assertEquals(server.settings, { env: { MAX_MCP_OUTPUT_TOKENS: "3750" } });
  assertMatch(server.advice, /an error and a file/);
  assertEquals(large("Grep", { pattern: "a" }).action, null);
});

Deno.test("a cap is no longer advised once a result shows it, unless the default would have done the same", () => {
  const stillAdvised = (name, input, later) =>
    advised(
      "large_results",
      session(results(name, input, prose(29_000))),
      session(results(name, input, later), { day: 1 }),
    ).length;
  const saved = (size) =>
    `<persisted-output>\nOutput too large (${size}). Full output saved to: /a`;
  const refused = (cap) =>
    `File content (30000 tokens) exceeds maximum allowed tokens (${cap}). Use offset.`;
  assertEquals([
    stillAdvised("Bash", {}, saved("19.5KB")),
    stillAdvised("Bash", {}, saved("45KB")),
    stillAdvised("Bash", {}, "ok"),
    stillAdvised("Read", { file_path: "/a" }, refused(3750)),
    stillAdvised("Read", { file_path: "/a" }, refused(25_000)),
  ], [0, 1, 1, 0, 1]);
});

Deno.test("the examples of a finding are the largest, however late they came", () => {
  const sizes = [16_000, 17_000, 18_000, 19_000, 29_000];
  const talk = sizes.reduce(
    (talk, size) =>
      talk.use("Bash", { command: `cat ${size}` }, prose(size, size)).chat(
        size < 29_000 ? 40 : 0,
      ),
    conversation(),
  );
  assertMatch(
    found("large_results", session(billed(talk.bodies)))[0].advice,
    /largest: "Bash cat 29000".*19000.*18000/,
  );
});

Deno.test("general-purpose subagents are priced as the Sonnet of their client", () => {
  const on = (model) => billed(long({ model }).chat(5).bodies);
  const main = billed(conversation({ model: "claude-opus-5" }).chat(1).bodies);
  const withAgent = (agent, model, more, heading) =>
    session([...main, ...asAgent(agent, on(model), more)], heading);
  for (
    const [client, sonnet] of [["2.1.358", "claude-sonnet-5-6"], [
      "2.1.112",
      "claude-sonnet-4-6",
    ]]
  ) {
    const [finding] = found(
      "subagent_model",
      withAgent("general-purpose", "claude-opus-5", {}, { client }),
    );
    assertAlmostEquals(
      finding.cost_usd,
      costOf(on("claude-opus-5")) - costOf(on(sonnet)),
      1e-8,
    );
    assertEquals(finding.settings, {
      env: { CLAUDE_CODE_SUBAGENT_MODEL: "sonnet" },
    });
    assertMatch(finding.advice, /may be worse/);
  }
  for (
    const one of [
      withAgent("Explore", "claude-opus-5"),
      withAgent("general-purpose", "claude-opus-5", { modelWasNamed: true }),
      withAgent("general-purpose", "claude-haiku-4-5"),
      withAgent("general-purpose", "claude-x"),
    ]
  ) assertEquals(found("subagent_model", one), []);
});

Deno.test("a run tells a subagent's type and model from the call that started it", () => {
  const kinds = (input) => {
    const task = {
      description: "count",
      prompt: "Count the ladders.",
      ...input,
    };
    const main = conversation().use("Agent", task, "Nine.").bodies;
    const helper =
      conversation({ system: prose(9000) }, [text(task.prompt)]).chat(2).bodies;
    return readTurns(billed([main[0], ...helper, main[1]])).finding.filter((
      { kind },
    ) => kind === "subagent_model").length;
  };
  assertEquals(
    [{}, { subagent_type: "general-purpose" }, { subagent_type: "Explore" }, {
      model: "opus",
    }].map(kinds),
    [1, 1, 0, 0],
  );
});

Deno.test("of misses, only those that a user brought about have an action", () => {
  const { bodies } = long().chat(1);
  const actions = (turns) =>
    found("cache_miss", session(turns)).map(({ action }) => action);
  assertMatch(
    actions(billed(bodies, 61))[0],
    /\/compact before.*\/clear after/,
  );
  assertMatch(
    actions(
      billed(bodies.with(1, { ...bodies[1], model: "claude-sonnet-5" })),
    )[0],
    /\/model/,
  );
  const evicted = [billed(bodies)[0], {
    ...billed(bodies.slice(1))[0],
    request: 2,
  }];
  for (
    const turns of [
      billed(bodies, 59),
      asAgent("Explore", billed(bodies, 61)),
      evicted,
    ]
  ) {
    assertEquals(actions(turns), [null]);
  }
  const [twice] = found(
    "repeat",
    session(results("Read", { file_path: "/a" }, prose(900), prose(900))),
  );
  assert(twice.cost_usd > 0 && twice.action === null);
});

Deno.test("a later read just over the cap does not bring that advice back, and a long one does", () => {
  const read = (day, output) =>
    session(results("Read", { file_path: "/a" }, output), { day });
  const capped = [
    read(0, prose(60_000)),
    read(
      1,
      "File content (9000 tokens) exceeds maximum allowed tokens (3750).",
    ),
  ];
  const after = (chars) =>
    advised("large_results", ...capped, read(2, prose(chars))).length;
  assertEquals([after(25_000), after(60_000)], [0, 1]);
});
