// For each kind of finding, a run where it must appear with its figure, and one where it must not.
import { assertAlmostEquals, assertEquals, assertMatch } from "@std/assert";
import { usageReportOf } from "../../lib/query/usage_report.ts";
import { billed, conversation, readTurns } from "../support/ledger.js";
import { named } from "../support/proxy.js";
import {
  assistant,
  CACHED,
  call,
  memoryFile,
  prose,
  reminder,
  request,
  result,
  text,
  tool,
  user,
} from "../support/requests.js";
import { countOf, tokensIn } from "../support/tokenizer.js";

const found = ({ bodies }, kind, minutes) =>
  readTurns(billed(bodies, minutes)).finding.filter((line) =>
    line.kind === kind
  );
const near = (actual, expected) =>
  assertAlmostEquals(actual, expected, 0.02 * expected);

Deno.test("large results come first, at what they cost", () => {
  const session = (chars) => {
    const talk = conversation();
    for (let at = 0; at < 6; at++) {
      talk.use("Bash", { command: `cat ${at}.log` }, prose(chars, at));
    }
    return talk.chat(20);
  };
  const [first] = readTurns(billed(session(34_000).bodies)).finding;
  assertEquals([first.kind, first.owner, first.settings], [
    "large_results",
    "result:Bash",
    null,
  ]);
  near(
    first.tokens_sent,
    tokensIn(prose(34_000)) * (26 + 25 + 24 + 23 + 22 + 21),
  );
  assertMatch(first.advice, /6 results.*It cost.*cat 0\.log/);
  assertEquals(found(session(14_900), "large_results"), []);
});

Deno.test("a file read again unchanged is a repeat, and one that was edited is not", () => {
  const reads = (...texts) =>
    texts.reduce(
      (talk, body) => talk.use("Read", { file_path: "/a.ts" }, body),
      conversation(),
    ).chat(2);
  const body = prose(6000);
  const [repeat, ...others] = found(reads(body, body, body), "repeat");
  assertEquals([repeat.owner, others], ["file:/a.ts", []]);
  assertMatch(repeat.advice, /2 copies/);
  near(repeat.tokens_sent, tokensIn(body) * (4 + 3));
  // Each copy is written once at $6.25, and then read at $0.50.
  near(repeat.cost_usd, tokensIn(body) * (2 * 6.25 + 5 * 0.5) / 1e6);
  assertEquals(
    found(reads(body, `${body} edited`, `${body} again`), "repeat"),
    [],
  );
});

Deno.test("a hook that repeats itself is a repeat, and fixed text names its largest sections", () => {
  const memory = text(
    reminder(
      memoryFile(
        "/CLAUDE.md",
        `# Short\n${prose(200)}\n# Long\n${prose(5000)}`,
      ),
    ),
  );
  const hook = text(reminder(`UserPromptSubmit hook success: ${prose(900)}`));
  const talk = conversation({}, [memory, hook, text("Go.")]).chat(3, hook);
  const { finding, owner } = readTurns(billed(talk.bodies));
  const of = (kind, name) =>
    finding.find((line) => line.kind === kind && line.owner === name);
  near(
    of("repeat", "hook:UserPromptSubmit").tokens_sent,
    named(owner, "hook:UserPromptSubmit").tokens_sent * 6 / 10,
  );
  assertEquals(
    of("fixed_text", "memory:/CLAUDE.md").cost_usd,
    named(owner, "memory:/CLAUDE.md").cost_usd,
  );
  assertMatch(
    of("fixed_text", "memory:/CLAUDE.md").advice,
    /sections: "CLAUDE.md > Long/,
  );
  assertEquals([
    of("repeat", "memory:/CLAUDE.md"),
    found(conversation().chat(3), "fixed_text"),
  ], [undefined, []]);
});

Deno.test("pauses of ten minutes call for the one-hour cache, and none for the five-minute one", () => {
  const talk = conversation({ system: prose(20_000) }).chat(9);
  const sizes = talk.bodies.map(countOf);
  const sum = (some) => some.reduce((a, b) => a + b);
  const [ttl] = found(talk, "cache_ttl", 10);
  assertAlmostEquals(
    ttl.cost_usd,
    (sum(sizes) * 6.25 - sizes.at(-1) * 10 - sum(sizes.slice(0, -1)) * 0.5) /
      1e6,
    1e-9,
  );
  assertEquals(ttl.settings, { promptCacheTtl: "1h" });
  const [miss] = found(talk, "cache_miss", 10);
  assertEquals(miss.tokens_sent, sum(sizes.slice(0, -1)));
  assertMatch(miss.advice, /9 turns.*expired, after a pause of 10 min/);
  assertEquals([
    found(talk, "cache_ttl"),
    found(talk, "cache_miss"),
    found(talk, "cache_ttl", 61),
  ], [[], [], []]);

  const bodies = JSON.parse(
    JSON.stringify(talk.bodies).replaceAll(
      '"ephemeral"',
      '"ephemeral","ttl":"1h"',
    ),
  );
  const [shorter] = found({ bodies }, "cache_ttl", 4);
  assertAlmostEquals(shorter.cost_usd, sizes.at(-1) * (10 - 6.25) / 1e6, 1e-9);
  assertEquals([shorter.settings, found({ bodies }, "cache_ttl", 10)], [{
    promptCacheTtl: "5m",
  }, []]);
});

Deno.test("a run that never reads its cache is told what differs each turn", () => {
  const system = (
    at,
  ) => [text(`# Clock\nIt is ${at} past.\n# Rules\n${prose(9000)}`, CACHED)];
  const talk = conversation().chat(3).bodies.map((body, at) => ({
    ...body,
    system: system(at),
  }));
  const apart = [0, 1, 2].map((at) =>
    request({ system: system(at), messages: [user(text(`Question ${at}`))] })
  );
  for (const bodies of [talk, apart]) {
    assertMatch(
      found({ bodies }, "cache_miss")[0].advice,
      /never read.*system text changed \(Clock\)/,
    );
  }

  const turns = billed(
    conversation({ system: [text(prose(9000))] }).chat(3).bodies,
  );
  for (const { request, body, reply } of turns) {
    body.system = [
      text(`x-anthropic-billing-header: cch=${request};`),
      ...body.system,
    ];
    reply.usage = { cache_creation_input_tokens: countOf(body) };
  }
  assertEquals(readTurns(turns).finding[0].settings, {
    env: { CLAUDE_CODE_ATTRIBUTION_HEADER: "0" },
  });
});

Deno.test("what was offered for ten turns and never used is named, with settings that are sure or none", () => {
  const skills = [
    "prune",
    "graft",
    "kit:lint",
    "used:one",
    "used:other",
    "workflow-authoring",
  ].map((name) => `- ${name}: ${prose(300)}`);
  const lists = text(
    reminder(
      `The following skills are available for use with the Skill tool:\n\n${
        skills.join("\n")
      }`,
    ),
  );
  const tools = [
    "Edit",
    "Skill",
    "Workflow",
    "mcp__db__get",
    "mcp__claude_ai_Slack__post",
    "mcp__plugin_kit_srv__get",
  ].map((name) => tool(name));
  tools.push({ name: "Tiny" });
  const talk = (turns) =>
    conversation({ tools }, [lists, text("Go.")]).use(
      "Skill",
      { skill: "one" },
      "Launching skill: used:one",
    )
      .chat(
        turns - 2,
        text(
          "<command-message>graft</command-message>\n<command-name>/graft</command-name>",
        ),
      );
  const { finding, owner } = readTurns(billed(talk(10).bodies));
  const unused = finding.filter(({ kind }) => kind === "unused");
  assertEquals(
    Object.fromEntries(unused.map((line) => [line.owner, line.settings])),
    {
      "tool:Workflow": { permissions: { deny: ["Workflow"] } },
      "tool:Tiny": null,
      "mcp:db": { deniedMcpServers: [{ serverName: "db" }] },
      "mcp:claude_ai_Slack": null,
      "plugin:kit": null,
      "skill:prune": { skillOverrides: { prune: "user-invocable-only" } },
      "skill:used:other": null,
    },
  );
  assertEquals(
    unused.find((line) => line.owner === "plugin:kit").tokens_sent,
    named(owner, "skill:kit:lint").tokens_sent +
      named(owner, "mcp:plugin_kit_srv").tokens_sent,
  );
  assertEquals(found(talk(9), "unused"), []);
});

Deno.test("with no price, findings are ranked by weighted tokens", () => {
  const ranked = (model) => {
    const talk = conversation({
      model,
      tools: [tool("Bash"), tool("Idle", 3000)],
    }).chat(11).use("Bash", {}, prose(20_000));
    return readTurns(billed(talk.bodies)).finding.map((
      { kind, cost_usd },
    ) => [kind, cost_usd === null]);
  };
  assertEquals(ranked("claude-opus-5"), [["large_results", false], [
    "unused",
    false,
  ]]);
  assertEquals(ranked("claude-x"), [["large_results", true], ["unused", true]]);
});

Deno.test("a skill that is used by the name in its file is used, and is hidden by its folder's", () => {
  const lists = text(
    reminder(
      `The following skills are available for use with the Skill tool:\n\n- one-dir (one): ${
        prose(300)
      }\n- two-dir (two): Use: ${prose(300)}`,
    ),
  );
  const talk = conversation({}, [lists, text("Go.")]).send(
    assistant(call("1", "Skill", { skill: "one" })),
    user(
      result("1", "Launching skill: one"),
      text("Base directory for this skill: /s/one-dir\n\nSteps."),
    ),
  ).chat(9);
  const { finding, owner } = readTurns(billed(talk.bodies));
  assertEquals(finding.map((line) => line.settings), [{
    skillOverrides: { "two-dir": "user-invocable-only" },
  }]);
  assertEquals(
    owner.filter(({ name }) => name.startsWith("skill:")).map((
      { name, uses },
    ) => [name, uses]),
    [["skill:one-dir", 1], ["skill:two-dir", 0]],
  );

  const system = "x-anthropic-billing-header: cc_version=2.1.112.a;";
  assertEquals(
    found(
      { bodies: talk.bodies.map((body) => ({ ...body, system })) },
      "unused",
    )[0].settings,
    null,
  );
});

Deno.test("no agent is called unused if a subagent of unknown type ran", () => {
  const lists = text(
    reminder(
      `Available agent types for the Agent tool:\n- counter: ${
        prose(300)
      } (Tools: Read)`,
    ),
  );
  const { bodies } = conversation({}, [lists, text("Go.")]).chat(10);
  const forked = request({
    system: "x-anthropic-billing-header: cc_is_subagent=true;",
  });
  assertEquals(
    [bodies, [...bodies, forked]].map((bodies) =>
      found({ bodies }, "unused").length
    ),
    [1, 0],
  );
});

Deno.test("a change is not blamed for a miss that the pause would have caused anyway", () => {
  const bodies = conversation().chat(1).bodies.map((body, day) => ({
    ...body,
    system: `Day ${day}. ${prose(9000)}`,
  }));
  assertMatch(found({ bodies }, "cache_miss")[0].advice, /system text changed/);
  assertMatch(
    found({ bodies }, "cache_miss", 180)[0].advice,
    /expired, after a pause of 3 h/,
  );
});

Deno.test("a tool that says the same few words each time is no repeat", () => {
  const talk = conversation();
  for (let at = 0; at < 9; at++) talk.use("TodoWrite", { at }, prose(160));
  assertEquals(found(talk, "repeat"), []);
});

Deno.test("many dry runs together call nothing unused, as no model saw their tools", () => {
  const tools = [tool("mcp__tracker__search", 9000)];
  const { summary } = readTurns(billed(conversation({ tools }).bodies));
  const kindsIn = (dryRun) =>
    usageReportOf(
      Array.from(
        { length: 30 },
        (_, at) => ({ ...summary, id: `${at}`, dryRun }),
      ),
    ).findings.map(({ kind }) => kind);
  assertEquals([kindsIn(false)[0], kindsIn(true)], ["unused", []]);
});
