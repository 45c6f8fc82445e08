// --by, --csv, --last-limit and --session latest, through the command.
import {
  assert,
  assertAlmostEquals,
  assertEquals,
  assertMatch,
} from "@std/assert";
import { join } from "@std/path";
import { sum } from "../../lib/base/numbers.ts";
import { HOUR_MS, MINUTE_MS } from "../../lib/base/time.ts";
import { KEYS } from "../../lib/query/keys.ts";
import { CCUSAGE } from "../support/claude.js";
import { filesOf, plainSession, SONNET } from "../support/plain_lines.js";
import { cli, jsonLines, run, scratch } from "../support/process.js";
import { DAY, historyOf, SINCE, textOf } from "../support/transcripts.js";

const OPUS = "claude-opus-4-6";
const iso = (time) => new Date(time).toISOString();

/** Two projects, two branches, a skill, a subagent, and a session over midnight. */
function mixedHistory() {
  const a = plainSession("a", { gitBranch: "main" })
    .type("=Sort the crates.")
    .call("Read", { file_path: "/home/dev/shop/a.ts" }, { write: 10_000 })
    .call("Agent", { prompt: "Step 0.", subagent_type: "Explore" }, {
      read: 10_000,
      write: 150,
    })
    .reply({ read: 10_150, write: 150 })
    .set({ gitBranch: "tax" }).wait(24 * 60)
    .type("<command-name>/ship</command-name><command-args>now</command-args>")
    .type("Ship it well.", { isMeta: true })
    .reply({ write: 10_400, model: OPUS, attributionSkill: "ship" })
    .type("<task-notification>done</task-notification>")
    .reply({ read: 10_400, write: 50, model: OPUS })
    .type("=Sort the crates.").reply({ read: 10_450, write: 50, model: OPUS });
  const sub = plainSession("a", {
    start: DAY + 4000,
    isSidechain: true,
    gitBranch: "main",
  }).turns(2, { first: 5000 });
  const b = plainSession("b", {
    start: DAY + 7 * 24 * HOUR_MS,
    cwd: "/home/dev/barn",
    version: "2.1.201",
  })
    .type(`${"long ".repeat(30)}`).reply({ write: 3000 });
  return scratch({
    ...filesOf(a, b),
    "p/a/subagents/agent-1.jsonl": sub.text(),
  });
}

Deno.test("by every key, the rows add up to the run, and each turn is where it belongs", async () => {
  const dir = mixedHistory();
  const found = {};
  for (const keys of [...KEYS, "day,owner", "kind,model", "project,agent"]) {
    const {
      run,
      row,
      code,
      stderr: _,
      cache_miss: _m,
      finding: _f,
      ...others
    } = await historyOf(dir, "--by", keys);
    assertEquals([code, others], [0, {}], keys);
    assertAlmostEquals(
      sum(row.map((one) => one.cost_usd)),
      run.cost_usd,
      1e-7,
      keys,
    );
    const tokens = (line) =>
      line.tokens_sent ??
        sum(Object.values(line.usage)) + line.unreported_output_tokens;
    assertEquals(sum(row.map(tokens)), tokens(run), keys);
    found[keys] = row.map(({ by, turns }) =>
      [...Object.values(by), turns ?? []].flat().join(" ")
    );
    if (keys !== "prompt") continue;
    assertEquals([row[0].session, row[0].started], [
      "a",
      iso(DAY + 24 * HOUR_MS + 7000),
    ]);
  }
  const {
    day,
    week,
    month,
    model,
    project,
    branch,
    version,
    agent,
    skill,
    prompt,
  } = found;
  assertEquals({
    day,
    week,
    month,
    model,
    project,
    branch,
    version,
    agent,
    skill,
    prompt,
  }, {
    day: ["2026-12-01 5", "2026-12-02 3", "2026-12-08 1"],
    week: ["2026-11-30 8", "2026-12-07 1"],
    month: ["2026-12 9"],
    model: [`${SONNET} 6`, `${OPUS} 3`],
    project: ["/home/dev/shop 8", "/home/dev/barn 1"],
    branch: ["tax 3", "main 5", " 1"],
    version: ["2.1.200 8", "2.1.201 1"],
    agent: ["main 7", "Explore 2"],
    skill: [" 8", "ship 1"],
    prompt: [
      "/ship now 2",
      "=Sort the crates. 5",
      `${"long ".repeat(16)} 1`,
      "=Sort the crates. 1",
    ],
  });
  assert(
    ["file", "output", "unsized"].every((kind) => found.kind.includes(kind)),
  );
  assert(found["day,owner"].includes("2026-12-01 file:/home/dev/shop/a.ts"));
});

Deno.test("--csv has the same rows, and no cell that a spreadsheet would run", async () => {
  const dir = mixedHistory();
  const csv = async (...flags) =>
    (await cli(["history", dir, ...SINCE, "--csv", ...flags])).stdout.trimEnd()
      .split("\n");
  const [header, ...days] = await csv();
  assertEquals(
    [header, days.length, days[2]],
    [
      "day,turns,input_tokens,cache_creation_input_tokens,cache_read_input_tokens,output_tokens,unreported_output_tokens,cost_usd,known_cost_usd",
      3,
      "2026-12-08,1,0,3000,0,20,0,0.01155,0.01155",
    ],
  );
  assertEquals(
    (await csv("--by", "kind,day"))[0],
    "kind,day,tokens_sent,cost_usd,known_cost_usd",
  );
  assertMatch((await csv("--by", "prompt"))[2], /^'=Sort the crates\.,5,/);
});

Deno.test("a table of rows fits its width, and its rows are those of --json", async () => {
  const dir = mixedHistory();
  for (const keys of ["prompt", "owner,project", "day,model"]) {
    const { row } = await historyOf(dir, "--by", keys);
    for (const width of [60, 80]) {
      const { stdout } = await cli([
        "history",
        dir,
        ...SINCE,
        "--by",
        keys,
        "--columns",
        `${width}`,
      ]);
      const lines = stdout.split("\n");
      assertEquals(lines.filter((line) => line.length > width), []);
      assertEquals(
        lines.filter((line) => /^ *<?\$[\d.]+ +[\d.]+%/.test(line)).length,
        row.length,
      );
    }
  }
});

Deno.test("by day and model it agrees with ccusage, in New York and over a clock change", async () => {
  const start = Date.parse("2026-10-31T01:00:00Z");
  const session = plainSession("a", { start });
  for (let turn = 0; turn < 150; turn++) {
    session.type("Go on.").reply({
      write: 1000 + turn,
      read: 7 * turn,
      model: turn % 3 ? SONNET : OPUS,
    }).wait(29);
  }
  const HOME = scratch({ ".claude/projects/p/a.jsonl": session.text() });
  const env = { HOME, TZ: "America/New_York" };
  const ours = await cli([
    "history",
    "--since",
    "2026-10-01",
    "--by",
    "day,model",
    "--json",
  ], { env });
  const theirs = await run([
    ...CCUSAGE,
    "daily",
    "--breakdown",
    "--offline",
    "--json",
  ], { env });
  const rows = jsonLines(ours.stdout).slice(1).map((
    { by, usage },
  ) => [by.day, by.model, ...Object.values(usage)]);
  assertEquals(rows.length, 8);
  assertEquals(
    rows.sort(),
    JSON.parse(theirs.stdout).daily.flatMap((day) =>
      day.modelBreakdowns.map((one) => [
        day.date ?? day.period,
        one.modelName,
        one.inputTokens,
        one.cacheCreationTokens,
        one.cacheReadTokens,
        one.outputTokens,
      ])
    ).sort(),
  );
});

/** Work before the window, in it in two projects, three refusals, and work after it. */
function limitedHistory() {
  const resets = DAY + 8 * HOUR_MS;
  const a = plainSession("a").type("Before the window.").reply({
    write: 90_000,
  })
    .wait(4 * 60).type("In the window.").reply({ write: 10_000, model: OPUS })
    .type("Read much.").reply({ read: 100_000, write: 100 })
    .wait(60).refused(resets).refused(resets).refused(undefined)
    .wait(4 * 60).type("After it.").reply({ write: 50_000 });
  const b = plainSession("b", {
    start: DAY + 3.5 * HOUR_MS,
    cwd: "/home/dev/barn",
  })
    .type("Elsewhere.").reply({ write: 2000 }).wait(120).refused(resets);
  return { a, b, resets, hit: a.lines[6].timestamp };
}

Deno.test("a limit is one line however often it was hit, with the figures of its window", async () => {
  const { a, b, resets, hit } = limitedHistory();
  const dir = scratch(filesOf(a, b));
  for (
    const flags of [[], ["--since", iso(DAY + 5.25 * HOUR_MS)], [
      "--project",
      "/home/dev/barn",
    ]]
  ) {
    assertEquals((await historyOf(dir, ...flags)).limit, [{
      type: "limit",
      kind: "five_hour",
      from: iso(resets - 5 * HOUR_MS),
      hit,
      resets: iso(resets),
      turns: 3,
      usage: {
        input_tokens: 0,
        cache_creation_input_tokens: 12_100,
        cache_read_input_tokens: 100_000,
        output_tokens: 60,
      },
      unreported_output_tokens: 0,
      cost_usd: 0.101475,
      known_cost_usd: 0.101475,
      model: null,
      cache_read_cost_usd: 0.03,
    }], String(flags));
  }
  assertEquals((await historyOf(dir, "--since", iso(resets))).limit, undefined);
  assertMatch(
    (await cli(["history", dir, ...SINCE])).stdout,
    /You hit the five-hour limit[^]*--last-limit/,
  );
});

Deno.test("--last-limit makes that window the period, and counts only a model that it names", async () => {
  const { a, b } = limitedHistory();
  const prompts = async (dir) =>
    jsonLines(
      (await cli(["history", dir, "--last-limit", "--by", "prompt", "--json"]))
        .stdout,
    )
      .slice(1).map(({ by }) => by.prompt);
  const dir = scratch(filesOf(a, b));
  assertEquals(await prompts(dir), [
    "In the window.",
    "Read much.",
    "Elsewhere.",
  ]);
  const { stdout } = await cli([
    "history",
    dir,
    "--last-limit",
    "--by",
    "prompt",
  ]);
  assertMatch(
    stdout,
    /other\s+machines[^]*share +reads free[^]*30\.2% +0\.9% .*Read much/,
  );

  a.refused(DAY + 72 * HOUR_MS, "seven_day_opus");
  assertEquals(await prompts(scratch(filesOf(a, b))), ["In the window."]);
  const none = await cli(["history", mixedHistory(), "--last-limit"]);
  assertEquals([none.code, none.stdout], [1, ""]);
  assertMatch(none.stderr, /no transcript shows a usage limit/);
});

Deno.test("--session latest says where the conversation with the newest reply stands", async () => {
  const long = plainSession("long").type("Hi.").reply({
    write: 20_000,
    hour: true,
  })
    .wait(50).type("More. ".repeat(80_000)).reply({
      read: 20_000,
      write: 160_000,
      hour: true,
      output: 2000,
    });
  const short = plainSession("short", {
    start: DAY + MINUTE_MS,
    cwd: "/home/dev/barn",
  }).turns(1)
    .wait(600).type("No reply yet.");
  const dir = scratch(filesOf(long, short));
  const linesOf = async (...flags) =>
    jsonLines((await cli(["history", dir, "--json", ...flags])).stdout);
  assertEquals((await linesOf("--session", "latest"))[1], {
    type: "now",
    tokens: 182_000,
    next_turn_usd: 0.0546,
    cold_turn_usd: 1.092,
    cache_expires: iso(long.time + HOUR_MS),
    // $0.0546 + 4,200 at $15 + 31,000 at $0.30 + 41,000 at $6, over 141,000 at $0.30.
    compact_pays_after: 9,
  });
  const [, now, session] = await linesOf(
    "--session",
    "latest",
    "--project",
    "/home/dev/barn",
  );
  assertEquals(
    [session.id, now.compact_pays_after, now.cache_expires],
    ["short", null, iso(Date.parse(short.lines[1].timestamp) + 5 * MINUTE_MS)],
  );
  for (const flags of [["--session", "long", "--by", "day"], SINCE]) {
    assert((await linesOf(...flags)).every(({ type }) => type !== "now"));
  }

  Deno.writeTextFileSync(
    join(dir, "p/long.jsonl"),
    textOf([{ type: "system", subtype: "compact_boundary" }]),
    { append: true },
  );
  assertEquals(
    new Set(Object.values((await linesOf("--session", "long"))[1])),
    new Set(["now", null]),
  );
  assertMatch(
    (await cli(["history", dir, "--session", "long"])).stdout,
    /^This conversation was just compacted/,
  );
});

Deno.test("an empty period exits 1, and says what the transcripts cover", async () => {
  const { code, stdout, stderr } = await cli([
    "history",
    mixedHistory(),
    "--until",
    "2026-11-30",
  ], { env: { TZ: "UTC" } });
  assertEquals([code, stdout], [1, ""]);
  assertMatch(
    stderr,
    /since 2026-11-01 00:00 before 2026-12-01 00:00.*cover 2026-12-01 09:00 to 2026-12-08 09:00/,
  );
});

Deno.test("what was typed while Claude worked is a prompt, and a task's notice is not", async () => {
  const queued = (prompt, commandMode) => ({
    type: "attachment",
    attachment: { type: "queued_command", prompt, commandMode },
  });
  const session = plainSession("a").type("Small job.").reply({ write: 1000 })
    .write(queued("Now rewrite it all.", "prompt")).reply({ write: 2000 })
    .write(queued("Done.", "task-notification")).reply({ write: 3000 });
  const { row } = await historyOf(scratch(filesOf(session)), "--by", "prompt");
  assertEquals(row.map(({ by, turns }) => [by.prompt, turns]), [[
    "Now rewrite it all.",
    2,
  ], ["Small job.", 1]]);
});

Deno.test("--session leaves out what a fork copied from another folder, and stands where the session does now", async () => {
  const original = plainSession("a").turns(3);
  const fork = plainSession("b", { start: DAY + 5 * HOUR_MS }).turns(1, {
    first: 50_000,
  });
  const dir = scratch({
    ...filesOf(original),
    "other/b.jsonl": original.text() + fork.text(),
  });
  assertEquals((await historyOf(dir, "--session", "b")).run.requests, 1);
  const { session, now } = await historyOf(
    dir,
    "--session",
    "latest",
    "--until",
    iso(DAY + 5000),
  );
  assertEquals([session[0].id, session[0].turns, now[0].tokens], [
    "a",
    2,
    10_220,
  ]);
});

Deno.test("a limit in a period that has ended, or with no reply in its window, leads somewhere", async () => {
  const { a, b } = limitedHistory();
  a.wait(9 * 24 * 60).refused(a.time + HOUR_MS);
  const dir = scratch(filesOf(a, b));
  const { stdout } = await cli(["history", dir, "--until", "2026-12-03"]);
  const [, flags] = /`claudetto-capture history ([^`]+)`/.exec(stdout);
  assertEquals((await historyOf(dir, ...flags.split(/\s+/))).run.requests, 3);
  assertMatch(
    (await cli(["history", dir, "--last-limit"])).stderr,
    /five-hour limit was hit at .* used up elsewhere/,
  );
});
