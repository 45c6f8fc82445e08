// Forms that public reports and files showed, each with its right value, however the file is saved.
import {
  assert,
  assertAlmostEquals,
  assertEquals,
  assertMatch,
  assertRejects,
} from "@std/assert";
import { DAY_MS, HOUR_MS } from "../../lib/base/time.ts";
import { filesOf, plainSession } from "../support/plain_lines.js";
import { cli, scratch } from "../support/process.js";
import { writePage } from "../support/page.js";
import { prose } from "../support/requests.js";
import { DAY, SINCE, transcript } from "../support/transcripts.js";
import { viewsOf } from "../support/views.js";
import { savedAs, WAYS_TO_SAVE } from "../support/ways_to_save.js";

/** Returns the JSON lines and the warnings, having checked that they are the same for each way to save. */
async function read(files, { by = [], ...question } = {}) {
  const results = [];
  for (const way of Object.keys(WAYS_TO_SAVE)) {
    const { json, warnings } = await viewsOf(
      scratch(savedAs(way, files)),
      question,
    );
    results.push({ ...await json(...by), warnings });
    assertEquals(results.at(-1), results[0], way);
  }
  return results[0];
}

const LAST_LIMIT = { lastLimit: true };
const RESETS = DAY + 4 * HOUR_MS;

/** One turn of plain input, which costs `tokens` at the model's input price. */
function spend(session, model, tokens, usage) {
  session.type("Go on.").reply({ model });
  session.lines.at(-1).message.usage = {
    input_tokens: tokens,
    output_tokens: 0,
    ...usage,
  };
  return session;
}

function refuse(session, words, ...limit) {
  session.refused(...limit).lines.at(-1).message.content = [{
    type: "text",
    text: words,
  }];
  return session;
}

function ownedBy(session, accountUuid) {
  session.lines.push({ type: "session-owner", accountUuid });
  return session;
}

Deno.test("a limit counts only the model that its refusal names", async () => {
  for (
    const [words, model, cost] of [
      ["You've hit your Fable limit", "fable", 1],
      ["Opus 5 weekly limit reached", "opus", 0.5],
      ["You've hit your weekly limit · /model to switch to Opus", null, 1.5],
    ]
  ) {
    const session = spend(
      spend(plainSession("a"), "claude-fable-5", 1e5),
      "claude-opus-5",
      1e5,
    );
    refuse(session, words, RESETS, "seven_day_overage_included");
    const { run, limit: [limit] } = await read(filesOf(session), LAST_LIMIT);
    assertEquals([limit.model, limit.cost_usd, run.cost_usd], [
      model,
      cost,
      cost,
    ]);
  }
});

Deno.test("a limit counts only the account that hit it, and sessions that name none", async () => {
  const opus = (id, tokens) => spend(plainSession(id), "claude-opus-5", tokens);
  const files = filesOf(
    ownedBy(opus("mine", 1e5).wait(60).refused(RESETS), "first"),
    ownedBy(opus("theirs", 4e5), "second"),
    opus("unknown", 2e4),
    // Its user logged in to the first account half way.
    spend(
      ownedBy(ownedBy(opus("both", 8e4), "second"), "first"),
      "claude-opus-5",
      2e3,
    ),
  );
  const { run, limit: [limit] } = await read(files, LAST_LIMIT);
  assertEquals([run.cost_usd, limit.cost_usd], [0.61, 0.61]);
  const whole = await read(files);
  assertEquals([whole.run.cost_usd, whole.limit[0].cost_usd], [3.01, 0.61]);
});

Deno.test("two accounts' limits that reset together are two limits, and no output names an account", async () => {
  const files = filesOf(
    ...[1e5, 2e5].map((tokens, at) =>
      ownedBy(
        spend(plainSession(`s${at}`), "claude-opus-5", tokens).wait(at).refused(
          RESETS,
        ),
        `hush-account-${at}`,
      )
    ),
  );
  const { limit } = await read(files);
  assertEquals(limit.map(({ cost_usd }) => cost_usd), [0.5, 1]);
  const args = ["history", scratch(files), ...SINCE, "--json"];
  const { path, stdout, stderr } = await writePage(args);
  assert(!(stdout + stderr + Deno.readTextFileSync(path)).includes("hush-"));
});

Deno.test("a later refusal with no window is told, with its time and words", async () => {
  const words = "You've hit your spend limit · see claude.ai/usage";
  const session = () => plainSession("a").turns(2).refused(RESETS).wait(3000);
  const files = filesOf(refuse(session(), words));
  const { limit, warnings: [warning] } = await read(files, LAST_LIMIT);
  assertEquals(limit[0].turns, 2);
  assertMatch(warning, /later refusal at 2026-12-0\d \d\d:\d\d/);
  assert(warning.endsWith(`"${words}"`), warning);
  assertEquals(
    (await read(files, { ...LAST_LIMIT, noText: true })).warnings,
    [warning.replace(`: "${words}"`, "")],
  );

  const earlier = refuse(plainSession("a").turns(1), words).refused(RESETS);
  assertEquals((await read(filesOf(earlier), LAST_LIMIT)).warnings, []);
  const alone = scratch(filesOf(refuse(plainSession("a").turns(1), words)));
  await assertRejects(() => viewsOf(alone, LAST_LIMIT), Error, words);
});

Deno.test("a declined attempt is billed at its own model's price, if it gave output", async () => {
  const attempt = (type, model, output_tokens) => ({
    type,
    model,
    input_tokens: 1e5,
    output_tokens,
  });
  for (const [output, extra] of [[2000, 1.1], [0, 0]]) {
    const iterations = [
      attempt("message", "claude-fable-5", output),
      attempt("fallback_message", "claude-opus-5", 0),
    ];
    const session = spend(plainSession("a"), "claude-opus-5", 1e5, {
      iterations,
    });
    const { run } = await read(filesOf(session));
    assertEquals([run.cost_usd, run.extra_cost_usd], [0.5 + extra, extra]);

    // The model that took over refuses too, and that part is free.
    session.lines.at(-1).message.stop_reason = "refusal";
    assertEquals((await read(filesOf(session))).run.cost_usd, extra);
  }
});

Deno.test("a refusal before any output is free, except in a billed category", async () => {
  for (const [category, cost] of [["cyber", 0], [null, 0], ["bio", 0.5]]) {
    const session = spend(plainSession("a"), "claude-opus-5", 1e5);
    Object.assign(session.lines.at(-1).message, {
      stop_reason: "refusal",
      stop_details: { category },
    });
    assertEquals((await read(filesOf(session))).run.cost_usd, cost);
  }
});

Deno.test("fast mode costs six times on Opus 4.6 and 4.7, and twice on later models", async () => {
  const costs = { "4-6": 3, "4-7": 3, "4-8": 1, "5": 1 };
  for (const [version, cost] of Object.entries(costs)) {
    const session = spend(plainSession("a"), `claude-opus-${version}`, 1e5, {
      speed: "fast",
    });
    assertEquals((await read(filesOf(session))).run.cost_usd, cost, version);
  }
});

Deno.test("a Bedrock region is taken from the recorded request", async () => {
  const costIn = async (region) => {
    const session = transcript({
      model: `${region}.anthropic.claude-sonnet-4-6`,
    })
      .open().answer("Done.", { model: "claude-sonnet-4-6" });
    return (await read({ "p/s1.jsonl": session.text() })).run.cost_usd;
  };
  assertAlmostEquals(await costIn("eu"), 1.1 * await costIn("global"));
});

Deno.test("parallel agents behind a relay keep their own replies", async () => {
  const relayed = { id: "msg_relay", requestId: undefined };
  const files = filesOf(plainSession("a").turns(1, relayed));
  for (const number of [1, 2, 3]) {
    // The first two are answered in the same millisecond, and the last two with the same words.
    const start = DAY + (number === 3 ? 9000 : 5000);
    const content = [{ type: "text", text: number === 1 ? "Full." : "Empty." }];
    files[`p/a/subagents/agent-x${number}.jsonl`] = plainSession("a", {
      start,
      isSidechain: true,
    })
      .turns(1, { ...relayed, first: 6000, content }).text();
  }
  assertEquals((await read(files)).run.requests, 4);
});

Deno.test("sessions are not one because their files have one name, but copies of a session are", async () => {
  const [shop, farm] = [
    plainSession("shop").turns(2),
    plainSession("farm", { start: DAY + 1 }).turns(7),
  ];
  const { session } = await read({
    "a/transcript.jsonl": shop.text(),
    "b/transcript.jsonl": farm.text(),
    "b/transcript/subagents/agent-x1.jsonl": plainSession("farm", {
      isSidechain: true,
    }).turns(1, { first: 500 }).text(),
    "backup/transcript.jsonl": shop.text(),
  });
  assertEquals(session.map(({ id, turns }) => [id, turns]), [["shop", 2], [
    "farm",
    8,
  ]]);
});

Deno.test("Windows paths that differ in the drive letter's case or in their slashes are one", async () => {
  const files = filesOf(
    ...["C:\\work\\shop", "c:\\work\\shop", "c:/work/shop"].map((cwd, at) =>
      plainSession(`s${at}`, { cwd }).type("Read it.")
        .call("Read", { file_path: `${cwd}/cart.ts` }, { write: 10_000 })
        .reply({ read: 10_000, write: 150 })
    ),
  );
  const { session, owner } = await read(files, { project: "c:/work/shop" });
  assertEquals(
    session.map(({ repository }) => repository),
    Array(3).fill("C:\\work\\shop"),
  );
  assertEquals(
    owner.filter(({ name }) => name.startsWith("file:")).map((
      { name, uses },
    ) => [name, uses]),
    [["file:C:\\work\\shop\\cart.ts", 3]],
  );
});

Deno.test("a teammate's message is not something that the user typed", async () => {
  const files = filesOf(
    plainSession("a").type("Make a team.").reply({ write: 10_000 })
      .type(
        `<teammate-message teammate_id="ann">${prose(4000)}</teammate-message>`,
      )
      .reply({ read: 10_000, write: 1500 }),
  );
  const { row } = await read(files, { by: ["prompt"] });
  assertEquals(row.map(({ by, turns }) => [by.prompt, turns]), [[
    "Make a team.",
    2,
  ]]);
  const { owner } = await read(files);
  assert(owner.find(({ name }) => name === "user").tokens_sent < 50);
});

Deno.test("a total says that it is too low where the usage is far below the text", async () => {
  for (const [tokens, warnings] of [[100, 1], [0, 1], [9000, 0]]) {
    const session = plainSession("a").type(prose(20_000));
    for (let turn = 0; turn < 3; turn++) {
      spend(session, "claude-opus-5", tokens);
    }
    const found = (await read(filesOf(session))).warnings;
    assertEquals(
      found.filter((text) => /too low.*far below/.test(text)).length,
      warnings,
    );
  }
});

Deno.test("a total says that it is too low where a subagent's transcript is missing", async () => {
  const main = plainSession("a").type("Count them.")
    .call("Agent", { prompt: "Step 0." }, { write: 10_000 }, {
      toolUseResult: { agentId: "x1" },
    })
    .reply({ read: 10_000, write: 200 });
  const { warnings } = await read(filesOf(main));
  assertMatch(
    warnings.join(),
    /too low: .* 1 subagent is missing, in session a$/,
  );

  // A fork copies the call, and the subagent stays with the original.
  const fork = main.text() +
    plainSession("b", { start: main.time }).turns(1).text();
  const whole = await read({
    ...filesOf(main),
    "p/b.jsonl": fork,
    "p/a/subagents/agent-x1.jsonl": plainSession("a", { isSidechain: true })
      .turns(1, { first: 500 }).text(),
  });
  assertEquals(whole.warnings, []);
});

Deno.test("an old session that was resumed does not show that the earlier period is covered", async () => {
  const at = (id, days) =>
    plainSession(id, { start: DAY - days * DAY_MS }).turns(1);
  const question = { compare: true, since: DAY - 7 * DAY_MS, until: DAY };
  const resumed = at("old", 40).wait(38 * 24 * 60).turns(1, { first: 20_000 });
  const { warnings } = await read(filesOf(resumed, at("new", 3)), question);
  assertMatch(
    warnings.join(),
    /only from 2026-11-2\d .* do not cover the earlier period/,
  );
  assertEquals(
    (await read(filesOf(resumed, at("kept", 20)), question)).warnings,
    [],
  );
});

Deno.test("--compare names the models whose share moved most", async () => {
  const week = (id, start, opus) => {
    const session = plainSession(id, { start });
    for (let turn = 0; turn < 4; turn++) {
      spend(
        session,
        turn < opus ? "claude-opus-5" : "claude-sonnet-5",
        1e4 + turn,
      );
    }
    return session;
  };
  const dir = scratch(
    filesOf(week("a", DAY - DAY_MS, 1), week("b", DAY + DAY_MS, 3)),
  );
  const { stdout } = await cli([
    "history",
    dir,
    "--compare",
    "--since",
    "2026-12-01",
    "--until",
    "2026-12-07",
  ]);
  assertMatch(
    stdout.replace(/\s+/g, " "),
    /claude-opus-5 went from 25\.0% to 75\.0%, and claude-sonnet-5 went from 75\.0% to 25\.0%/,
  );
});
