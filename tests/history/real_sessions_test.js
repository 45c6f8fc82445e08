// The forms that real transcripts take, each with its right value.
import { assertAlmostEquals, assertEquals, assertMatch } from "@std/assert";
import { join } from "@std/path";
import { ownerName } from "../../lib/base/owner.ts";
import { readHistory } from "../../lib/history/history_source.ts";
import { usageOf } from "../../lib/query/turn_tokens.ts";
import { filesOf, plainSession } from "../support/plain_lines.js";
import { scratch } from "../support/process.js";
import { DAY, historyOf, textOf } from "../support/transcripts.js";
import { savedAs, WAYS_TO_SAVE } from "../support/ways_to_save.js";

/** Checks requests, sessions and tokens (written, read, output), however the files are saved. */
async function assertReads(files, expected, options) {
  let report;
  for (const way of Object.keys(WAYS_TO_SAVE)) {
    report = await readHistory({
      dir: scratch(savedAs(way, files)),
      ...options,
    });
    const { turns, summaries, warnings } = report;
    const usage = usageOf(turns);
    assertEquals(
      [
        turns.length,
        summaries.length,
        usage.cache_creation_input_tokens,
        usage.cache_read_input_tokens,
        usage.output_tokens,
        ...warnings,
      ],
      expected,
      way,
    );
  }
  return report;
}

const early = (line) =>
  line.type !== "assistant" ? line : {
    ...line,
    message: {
      ...line.message,
      stop_reason: null,
      usage: { ...line.message.usage, output_tokens: 1 },
    },
  };

Deno.test("replies that a relay gave one id each count, and a reply's lines count once", async () => {
  const relayed = { id: "msg_relay", requestId: undefined };
  const [a, b] = ["a", "b"].map((id) => plainSession(id).turns(3, relayed));
  a.reply({ ...relayed, read: 10_100, write: 100, output: 30 });
  await assertReads(filesOf(a, b), [6, 2, 20_400, 40_200, 130]);
});

Deno.test("a side question's copy of a reply counts once, with its final usage", async () => {
  const main = plainSession("a").turns(2);
  const aside = plainSession("a", { start: main.time, isSidechain: true });
  aside.write({
    ...early(main.lines.at(-1)),
    uuid: "other",
    requestId: "req_other",
  })
    .type("Why?").reply({ read: 10_100, write: 50 });
  await assertReads(
    {
      ...filesOf(main),
      "p/a/subagents/agent-aside_question-1.jsonl": aside.text(),
    },
    [3, 1, 10_150, 20_100, 60],
  );
});

Deno.test("Cowork's audit log is no session, and adds only what no transcript has", async () => {
  const main = plainSession("a").turns(3);
  const audit = textOf(
    main.lines.map(early).map(({ type, message, timestamp }, at) => ({
      type,
      message,
      uuid: `audit-${at}`,
      session_id: "a",
      _audit_timestamp: timestamp,
    })),
  );
  const folder = "local_1/.claude/projects/p";
  const whole = await assertReads(
    { "local_1/audit.jsonl": audit, [`${folder}/a.jsonl`]: main.text() },
    [3, 1, 10_200, 20_100, 60],
  );
  assertEquals(whole.summaries[0].id, "a");
  await assertReads(
    {
      "local_1/audit.jsonl": audit,
      [`${folder}/a.jsonl`]: textOf(main.lines.slice(0, 4)),
    },
    [3, 1, 10_200, 20_100, 41],
  );
});

Deno.test("a subagent's replies in progress lines count as its own, and once beside its file", async () => {
  const sub = plainSession("a", { start: DAY + 5000, isSidechain: true }).turns(
    2,
    { first: 6000 },
  );
  const input = {
    prompt: "Step 0.",
    description: "count crates",
    subagent_type: "Explore",
  };
  const main = plainSession("a").type("Count them.")
    .call("Task", input, { write: 10_000 }).reply({ read: 10_000, write: 200 });
  const parentToolUseID = main.lines[1].message.content[0].id;
  main.lines.splice(
    2,
    0,
    ...sub.lines.map((message) => ({
      type: "progress",
      parentToolUseID,
      data: { type: "agent_progress", agentId: "x1", message },
    })),
  );
  for (const more of [{}, { "p/a/subagents/agent-x1.jsonl": sub.text() }]) {
    const { summaries: [{ turns, conversations }] } = await assertReads(
      { ...filesOf(main), ...more },
      [4, 1, 16_300, 16_000, 80],
    );
    assertEquals(
      conversations.map(({ kind, title }) => [kind, title]),
      [["main", "Count them."], ["subagent", "count crates"]],
    );
    assertEquals(
      turns.map(({ labels }) => `${labels.agent} ${labels.prompt.text}`).sort(),
      ["Explore", "Explore", "main", "main"].map((agent) =>
        `${agent} Count them.`
      ),
    );
  }
});

Deno.test("a web search costs a cent, which leaves what the client's total has beyond the replies", async () => {
  const session = (toolUseResult) =>
    plainSession("a").type("Look it up.")
      .call("WebSearch", { query: "pears" }, { write: 10_000 }, {
        toolUseResult,
      })
      .reply({ read: 10_000, write: 200 })
      .write({ type: "cost-state", startTime: 1, totalCostUSD: 0.1 });
  const expected = [2, 1, 10_200, 10_000, 40];
  const none = await assertReads(filesOf(session()), expected);
  const listed = {
    query: "pears",
    results: [{ tool_use_id: "a" }, "text", { tool_use_id: "b" }],
  };
  for (const result of [{ searchCount: 2 }, listed]) {
    const two = await assertReads(filesOf(session(result)), expected);
    assertAlmostEquals(
      two.total.rows.find(({ kind }) => kind === "extras").cost,
      0.02,
    );
    assertAlmostEquals(two.total.cost, none.total.cost + 0.02);
    assertAlmostEquals(
      two.beyondReplies,
      none.beyondReplies - 0.02,
    );
  }
});

Deno.test("a regional Bedrock id costs a tenth more than a global one", async () => {
  const [global, regional] = await Promise.all(
    ["global", "eu"].map((region) =>
      assertReads(
        filesOf(
          plainSession("a").turns(2, {
            model: `${region}.anthropic.claude-sonnet-4-6`,
          }),
        ),
        [2, 1, 10_100, 10_000, 40],
      )
    ),
  );
  assertAlmostEquals(regional.total.cost, 1.1 * global.total.cost);
});

const reading = (id, cwd, slash = "/") =>
  plainSession(id, { cwd }).type("Read it.")
    .call("Read", { file_path: `${cwd}${slash}cart.ts` }, { write: 10_000 })
    .reply({ read: 10_000, write: 150 });

Deno.test("worktrees are one repository with one owner for a file, and other folders stay apart", async () => {
  const far = reading("far", "/tmp/far");
  far.lines.unshift({
    type: "worktree-state",
    worktreeSession: { originalCwd: "/dev/shop", worktreePath: "/tmp/far" },
  });
  const files = filesOf(
    far,
    ...[
      "",
      "/.claude/worktrees/tax",
      "/.worktrees/1",
      "-worktrees/cart",
      "-admin",
      "/api",
    ]
      .map((end, at) => reading(`s${at}`, `/dev/shop${end}`)),
  );
  const { summaries, owners } = await assertReads(files, [
    14,
    7,
    71_050,
    70_000,
    280,
  ]);
  const folders = ["/dev/shop", "/dev/shop-admin", "/dev/shop/api"];
  assertEquals(
    [...new Set(summaries.map((one) => one.repository))].sort(),
    folders,
  );
  assertEquals(
    owners.filter(({ owner }) => owner.kind === "file").map((
      { owner, uses },
    ) => [ownerName(owner), uses]).sort(),
    folders.map((folder, at) => [`file:${folder}/cart.ts`, at ? 1 : 5]).sort(),
  );
  await assertReads(files, [12, 6, 60_900, 60_000, 240], {
    project: "/dev/shop",
  });
  await assertReads(files, [2, 1, 10_150, 10_000, 40], {
    project: "/dev/shop/.worktrees/1",
  });
});

Deno.test("--project takes a Windows path in either case", async () => {
  const dir = scratch(
    filesOf(
      reading("a", "c:\\dev\\shop", "\\"),
      reading("b", "C:\\dev\\shop2", "\\"),
    ),
  );
  const { session } = await historyOf(dir, "--project", "C:\\dev\\shop");
  assertEquals(session.map(({ id }) => id), ["a"]);
});

Deno.test("several folders count what they share once", async () => {
  const [a, b] = [plainSession("a").turns(2), plainSession("b").turns(1)];
  const backup = scratch(filesOf(a, b));
  const current = scratch(filesOf(a.turns(1, { first: 10_500 })));
  for (
    const dirs of [[backup, current], [
      current,
      backup,
      join(backup, "p"),
      join(current, "p/a.jsonl"),
    ]]
  ) {
    const { session, stderr } = await historyOf(...dirs);
    assertEquals([session.map(({ id, turns }) => [id, turns]).sort(), stderr], [
      [["a", 3], ["b", 1]],
      "",
    ]);
  }
  const { code, stderr } = await historyOf(current, join(backup, "misspelt"));
  assertEquals(code, 1);
  assertMatch(stderr, /misspelt, which does not exist/);
});

Deno.test("a folder or file that cannot be read is named, but not under --no-text", async () => {
  const dir = scratch(filesOf(plainSession("a").turns(2)));
  // A link to itself cannot be read, by root either.
  for (
    const [target, name] of [["loop", "loop"], ["b.jsonl", "p/b.jsonl"], [
      "/no/drive",
      "gone",
    ]]
  ) {
    Deno.symlinkSync(target, join(dir, name));
  }
  const { code, run, stderr } = await historyOf(dir);
  assertEquals([code, run.requests], [0, 2]);
  assertEquals(
    [...stderr.matchAll(/cannot read (\S+), which is left out/g)].map((
      [, path],
    ) => path),
    ["gone", "loop", "p/b.jsonl"].map((name) => join(dir, name)),
  );
  assertMatch(
    (await historyOf(dir, "--no-text")).stderr,
    /^warning: a file or folder could not be read[^/]*$/,
  );
});

Deno.test("a file that is named is read whatever its extension, and a damaged .meta.json is said", async () => {
  const main = plainSession("a").turns(2);
  const dir = scratch({
    ...filesOf(main),
    "a.bak": main.text(),
    "p/a/subagents/agent-1.jsonl": plainSession("a").turns(1, { first: 500 })
      .text(),
    "p/a/subagents/agent-1.meta.json": "{",
  });
  assertEquals(
    (await readHistory({ dir: join(dir, "a.bak") })).turns.length,
    2,
  );
  assertMatch(
    (await readHistory({ dir })).warnings.join(),
    /^1 line in 1 session could not be used/,
  );
});

Deno.test("a long break is advised against only for what /clear would not write again", async () => {
  const session = plainSession("a").type("Hi.").reply({ write: 30_000 })
    .type("Sort the pears. ".repeat(2500)).reply({
      read: 30_000,
      write: 10_000,
    })
    .wait(90).type("Go on.").reply({ write: 40_030 });
  const { findings } = await readHistory({ dir: scratch(filesOf(session)) });
  const { amount, action } = findings.find(({ kind }) => kind === "cache_miss");
  assertMatch(action, /\/clear/);
  assertAlmostEquals(amount.tokens, 10_000, 20);
});
