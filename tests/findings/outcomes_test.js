// Whether a change paid: `saved_usd` beside the true difference, from billing the same work both ways.
import {
  assert,
  assertAlmostEquals,
  assertEquals,
  assertMatch,
  assertNotMatch,
} from "@std/assert";
import { thingsToDo, withoutAction } from "../../lib/query/things_to_do.ts";
import { usageReportOf } from "../../lib/query/usage_report.ts";
import { usageTable } from "../../lib/terminal/usage_table.ts";
import { billed, conversation } from "../support/ledger.js";
import { promptCache } from "../support/prompt_cache.js";
import {
  CACHED,
  memoryFile,
  prose,
  reminder,
  text,
  tool,
} from "../support/requests.js";
import {
  asAgent,
  costOf,
  forAnHour,
  found,
  long,
  session,
} from "./sessions.js";

const screenOf = (...sessions) =>
  usageTable(usageReportOf(sessions)).replace(/\s+/g, " ");
const assertNear = (actual, expected) =>
  assertAlmostEquals(actual, expected, 0.1 * Math.abs(expected));

/** The turns of sessions that start `minutes` apart, and share one cache. */
function sharingCache(talks, minutes) {
  const cache = promptCache();
  return talks.map((bodies, at) =>
    billed(bodies).map((turn) => {
      const started = turn.reply.started + at * minutes * 60_000;
      const usage = { ...cache(turn.body, started), output_tokens: 20 };
      return { ...turn, reply: { ...turn.reply, started, usage } };
    })
  );
}

/** Gives the finding after `later` follows `first`, and what `later` truly saved beside `unchanged`. */
function followUp(kind, first, later, unchanged) {
  const sessions = [
    session(first),
    ...later.map((turns, at) => session(turns, { day: 1, id: `later${at}` })),
  ];
  const total = (some) => some.reduce((sum, turns) => sum + costOf(turns), 0);
  const finding = found(kind, ...sessions).find(({ since }) => since);
  assertEquals([finding.action, finding.since], [
    null,
    "2026-12-02T09:00:00.000Z",
  ]);
  assertNear(finding.saved_usd, total(unchanged) - total(later));
  return { finding, screen: screenOf(...sessions) };
}

const system = [text(prose(20_000), CACHED)];
const withMemory = (chars, words = "Go.") =>
  conversation({ system }, [
    ...chars ? [text(reminder(memoryFile("/CLAUDE.md", prose(chars))))] : [],
    text(words),
  ]);
const threeSessions = (talkOf, minutes = 2) =>
  sharingCache(["A", "B", "C"].map((words) => talkOf(words)), minutes);

Deno.test("a cut saves what later sessions would have paid for it, whether they began warm or cold", () => {
  const talk = (idle, words = "Go.") =>
    conversation({ system, tools: [tool("Bash"), ...idle] }, [text(words)])
      .chat(10).bodies;
  const idle = [tool("mcp__db__get", 9000)];
  for (const minutes of [2, 30]) {
    const { screen } = followUp(
      "unused",
      billed(talk(idle)),
      threeSessions((words) => talk([], words), minutes),
      threeSessions((words) => talk(idle, words), minutes),
    );
    assertMatch(
      screen,
      /Turning off the MCP server db has saved about \$0\.\d+ since 2026-12-02/,
    );
  }
});

Deno.test("a cut counts subagents' turns only as far as they carried it before", () => {
  const talk = (...idle) =>
    conversation({ system, tools: [tool("Bash"), ...idle] });
  const idle = tool("Idle", 9000);
  for (const forAgent of [[idle], []]) {
    const work = (main, agent) =>
      [
        ...billed(talk(...main).chat(10).bodies),
        ...asAgent(
          "helper",
          billed(long({ tools: [tool("Read"), ...agent] }).chat(10).bodies),
        ),
      ].map((turn, at) => ({ ...turn, request: at + 1 }));
    const whole = work([idle], forAgent);
    followUp("unused", whole, [work([], [])], [whole]);
  }
});

Deno.test("a memory file that lost a quarter, or is gone, has stopped and saves the difference", () => {
  const work = (chars) =>
    threeSessions((words) => withMemory(chars, words).chat(5).bodies);
  const first = billed(withMemory(20_000).chat(5).bodies);
  for (const chars of [14_000, 1000, 0]) {
    followUp("fixed_text", first, work(chars), work(20_000));
  }
  const [trimmed] = found(
    "fixed_text",
    session(first),
    session(work(16_000)[0], { day: 1 }),
  );
  assertEquals([trimmed.since, trimmed.saved_usd], [null, null]);
  assertMatch(trimmed.action, /^Shorten/);
});

Deno.test("a file that grew back, or a hook whose output only varies, has not stopped", () => {
  const sinceOf = (talkOf, sizes) =>
    found(
      "fixed_text",
      ...sizes.map((size, day) =>
        session(billed(talkOf(size).bodies), { day })
      ),
    )[0].since?.slice(0, 10);
  const withHook = (chars) =>
    conversation({}, [
      text(reminder(`SessionStart hook success: ${prose(chars)}`)),
      text("Go."),
    ]);
  assertEquals([
    sinceOf(withMemory, [20_000, 10_000, 18_000]),
    sinceOf(withMemory, [5000, 20_000, 10_000, 11_000]),
    sinceOf(withHook, [9000, 20_000, 10_000]),
    sinceOf(withHook, [9000, 20_000, 6000]),
  ], [undefined, "2026-12-03", undefined, "2026-12-03"]);
});

Deno.test("an hour's cache is a gain where pauses go on, and a loss where they end", () => {
  const { bodies } = long().chat(9);
  const [gain, loss] = [10, 1].map((minutes) =>
    followUp(
      "cache_ttl",
      billed(bodies, 10),
      [billed(forAnHour(bodies), minutes)],
      [billed(bodies, minutes)],
    )
  );
  assert(gain.finding.saved_usd > 0 && loss.finding.saved_usd < 0);
  assertMatch(gain.screen, /for an hour has saved about \$0\.\d+ since/);
  assertMatch(loss.screen, /for an hour has been a loss of about \$0\.\d+/);
  assertNotMatch(loss.screen + loss.finding.advice, /saves|saved/i);
});

Deno.test("a lifetime's saving allows for what one session leaves in the cache for the next", () => {
  const talk = (words) => withMemory(0, words).chat(2).bodies;
  for (const minutes of [2, 30]) {
    followUp(
      "cache_ttl",
      billed(long().chat(9).bodies, 10),
      threeSessions((words) => forAnHour(talk(words)), minutes),
      threeSessions(talk, minutes),
    );
  }
});

Deno.test("a change that lost more than it would have gained is shown as a loss, and advised back", () => {
  const { bodies } = long().chat(29);
  const sessions = [
    session(billed(forAnHour(bodies))),
    session(billed(bodies, 10), { day: 1 }),
  ];
  const [back, made] = found("cache_ttl", ...sessions);
  assertEquals(back.settings, { promptCacheTtl: "1h" });
  assertAlmostEquals(made.saved_usd, -back.cost_usd, 1e-8);
});

Deno.test("a cut that only some projects show keeps its action, and the screen says what it saved there", () => {
  const offering = (idle, heading) =>
    session(
      billed(conversation({ tools: [tool("Bash"), ...idle] }).chat(10).bodies),
      heading,
    );
  const idle = [tool("Idle", 9000)];
  const sessions = [
    offering(idle, { repository: "/other" }),
    offering(idle, { day: 1 }),
    offering([], { day: 2 }),
  ];
  const [{ action, since, saved_usd }] = found("unused", ...sessions);
  assertEquals([Boolean(action), since, saved_usd], [true, null, null]);
  assertMatch(screenOf(...sessions), /has saved about \S+ in some projects/);
});

Deno.test("a ceiling ranks at a quarter of its figure", () => {
  const firstStep = (memoryChars) => {
    const memory = text(reminder(memoryFile("/CLAUDE.md", prose(memoryChars))));
    const talk = conversation({ tools: [tool("Idle", 3000)] }, [
      memory,
      text("Go."),
    ]);
    return thingsToDo(usageReportOf([session(billed(talk.chat(10).bodies))]))[0]
      .kind;
  };
  assertEquals([firstStep(9000), firstStep(15_000)], ["unused", "fixed_text"]);
});

Deno.test("each finding with no action is in one group, whose figure is that of its rows", () => {
  const report = usageReportOf([
    session(billed(withMemory(20_000).chat(9).bodies, 10)),
    session(
      billed(withMemory(1000).use("Grep", {}, prose(20_000)).bodies),
      { day: 1 },
    ),
  ]);
  const groups = withoutAction(report);
  assertEquals(
    groups.map((
      { reason, findings },
    ) => [reason.split(",")[0], findings.map(({ kind }) => kind)]),
    [
      ["has stopped", ["fixed_text"]],
      ["is covered by another step", ["cache_miss"]],
      ["is not in your hands", ["large_results"]],
    ],
  );
  for (const { amount, findings: [only] } of groups) {
    assertEquals(amount.cost, only.amount.cost);
  }
});
