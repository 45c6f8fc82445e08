// Which findings have an action: for each rule, a history where it must apply and one where it must not.
import {
  assert,
  assertAlmostEquals,
  assertEquals,
  assertMatch,
} from "@std/assert";
import { usageReportOf } from "../../lib/query/usage_report.ts";
import { usageTable } from "../../lib/terminal/usage_table.ts";
import { billed, conversation, readTurns } from "../support/ledger.js";
import { scratch } from "../support/process.js";
import {
  memoryFile,
  prose,
  reminder,
  request,
  text,
  tool,
} from "../support/requests.js";
import { countOf } from "../support/tokenizer.js";
import { transcript } from "../support/transcripts.js";
import { viewsOf } from "../support/views.js";
import {
  advised,
  asAgent,
  costOf,
  findings,
  forAnHour,
  found,
  long,
  session,
} from "./sessions.js";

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
  assertMatch(finding.advice, /stopped since 2026-12-03/);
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
  const memory = text(reminder(memoryFile("/shop/CLAUDE.md", prose(9000))));
  const hook = text(reminder(`PostToolUse:Bash hook success: ${prose(9000)}`));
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
      }\n- claude: Any.\n- Explore: ${prose(3000)}\n- Plan: ${
        prose(3000)
      }\n- mine: Counts.`,
    ),
  );
  const tools = [
    "ScheduleWakeup",
    "Workflow",
    "mcp__ccd_directory__get",
    "mcp__scheduled-tasks__add",
  ].map((name) => tool(name, 5000));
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
    "agent:Explore",
    "agent:Plan",
    "agent:claude",
    "agent:statusline-setup",
    "mcp:ccd_directory",
    "mcp:scheduled-tasks",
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

Deno.test("an old client is told to update and make the change, and the one that ran last counts", () => {
  const turns = billed(long().chat(9).bodies, 10);
  const [old] = found("cache_ttl", session(turns, { client: "2.1.112" }));
  assertEquals(old.settings, null);
  assertMatch(old.action, /^Update .* 2\.1\.242 .*"promptCacheTtl":"1h"/);
  assertMatch(old.advice, /last ran on Claude Code 2\.1\.112/);

  const hour = [{ promptCacheTtl: "1h" }];
  const [older, newer] = [
    session(turns, { client: "2.1.99" }),
    session(turns, { day: 1, client: "2.1.242" }),
  ];
  assertEquals([
    advised("cache_ttl", older, newer),
    advised("cache_ttl", newer, older),
  ], [hour, hour]);
  const downgraded = session(turns, { day: 2, client: "2.1.112" });
  assertEquals(advised("cache_ttl", downgraded, newer), [null]);
  // It began first, and was resumed after the other had ended.
  const resumed = session(billed(conversation().chat(1).bodies, 5 * 24 * 60), {
    day: -1,
  });
  assertEquals(advised("cache_ttl", resumed, downgraded), hour);
});

Deno.test("large results get no cap, and an action only where one program or file keeps giving them", () => {
  const sources = [
    ["Bash", { command: "cd api && pytest -x" }, /^Make `pytest` quieter/],
    ["Read", { file_path: "/a.ts" }, /^Split \/a\.ts/],
    ["Grep", { pattern: "a" }],
    ["mcp__db__get", {}],
  ];
  for (const [name, input, step] of sources) {
    const gave = (times, day) => {
      const outputs = Array.from(
        { length: times },
        (_, at) => prose(16_000, at),
      );
      return session(results(name, input, ...outputs), { day });
    };
    const [rare, often, widely] = [
      [gave(2, 0), gave(2, 1)],
      [gave(5, 0)],
      [gave(1, 0), gave(1, 1), gave(1, 2)],
    ].map((sessions) => found("large_results", ...sessions)[0]);
    assertEquals(rare.action, null);
    for (const { action, settings, saving, owner } of [often, widely]) {
      assertEquals([owner, settings, saving], [
        `result:${name}`,
        null,
        "ceiling",
      ]);
      if (step) assertMatch(action, step);
      else assertEquals(action, null);
    }
  }
});

Deno.test("where a program is named, the figure is what its results cost, and not the tool's others", () => {
  const talk = conversation();
  for (let at = 0; at < 5; at++) {
    talk.use("Bash", { command: `pytest -k ${at}` }, prose(16_000, at));
  }
  const alone = session(billed(talk.bodies));
  const other = session(results("Bash", { command: "make" }, prose(90_000)), {
    day: 1,
  });
  const [both] = found("large_results", alone, other);
  assertEquals(both.cost_usd, found("large_results", alone)[0].cost_usd);
  assert(!both.advice.includes("make"));
});

Deno.test("--no-text does not name a program", async () => {
  const thread = transcript().open();
  for (let at = 0; at < 5; at++) {
    thread.use("Bash", { command: "./deploy-acme.sh" }, prose(16_000, at));
  }
  const dir = scratch({ "shop/s1.jsonl": thread.answer().text() });
  const actionWith = async (noText) =>
    (await (await viewsOf(dir, { noText })).json()).finding
      .find(({ kind }) => kind === "large_results").action;
  assertMatch(await actionWith(false), /^Make `deploy-acme\.sh` quieter/);
  assertMatch(await actionWith(true), /^Make `program 1` quieter/);
});

Deno.test("a text of under 1,000 tokens is not worth shortening", () => {
  const actionFor = (chars) => {
    const memory = text(reminder(memoryFile("/CLAUDE.md", prose(chars))));
    const { bodies } = conversation({}, [memory, text("Go.")]).chat(30);
    return found("fixed_text", session(billed(bodies)))[0].action;
  };
  assertEquals(actionFor(4500), null);
  assertMatch(actionFor(7000), /^Shorten \/CLAUDE\.md/);
});

Deno.test("only trim turns a plugin off", () => {
  const tools = [tool("mcp__plugin_kit_srv__get", 5000)];
  const turns = billed(conversation({ tools }).chat(10).bodies);
  const after = (sessions) =>
    found(
      "unused",
      ...Array.from({ length: sessions }, (_, day) => session(turns, { day })),
    )[0];
  assertEquals([after(4).owner, after(4).action], ["plugin:kit", null]);
  assertMatch(after(4).advice, /never called.*hooks/);
  assertMatch(after(5).action, /the plugin kit: .*trim --write`\.$/);
  assertEquals(after(5).settings, null);
});

Deno.test("a cut is a sure saving, but for a skill and what is under 200 tokens", () => {
  const skills = text(
    reminder(
      `The following skills are available for use with the Skill tool:\n\n- prune: ${
        prose(3000)
      }`,
    ),
  );
  const tools = [tool("Large", 3000), tool("Small", 600)];
  const { bodies } = conversation({ tools }, [skills, text("Go.")]).chat(10);
  const lines = found("unused", session(billed(bodies)));
  assertEquals(
    Object.fromEntries(lines.map(({ owner, saving }) => [owner, saving])),
    {
      "tool:Large": "replayed",
      "tool:Small": "ceiling",
      "skill:prune": "ceiling",
    },
  );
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

const onModel = (model) => billed(long({ model }).chat(5).bodies);
const withAgent = (
  agent,
  model,
  more,
  { parent = "claude-opus-5", ...heading } = {},
) =>
  session([
    ...billed(conversation({ model: parent }).chat(1).bodies),
    ...asAgent(agent, onModel(model), more),
  ], heading);

Deno.test("general-purpose subagents are priced as the Sonnet of their client, and a quarter more", () => {
  const [recent, old] = [
    ["2.1.358", "claude-sonnet-5-6"],
    ["2.1.112", "claude-sonnet-4-6"],
  ].map(([client, sonnet]) => {
    const [finding] = found(
      "subagent_model",
      withAgent("general-purpose", "claude-opus-5", {}, { client }),
    );
    assertAlmostEquals(
      finding.cost_usd,
      costOf(onModel("claude-opus-5")) - 1.25 * costOf(onModel(sonnet)),
      1e-8,
    );
    assertMatch(finding.advice, /may be worse/);
    return finding;
  });
  assertEquals([recent.settings, old.settings], [{
    env: { CLAUDE_CODE_SUBAGENT_MODEL: "sonnet" },
  }, null]);
  assertMatch(old.action, /^Update .* 2\.1\.251 .*CLAUDE_CODE_SUBAGENT_MODEL/);
  for (
    const one of [
      withAgent("Explore", "claude-opus-5"),
      withAgent("general-purpose", "claude-opus-5", { modelWasNamed: true }),
      withAgent("general-purpose", "claude-haiku-4-5"),
      withAgent("general-purpose", "claude-x"),
      // That client's Sonnet saves a little on this, and nothing if it takes half as many turns again.
      withAgent("general-purpose", "claude-sonnet-4-6", {}, {
        client: "2.1.260",
      }),
    ]
  ) assertEquals(found("subagent_model", one), []);
});

Deno.test("subagents that Sonnet would move up from Haiku count against it", () => {
  const dear = withAgent("general-purpose", "claude-opus-5");
  const haiku = "claude-haiku-4-5";
  const cheap = withAgent("general-purpose", haiku, {}, {
    parent: haiku,
    day: 1,
  });
  const [[alone], [net]] = [[dear], [dear, cheap]].map((sessions) =>
    found("subagent_model", ...sessions)
  );
  assertAlmostEquals(
    alone.cost_usd - net.cost_usd,
    costOf(onModel("claude-sonnet-5-6")) - costOf(onModel(haiku)),
    1e-8,
  );
});

Deno.test("with a cloud provider's ids, the subagents' model has an action and no settings", () => {
  for (
    const model of [
      "us.anthropic.claude-opus-5-v1:0",
      "claude-opus-4-5@20251101",
    ]
  ) {
    const [finding] = found(
      "subagent_model",
      withAgent("general-purpose", model),
    );
    assertEquals(finding.settings, null);
    assertMatch(finding.action, /cloud provider's id/);
  }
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

Deno.test("an hour's cache is not credited with a pause after which the prompt had changed anyway", () => {
  const bodies = long().chat(9).bodies.map((body, at) => ({
    ...body,
    system: `Version ${at}. ${body.system}`,
  }));
  assertEquals(found("cache_ttl", session(billed(bodies, 10))), []);
});

Deno.test("cuts that are too small for the screen one by one are a step together", () => {
  const tools = Array.from(
    { length: 12 },
    (_, at) => tool(`mcp__s${at}__get`, 300),
  );
  const report = usageReportOf([
    session(billed(long({ system: prose(150_000), tools }).chat(10).bodies)),
  ]);
  assertMatch(
    usageTable(report).replace(/\s+/g, " "),
    /1\. Unless other work needs them, turn off .* and 9 more: .* It cost \$/,
  );
});
