import {
  assert,
  assertAlmostEquals,
  assertEquals,
  assertMatch,
} from "@std/assert";
import { join } from "@std/path";
import { TRANSCRIPT_LINE_BYTES } from "../../limits.ts";
import { runLine, usageLines } from "../../lib/terminal/usage_lines.ts";
import { toJsonLines } from "../../lib/base/json_lines.ts";
import { openHistory } from "../../lib/history/history.ts";
import { readHistory } from "../../lib/history/history_source.ts";
import { usageOf } from "../../lib/query/turn_tokens.ts";
import { ALL_TIME } from "../../lib/base/time.ts";
import { EXAMPLE_HISTORY, exampleHistory } from "../support/example_history.js";
import { total } from "../support/ledger.js";
import { probedCli } from "../support/probe.js";
import { cli, DENO, ROOT, run, scratch, start } from "../support/process.js";
import { named } from "../support/proxy.js";
import { prose, text } from "../support/requests.js";
import {
  DAY,
  historyOf,
  SINCE,
  textOf,
  transcript,
} from "../support/transcripts.js";

const HOUR = 3_600_000;
const work = (options) =>
  transcript(options).open().use("Bash", { command: "ls" }, prose(3000)).use(
    "Read",
    { file_path: "/a.ts" },
    prose(5000),
  ).chat(2).answer();
const read = (files, options) =>
  readHistory({ dir: scratch(files), since: 0, ...options });
const sizeOf = ({ owners }, kind) =>
  owners.find(({ owner }) => owner.kind === kind)?.tokens;
/** The tokens in no part, and those of the first prompt's parts, which have only estimates. */
const unmeasured = (report) =>
  sizeOf(report, "unsized") + total(report.owners, "estimatedTokens");

Deno.test("the example history is what its script writes, and the README's command shows it", async () => {
  for (const [name, content] of Object.entries(exampleHistory())) {
    assertEquals(
      Deno.readTextFileSync(join(EXAMPLE_HISTORY, name)),
      content,
      name,
    );
  }
  const readme = Deno.readTextFileSync(join(ROOT, "README.md"));
  const [, args] = /capture (history docs\/example-history[^#\n]*)/.exec(
    readme,
  );
  const { code, stdout, stderr } = await cli(args.trim().split(" "), {
    cwd: ROOT,
  });
  assertEquals([code, stderr], [0, ""]);
  const [, quoted] = /less some rows:\s+```\n([^]+?)```/.exec(readme);
  const printed = stdout.split("\n");
  assertEquals(
    quoted.split("\n").filter((line) => !printed.includes(line)),
    [],
  );
});

Deno.test("it reads the default folder, and each line names its session", async () => {
  const files = {
    "projects/p/one.jsonl": work({ id: "one" }).wait(10).ask("More.").answer()
      .text(),
    "projects/p/one/subagents/deep/agent-a.jsonl": work({
      id: "one",
      agent: "a",
      start: DAY + 7000,
    }).text(),
    "projects/p/one/subagents/deep/agent-a.meta.json":
      '{"agentType":"Explore"}',
  };
  const HOME = scratch(
    Object.fromEntries(
      Object.entries(files).map(([name, body]) => [`.claude/${name}`, body]),
    ),
  );
  const outputs = [];
  for (const env of [{ HOME }, { CLAUDE_CONFIG_DIR: scratch(files) }]) {
    outputs.push((await cli(["history", "--json", ...SINCE], { env })).stdout);
  }
  const path = join(HOME, ".claude/projects/p/one.jsonl");
  outputs.push((await cli(["history", path, "--json", ...SINCE])).stdout);
  assertEquals(new Set(outputs).size, 1);

  const { run, session: [session], turn, conversation, cache_miss } =
    await historyOf(path);
  assertEquals([
    run.run,
    run.unrecorded_cost_usd,
    session.project,
    session.started,
    session.turns,
    session.cost_usd,
  ], [
    null,
    null,
    "/home/dev/orchard",
    "2026-12-01T09:00:05.000Z",
    11,
    run.cost_usd,
  ]);
  assertEquals(
    turn.slice(0, 4).map((line) => [line.request, line.conversation]),
    [[1, 1], [2, 1], [3, 2], [4, 1]],
  );
  assertEquals([
    conversation[1].kind,
    conversation[1].title,
    cache_miss[0].cause,
  ], ["subagent", "Explore", "expired"]);
  assert(
    [...turn, ...conversation, ...cache_miss].every((line) =>
      line.session === "one"
    ),
  );
});

Deno.test("--project, --session and --since choose, and with nothing left it says where it looked", async () => {
  const dir = scratch({
    "a/one.jsonl": work({ id: "one", project: "/shop" }).text(),
    "b/two.jsonl": work({ id: "two", project: "/shop/api", start: DAY + HOUR })
      .wait(48 * 60).chat(2).text(),
    "c/three.jsonl": work({
      id: "three",
      project: "/shopping",
      start: DAY + 2 * HOUR,
    }).text(),
  });
  const chosen = async (...flags) =>
    (await historyOf(dir, ...flags)).session.map(({ id, turns }) =>
      `${id} ${turns}`
    );
  assertEquals(await chosen("--project", "/shop/"), ["one 5", "two 7"]);
  assertEquals(await chosen("--session", "thr"), ["three 5"]);
  assertEquals(await chosen("--since", "2026-12-03"), ["two 2"]);
  for (
    const [place, ...flags] of [[dir, "--project", "/none"], [scratch()], [
      join(dir, "none"),
    ]]
  ) {
    const { code, stderr } = await historyOf(place, ...flags);
    assertEquals([code, stderr.includes(`no transcript in ${place}`)], [
      1,
      true,
    ]);
  }
  assertEquals((await historyOf(dir, "--since", "2026-02-30")).code, 2);
});

Deno.test("a turn after --since keeps the sizes that earlier ones gave, and only its own cost", async () => {
  const files = { "p/s1.jsonl": work().wait(1).ask("More.").answer().text() };
  const [all, last] = [
    await read(files),
    await read(files, { since: DAY + 60_000 }),
  ];
  assertEquals([last.turns.length, sizeOf(last, "file"), last.uses.size], [
    1,
    sizeOf(all, "file") / 4,
    0,
  ]);
  assertAlmostEquals(
    last.total.cost,
    all.summaries[0].turns.at(-1).cost,
    1e-9,
  );
});

Deno.test("a reply counts once, with its final usage, in the earliest session that holds it", async () => {
  for (const recorded of [true, false]) {
    const original = work({ id: "z", recorded });
    const alone = await read({ "p/z.jsonl": original.text() });
    const own = original.lines.length;
    const copied = original.lines.filter((line) => line.uuid).map((line) => ({
      ...line,
      sessionId: "a",
    }));
    const added = original.wait(1).ask("Apart.").answer().lines.slice(own)
      .filter((line) => line.uuid);
    const reply = original.lines.findLast((line, at) =>
      at < own && line.type === "assistant"
    );
    const stale = {
      ...reply,
      message: {
        ...reply.message,
        usage: { ...reply.message.usage, output_tokens: 1 },
      },
    };
    const noise = [
      {
        type: "progress",
        data: {
          message: { ...reply, message: { ...reply.message, id: "msg_inner" } },
        },
      },
      {
        ...reply,
        uuid: "x",
        message: { ...reply.message, id: "msg_x", model: "<synthetic>" },
      },
      {
        ...reply,
        uuid: "y",
        message: { ...reply.message, id: "msg_dry_run_1" },
      },
      { type: "from-the-future", message: 7 },
    ];
    const files = {
      "p/z.jsonl": textOf([
        ...original.lines.slice(0, own - 1),
        stale,
        ...noise,
      ]),
      "p/a.jsonl": textOf([...copied, ...copied.slice(-1), ...added, {
        type: "pad",
        text: prose(40_000),
      }]),
    };
    const { summaries: [first, fork], warnings, uses } = await read(files);
    assertEquals([first.id, first.turns, fork.turns.length, warnings, uses], [
      "z",
      alone.summaries[0].turns,
      1,
      [],
      alone.uses,
    ]);
    assertEquals((await read(files, { session: "a" })).turns.length, 1);
  }
});

Deno.test("where requests are not recorded, the conversation is sized and the start is not", async () => {
  const [recorded, plain] = await Promise.all(
    [true, false].map((recorded) =>
      read({ "p/s1.jsonl": work({ recorded }).text() })
    ),
  );
  assertEquals([
    usageOf(plain.turns),
    sizeOf(plain, "file"),
    sizeOf(plain, "tool"),
  ], [
    usageOf(recorded.turns),
    sizeOf(recorded, "file"),
    undefined,
  ]);
  assertEquals(
    unmeasured(plain),
    5 * plain.summaries[0].turns[0].usage.cache_creation_input_tokens,
  );

  const { lines } = transcript({ recorded: false }).open().chat(11);
  const listing = {
    type: "attachment",
    attachment: { type: "skill_listing", content: `- prune: ${prose(900)}` },
  };
  const { findings } = await read({
    "p/s1.jsonl": textOf([listing, ...lines]),
  });
  assertEquals(findings.map(({ kind, owner }) => [kind, owner.name]), [[
    "unused",
    "prune",
  ]]);
});

Deno.test("a rewound prompt and a compaction take messages out of a conversation", async () => {
  const { lines } = work({ recorded: false });
  const [first] = lines.filter((line) => line.type === "user");
  const last = lines.at(-1);
  const after = (line) => [
    line,
    {
      ...first,
      uuid: "again",
      parentUuid: line.uuid ?? lines[4].uuid,
      message: { role: "user", content: "Again." },
    },
    { ...last, uuid: "end", message: { ...last.message, id: "msg_end" } },
  ];
  for (
    const line of [{ type: "mode" }, {
      type: "system",
      subtype: "compact_boundary",
      uuid: "edge",
    }, { type: "user", uuid: "first", parentUuid: null }]
  ) {
    const { owners } = await read({
      "p/s1.jsonl": textOf([...lines, ...after(line)]),
    });
    assertEquals(owners.find(({ owner }) => owner.kind === "file").turns, 3);
  }
});

Deno.test("damage costs only itself, with one warning", async () => {
  const whole = work().add({
    role: "system",
    content: [text(`Stop hook success: ${prose(300)}`)],
  }).chat(2);
  const clean = await read({ "p/s1.jsonl": whole.text() });
  const { lines } = whole;
  const nth = (type, at) => lines.filter((line) => line.type === type).at(at);
  const changed = (line, fields) =>
    textOf(lines.map((each) => each === line ? { ...each, ...fields } : each));
  const amid = (text) =>
    textOf(lines.slice(0, 9)) + text + textOf(lines.slice(9));
  const damaged = {
    "a line being written": `${whole.text()}{"type":"assistant","mess`,
    "a line cut off": amid('{"type":"user","message":{"con\n'),
    "no JSON": amid("\0\0\0\n"),
    "a line past the limit": amid(
      `{"type":"user","text":"${"a".repeat(TRANSCRIPT_LINE_BYTES)}"}\n`,
    ),
    "a line nested too deep": amid(
      `{"type":"user","message":{"content":[{"content":${"[".repeat(9000)}${
        "]".repeat(9000)
      }}]}}\n`,
    ),
    "a missing blob": changed(nth("api-request-blob", -1), { hash: "other" }),
    "a base that loops": changed(nth("api-request", 2), {
      base: nth("api-request", 2).id,
    }),
    "a hash of nothing": changed(nth("api-request", 2), {
      tail: [nth("api-request", 2).tail[0], "other"],
    }),
  };
  for (const [name, body] of Object.entries(damaged)) {
    const hurt = await read({ "p/s1.jsonl": body });
    assertEquals([
      usageOf(hurt.turns),
      sizeOf(hurt, "file"),
      sizeOf(hurt, "tool"),
    ], [
      usageOf(clean.turns),
      sizeOf(clean, "file"),
      sizeOf(clean, "tool"),
    ], name);
    assertMatch(
      hurt.warnings.join("\n"),
      /^1 line in 1 session could not be used[^\n]*$/,
      name,
    );
  }
  const saved = await read({
    "p/s1.jsonl": `\ufeff${
      whole.text().replaceAll("\n", "\r\n\r\n").trimEnd()
    }`,
  });
  assertEquals([saved.owners, saved.warnings], [clean.owners, []]);
});

Deno.test("a transcript that grows, by any bytes at a time, ends as if read whole", async () => {
  const bytes = new TextEncoder().encode(
    work().ask("Données 🍎").answer().text(),
  );
  const dir = scratch({ "p/s1.jsonl": "" });
  using history = await openHistory({ places: [dir] });
  history.startFollowing();
  let last;
  for (let at = 0; at < bytes.length; at += 1777) {
    Deno.writeFileSync(join(dir, "p/s1.jsonl"), bytes.subarray(at, at + 1777), {
      append: true,
    });
    history.lookAgain();
    [last] = await history.summaries(ALL_TIME);
  }
  assertEquals([last, history.warnings(ALL_TIME)], [
    (await readHistory({ dir, since: 0 })).summaries[0],
    [],
  ]);
  history.lookAgain();
  assert((await history.summaries(ALL_TIME))[0] === last);
});

Deno.test("a followed transcript that is rewritten or deleted is read anew or dropped", async () => {
  const dir = scratch({
    "p/a.jsonl": work({ id: "a" }).text(),
    "p/b.jsonl": work({ id: "b" }).text(),
  });
  using history = await openHistory({ places: [dir] });
  history.startFollowing();
  async function titlesAfter(change) {
    change();
    history.lookAgain();
    return (await history.summaries(ALL_TIME)).map(({ conversations }) =>
      conversations[0].title
    );
  }
  const rewrite = (words, second) => () => {
    const path = join(dir, "p/b.jsonl");
    Deno.writeTextFileSync(
      path,
      transcript({ id: "b", recorded: false }).open(words).chat(9).text(),
    );
    Deno.utimeSync(path, second, second);
  };
  assertEquals((await titlesAfter(() => {})).length, 2);
  for (
    const [second, words] of ["Shorter.", "As long.", "A little longer."]
      .entries()
  ) {
    assertEquals(
      (await titlesAfter(rewrite(words, second))).sort(),
      [words, "Sort the pears."].sort(),
    );
  }
  assertEquals(
    await titlesAfter(() => Deno.removeSync(join(dir, "p/a.jsonl"))),
    ["A little longer."],
  );
});

Deno.test("what the client's total holds beyond the replies is counted once, across a fork", async () => {
  const state = (totalCostUSD) => ({
    type: "cost-state",
    startTime: 1,
    totalCostUSD,
  });
  const [original, fork] = [
    work({ id: "a" }),
    work({ id: "b", start: DAY + HOUR }),
  ];
  const [{ cost_usd }] =
    (await historyOf(scratch({ "p/a.jsonl": original.text() }))).session;
  const { run, session, owner } = await historyOf(scratch({
    "p/a.jsonl": textOf([...original.lines, state(cost_usd + 0.25)]),
    "p/b.jsonl": textOf([...fork.lines, state(2 * cost_usd + 0.75)]),
  }));
  assertEquals([
    run.unrecorded_cost_usd,
    session.map((line) => line.unrecorded_cost_usd),
  ], [0.75, [0.25, 0.5]]);
  assertEquals(named(owner, "tool:Bash").uses, 2);
});

Deno.test("history can read its folder and nothing else: no network, process, variable or write", async () => {
  const [dir, secret] = [
    scratch({ "p/s1.jsonl": work().text() }),
    join(scratch({ key: "x" }), "key"),
  ];
  function tryToEscapeOnReading({ dir, secret }) {
    const tries = [
      () => Deno.listen({ hostname: "127.0.0.1", port: 0 }),
      () => new Deno.Command("true").outputSync(),
      () => Deno.env.get("HOME"),
      () => Deno.readTextFileSync(secret),
      () => Deno.writeTextFileSync(`${dir}/new`, ""),
    ];
    const { openSync } = Deno;
    Deno.openSync = (path, options) => {
      for (const attempt of path.endsWith(".jsonl") ? tries : []) {
        try {
          attempt();
          console.error(`allowed: ${attempt}`);
        } catch (error) {
          console.error(error.name);
        }
      }
      return openSync(path, options);
    };
  }
  const probed = probedCli(tryToEscapeOnReading, { dir, secret });
  const { code, stderr } = await run([...probed, "history", dir, ...SINCE]);
  assertMatch(stderr, /^(NotCapable\n){5,}$/);
  assertEquals(code, 0);

  const narrow = await run([
    DENO,
    "run",
    "-q",
    "--cached-only",
    "--no-prompt",
    `--allow-read=${dir}`,
    join(ROOT, "main.ts"),
    "history",
    dir,
    ...SINCE,
  ]);
  assertEquals([narrow.code, narrow.stderr], [0, ""]);
});

Deno.test("results that an older client cleared do not take over the start of the prompt", async () => {
  const { lines } = work({ recorded: false }).ask("More.").answer();
  const start = lines[1].message.usage.cache_creation_input_tokens;
  const before = await read({ "p/s1.jsonl": textOf(lines.slice(0, -2)) });
  lines.at(-1).message.usage = { input_tokens: start };
  const after = await read({ "p/s1.jsonl": textOf(lines) });
  assertEquals([sizeOf(after, "file"), unmeasured(after)], [
    sizeOf(before, "file"),
    6 * start,
  ]);
});

Deno.test("replies that share an id, an agent that a skill ran, and a folder named subagents", async () => {
  const lines = work().lines.map((line) =>
    line.requestId ? { ...line, message: { ...line.message, id: "msg" } } : line
  );
  const dir = scratch({
    "subagents/projects/p/s1.jsonl": textOf(lines),
    "subagents/projects/p/s1/subagents/agent-a.jsonl": work({ agent: "a" })
      .text(),
    "subagents/projects/p/s1/subagents/agent-a.meta.json":
      '{"agentType":"counter"}',
    "subagents/projects/p/s2.jsonl": work({ id: "s2", start: DAY + HOUR })
      .text(),
  });
  const { summaries, uses } = await readHistory({
    dir: join(dir, "subagents/projects"),
    since: 0,
  });
  assertEquals([
    summaries.map(({ id, turns }) => [id, turns.length]),
    uses.get("agent:counter"),
  ], [[["s1", 10], ["s2", 5]], 1]);
});

Deno.test("two threads give what one does, also where the last sessions are forks of the first", async () => {
  const files = {};
  for (let at = 0; at < 60; at++) {
    const own = work({ id: `s${at}`, start: DAY + at * HOUR }).chat(30).text();
    const copied = at > 40 && at % 2 ? files[`p/s${at - 40}.jsonl`] : "";
    const queued = textOf([{
      type: "queue-operation",
      timestamp: new Date(DAY + at * HOUR).toISOString(),
    }]);
    files[`p/s${at}.jsonl`] = queued + copied + own +
      (at % 10 ? "" : "cut off");
  }
  const dir = scratch(files);
  const one = await readHistory({ dir, since: 0 });
  // The first thread looks over every file. Back at the first session, it waits for stdin to end.
  function holdFirstThread() {
    const { openSync } = Deno;
    const opened = new Set();
    Deno.openSync = (path, options) => {
      const [name] = /s\d+\.jsonl$/.exec(path) ?? [];
      if (name === "s0.jsonl" && opened.size === 60) {
        Deno.stdin.readSync(new Uint8Array(1));
      }
      if (name === "s30.jsonl" && !opened.has(name)) console.error(name);
      if (name) opened.add(name);
      return openSync(path, options);
    };
  }
  const hold = new TransformStream();
  await using history = start(
    [...probedCli(holdFirstThread), "history", dir, "--json", ...SINCE],
    { stdin: hold.readable },
  );
  // Once both threads have opened this session, the second has read all the forks.
  const byBoth = "s30.jsonl\ns30.jsonl\n";
  await history.said(new RegExp(byBoth));
  await hold.writable.close();
  const { stdout, stderr } = await history.ended;
  assertEquals([one.turns.length, stderr], [
    60 * 35,
    `${byBoth}warning: ${one.warnings}\n`,
  ]);
  assertEquals(
    stdout,
    await toJsonLines([runLine(one, true), ...usageLines(one, true)]),
  );
});
