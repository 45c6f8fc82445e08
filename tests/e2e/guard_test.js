// The guard, in the real Claude Code. Each turn of a loop costs exactly $1.
import { assert, assertEquals, assertMatch, assertNotMatch } from "@std/assert";
import { delay } from "@std/async/delay";
import { join } from "@std/path";
import * as rules from "../../lib/plugin/hooks/guard_rules.ts";
import { CLAUDE, SNAPSHOT_CLAUDE } from "../support/claude.js";
import { EVENT_STREAM, eventsOf, fakeApi, sse } from "../support/fake_api.js";
import { installPlugin, newUser, pathWith } from "../support/plugin.js";
import {
  cli,
  jsonLines,
  occurrences,
  ROOT,
  run,
  scratch,
  until,
} from "../support/process.js";
import { call, text } from "../support/requests.js";
import { terminal } from "../support/session.js";

const ONE_DOLLAR = { input_tokens: 0, output_tokens: 50_000 };
const GUARD_WORDS =
  /has cost|largest cause|Go on|guard (asks|stopped)|cache has expired|it was not sent|claudetto-capture|\$\d+\.\d\d/;
const [STOP, GO_ON, GO_ON_UNASKED] = ["1", "2", "3"];

/**
 * A fake that obeys the last order in a conversation, such as `loop-a`, and
 * ends with `done-a`. `turns` counts the requests for each order.
 */
function obedientApi() {
  const turns = {};
  const delegate = (name, count, run_in_background, order = "loop") =>
    Array.from({ length: count }, (_, at) => ["Agent", {
      description: "count the ladders",
      prompt: `${order}-${name}${at}`,
      subagent_type: "general-purpose",
      run_in_background,
    }]);
  const firstCalls = {
    one: (name) => delegate(name, 1, false),
    three: (name) => delegate(name, 3, false),
    background: (name) => delegate(name, 2, true),
    later: (name) => delegate(name, 1, true, "slow"),
    workflow: (name) => [["Workflow", {
      script: `export const meta = { name: "w", description: "w", phases: [] };
        for (const n of [0, 1]) await agent("loop-${name}" + n);`,
    }]],
  };
  const gate = Promise.withResolvers();

  async function onMessage({ body: { tools, messages, model } }) {
    const said = messages.filter(({ role }) => role === "user")
      .flatMap(({ content }) => content).map((block) => block.text ?? block);
    const [order, kind, name] =
      said.map((words) => /^ *([a-z]+)-(\w+) *$/m.exec(words)).findLast(
        Boolean,
      ) ?? [];
    // Claude Code also asks for titles, and for labels of background agents.
    if (!order || !tools?.length || /Write the label/.test(said.at(-1))) return;
    const turn = turns[name] = (turns[name] ?? 0) + 1;
    if (kind === "say") return;
    if (kind === "slow") await gate.promise;
    const loops = kind === "loop" || kind === "slow";
    const calls = loops && turn <= 5
      ? [["Read", { file_path: "notes.txt" }]]
      : turn === 1 && firstCalls[kind]?.(name) || [];
    const events = eventsOf({
      id: `msg_${name}_${turn}`,
      type: "message",
      role: "assistant",
      model,
      content: calls.length
        ? calls.map((one, at) => call(`toolu_${name}_${turn}_${at}`, ...one))
        : [text(`done-${name}`)],
      stop_reason: calls.length ? "tool_use" : "end_turn",
      usage: loops ? ONE_DOLLAR : {
        input_tokens: 0,
        output_tokens: 1,
        cache_creation_input_tokens: kind === "large" ? 150_000 : 1_000,
      },
    });
    return new Response(sse(...events), { headers: EVENT_STREAM });
  }

  const fake = fakeApi({
    onMessage,
    say: ({ messages }) => [
      text(`done-${JSON.stringify(messages).match(/(?<=say-)\w+/g)?.at(-1)}`),
    ],
  });
  return Object.assign(fake, { turns, openGate: gate.resolve });
}

/** A user whose command notes its arguments in `log`, and then runs `script`. */
function userWith(fake, script) {
  const place = newUser(fake);
  const log = join(scratch({ log: "" }), "log");
  place.env.PATH = pathWith(`#!/bin/sh\necho "$@" >> '${log}'\n${script}\n`);
  // Without this, every subagent runs in the background.
  place.env.CLAUDE_CODE_FORK_SUBAGENT = "0";
  return { ...place, commandsRun: () => Deno.readTextFileSync(log) };
}

async function guardedUser(fake, script) {
  const place = userWith(fake, script);
  await installPlugin(place);
  await run([CLAUDE, "-p", "/tokens guard 2.50"], place);
  return place;
}

async function open(place, client = [CLAUDE], ...args) {
  const flags = ["--permission-mode", "default", "--allowedTools", "Workflow"];
  const claude = await terminal([...client, ...flags, ...args], place);
  await claude.sees(/^─{100}$/m);
  return Object.assign(claude, {
    press: (key) => claude.tmux("send-keys", key),
    /** Waits for a question, and sees that it takes keys. */
    async isAsked(pattern) {
      await claude.sees(new RegExp(`${pattern.source}[^]*❯ 1\\.`));
      await claude.press("Down");
      await claude.sees(/❯ 2\./);
      // Claude Code ignores a choice in a question's first moments, and shows no sign of that.
      await delay(300);
    },
    /** Waits for these words, and for the turn to be over. */
    shows: (words) =>
      claude.sees(new RegExp(`${words}(?![^]*esc to (interrupt|cancel))`)),
    async finishes(order) {
      await claude.enter(order);
      await claude.shows(order.replace(/\w+/, "done"));
    },
    async stops(order, key = STOP) {
      await claude.press(key);
      await claude.shows(`${order}[^]*guard stopped`);
    },
  });
}

function assertNothingLeaked(fake) {
  for (const { body } of fake.messages) {
    assertEquals(
      GUARD_WORDS.exec(JSON.stringify(body.messages))?.[0],
      undefined,
    );
  }
  assertEquals(fake.refused, []);
}

Deno.test("the guard holds a looping prompt", async (test) => {
  using fake = obedientApi();
  const row = JSON.stringify({ type: "row", by: { owner: "result:Read" } });
  const place = await guardedUser(fake, `echo '${row}'`);
  const id = crypto.randomUUID();
  await using claude = await open(place, [CLAUDE], "--session-id", id);

  await test.step("a bad amount leaves the setting of an earlier session", async () => {
    await claude.enter("/tokens guard five");
    await claude.sees(/takes dollars[^]*Nothing was changed/);
    await claude.enter("/tokens guard");
    await claude.sees(/has cost another \$2\.50/);
  });

  await test.step("Stop ends it, and the next prompt works", async () => {
    await claude.enter("loop-a");
    await claude.isAsked(/\$3\.00 in 3 turns.*the results of Read/);
    assertMatch(
      place.commandsRun(),
      new RegExp(`^history --json --session ${id} --since \\S+Z --by owner\n$`),
    );
    await claude.stops("loop-a");
    await claude.finishes("say-b");
    assertEquals(fake.turns, { a: 3, b: 1 });
  });

  await test.step("Go on asks again at twice the limit, and Esc stops", async () => {
    await claude.enter("loop-c");
    await claude.isAsked(/\$3\.00 in 3 turns/);
    await claude.press(GO_ON);
    await claude.isAsked(/\$5\.00 in 5 turns/);
    await claude.stops("loop-c", "Escape");
    assertEquals(fake.turns.c, 5);
  });

  await test.step("a shell command after a Stop gets its reply", async () => {
    await claude.press("!");
    await claude.enter("true");
    await claude.shows("done-c");
  });

  await test.step("the third choice does not ask again", async () => {
    await claude.enter("loop-d");
    await claude.isAsked(/\$3\.00 in 3 turns/);
    await claude.press(GO_ON_UNASKED);
    await claude.shows("done-d");
    assertEquals(fake.turns.d, 6);
  });

  await test.step("/clear and a resume start the count afresh", async () => {
    for (
      const [command, screen, name] of [
        ["/clear", /^(?![^]*done-d)/, "e"],
        [`/resume ${id}`, /done-d/, "f"],
      ]
    ) {
      await claude.enter(command);
      await claude.sees(screen);
      await claude.enter(`loop-${name}`);
      await claude.isAsked(/\$3\.00 in 3 turns/);
      await claude.stops(`loop-${name}`);
      assertEquals(fake.turns[name], 3);
    }
  });

  assertNothingLeaked(fake);
});

Deno.test("the guard stops subagents, also when our command fails", async (test) => {
  using fake = obedientApi();
  await using claude = await open(await guardedUser(fake, "exit 1"));
  const agentTurnsOf = (name) =>
    Object.entries(fake.turns).filter(([key]) => key.match(`^${name}\\d`))
      .reduce((sum, [, turns]) => sum + turns, 0);

  /** Sends a prompt, and gives all that Claude has been told since `order`. */
  async function toldAfter(order, name) {
    await claude.finishes(`say-${name}`);
    const { body } = fake.messages.findLast(({ body }) => body.tools?.length);
    return JSON.stringify(body.messages).split(order)[1];
  }

  for (
    const [kind, name, agents, report] of [
      ["one", "a", 1, "interrupted by user"],
      ["three", "b", 3, "interrupted by user"],
      ["background", "c", 2, "stopped by the user"],
    ]
  ) {
    await test.step(`${kind}: one question, and Claude is told`, async () => {
      const order = `${kind}-${name}`;
      await claude.enter(order);
      await claude.isAsked(/\$\d\.\d\d in \d turns\. Stop it\?/);
      await claude.stops(order);
      await claude.sees(
        new RegExp(`${order}([^]*(Interrupted|by the user)){${agents}}`),
      );
      const told = await toldAfter(order, `after${name}`);
      assertEquals(occurrences(told, report), agents, told);
      assertNotMatch(told, /<status>completed|by Claude|hand-back|re-run/);
      // Each of the other agents may have had one request under way at $3.
      const loopTurns = agentTurnsOf(name);
      assert(loopTurns >= 3 && loopTurns < 3 + agents, `${loopTurns} turns`);
    });
  }

  await test.step("a workflow starts no further agent", async () => {
    await claude.enter("workflow-d");
    await claude.isAsked(/\$3\.\d\d in \d turns/);
    await claude.stops("workflow-d");
    await claude.sees(/workflow-d[^]*Stopped/);
    assertNotMatch(await toldAfter("workflow-d", "e"), /<status>completed/);
    assertEquals([fake.turns.d0, fake.turns.d1], [3, undefined]);
  });

  await test.step("an agent counts for the prompt that started it", async () => {
    await claude.enter("later-f");
    await until(() => fake.turns.f0);
    await claude.sees(/done-f/);
    await claude.enter("say-g");
    await claude.sees(/done-g/);
    fake.openGate();
    // Two turns of the main conversation, and three of the agent.
    await claude.isAsked(/in 5 turns/);
    await claude.stops("say-g");
    await claude.sees(/say-g[^]*stopped by the user/);
    assertEquals(fake.turns.f0, 3);
  });

  assertNothingLeaked(fake);
});

Deno.test("the guard holds a cold prompt, also without our command", async (test) => {
  using fake = obedientApi();
  const place = await guardedUser(fake, "");
  place.env.PATH = Deno.env.get("PATH");

  /** Makes a session whose last reply was a day ago. */
  async function oldSession(order) {
    const id = crypto.randomUUID();
    await run([CLAUDE, "-p", order, "--session-id", id], place);
    const [folder] = Deno.readDirSync(place.projects);
    const path = join(place.projects, folder.name, `${id}.jsonl`);
    const aged = Deno.readTextFileSync(path).replace(
      /(?<="timestamp":")[^"]+/g,
      (time) => new Date(Date.parse(time) - 86_400_000).toJSON(),
    );
    Deno.writeTextFileSync(path, aged);
    return id;
  }
  const [large, small, other] = await Promise.all(
    ["large-a", "small-b", "large-c"].map(oldSession),
  );
  await using claude = await open(place, [CLAUDE], "--resume", large);
  const question = /expired.*150,000 tokens.*\$0\.75\.[^]*\/clear/;

  await test.step("it is not sent, and its draft comes back", async () => {
    await claude.enter("large-d");
    for (const [times, key] of [[1, "1"], [2, "Escape"]]) {
      await claude.isAsked(question);
      await claude.press(key);
      await claude.sees(
        new RegExp(`(not sent[^]*){${times}}─\n❯\\slarge-d\\s*\n─`),
      );
      assertEquals(fake.turns.d, undefined);
      await claude.press("Enter");
    }
  });

  await test.step("it is sent when the user says so, and is then warm", async () => {
    await claude.isAsked(question);
    await claude.press("2");
    await claude.shows("done-d");
    await claude.finishes("say-e");
  });

  await test.step("a small one and a command are not held", async () => {
    await claude.enter(`/resume ${small}`);
    await claude.sees(/done-b/);
    await claude.finishes("say-f");
    await claude.enter(`/resume ${other}`);
    await claude.sees(/done-c/);
    await claude.enter("/ship");
    await until(() => fake.turns.c === 2);
  });

  assertNothingLeaked(fake);
});

Deno.test("off, under -p and on an old client, the guard changes nothing", async () => {
  using fake = obedientApi();
  const place = userWith(fake, "");

  /** Lets a loop run to its end, and gives its requests. */
  async function requestsOf(start) {
    delete fake.turns.a;
    const before = fake.messages.length;
    await start();
    assertEquals(fake.turns.a, 6);
    return fake.messages.slice(before).map(({ body }) => body)
      .filter(({ tools }) => tools?.length)
      .map(({ metadata: _, ...body }) => body);
  }
  const inTerminal = (client) =>
    requestsOf(async () => {
      await using claude = await open(place, client);
      await claude.finishes("loop-a");
    });
  const printing = () => requestsOf(() => run([CLAUDE, "-p", "loop-a"], place));

  const without = {
    current: await inTerminal([CLAUDE]),
    printing: await printing(),
    old: await inTerminal(SNAPSHOT_CLAUDE),
  };
  await installPlugin(place);
  await run([CLAUDE, "-p", "/tokens guard 1"], place);
  assertEquals(await printing(), without.printing);
  assertEquals(await inTerminal(SNAPSHOT_CLAUDE), without.old);
  const { stdout } = await run([CLAUDE, "-p", "/tokens guard off"], place);
  assertMatch(stdout, /The guard is off/);
  assertEquals(await inTerminal([CLAUDE]), without.current);
  assertEquals(place.commandsRun(), "");
});

Deno.test("the guard's questions read what the real history command prints", async () => {
  async function history(...flags) {
    const { stdout } = await cli([
      ...["history", join(ROOT, "docs/example-history"), "--json"],
      ...["--session", "7c1e52a0", ...flags],
    ]);
    return jsonLines(stdout);
  }
  const rows = await history("--since", new Date(0).toJSON(), "--by", "owner");
  assertMatch(rules.costQuestion(rules.newPrompt(0), rows), /results of Bash/);
  const resumed = { context: { tokens: 150_000 } };
  assertMatch(
    rules.coldQuestion(resumed, undefined, await history(), Infinity),
    /for about \$0\.[1-9]\d/,
  );
});
