// Follows each advised setting with the real client: the same scripted work, before and after.
import {
  assert,
  assertAlmostEquals,
  assertEquals,
  assertMatch,
} from "@std/assert";
import { join } from "@std/path";
import { CLAUDE, mcpConfig } from "../support/claude.js";
import { fakeApi } from "../support/fake_api.js";
import { cli, jsonLines } from "../support/process.js";
import { call, prose } from "../support/requests.js";
import {
  dollarsFor,
  loggingProject,
  workOnLogs,
} from "../support/rereading.js";
import { converse, richSetup, script, TASK } from "../support/session.js";
import { startTrim } from "../support/setup.js";
import { historyOf, textOf } from "../support/transcripts.js";

const PAUSE_MS = 10 * 60_000;
const bash = (command) => ["Bash", { command }];
const echoes = (count) =>
  Array.from({ length: count }, (_, at) => bash(`echo ${at}`));
const HELPER = ["Agent", { ...TASK, subagent_type: "general-purpose" }];

const assertNear = (actual, expected) =>
  assertAlmostEquals(actual, expected, 0.25 * Math.abs(expected));

/** A project whose `work` runs a session and gives the usages that it was billed. */
function project(files) {
  const setup = richSetup(files);
  setup.args = [
    ...mcpConfig("pears"),
    "--allowedTools=Bash,mcp__pears",
    "--permission-mode=default",
    "--model=opus",
  ];
  const known = new Set();

  /** With `pauses`, each `echo` takes ten minutes. Each session begins with a cold cache. */
  async function work(steps, { pauses, env } = {}) {
    using api = fakeApi({
      say: script(...steps),
      onMessage({ body }) {
        const last = body.messages.findLast(({ role }) => role === "assistant");
        if (pauses && JSON.stringify(last ?? "").includes("echo ")) {
          api.skewMs += PAUSE_MS;
        }
      },
    });
    await converse(api.url, { ...setup, env: { ...setup.env, ...env } }, [
      "Go.",
    ]);
    const written = transcriptsIn(setup.projects).filter((path) =>
      !known.has(path)
    );
    written.forEach((path) => known.add(path));
    if (pauses) insertPauses(written, [...known]);
    return api.billed;
  }
  return {
    ...setup,
    work,
    history: () => historyOf(setup.projects, "--since", "1d"),
  };
}

const costOf = (usages) =>
  usages.reduce((sum, usage) => sum + dollarsFor(usage), 0);

/** Does the work, takes the advice that `pick` finds, and does the work again, or else `laterSteps`. */
async function follow(pick, steps, { pauses, env, laterSteps = steps } = {}) {
  const at = project();
  await at.work(steps, { pauses, env });
  const before = await at.history();
  const advised = before.finding.find(pick);
  assert(advised?.action, JSON.stringify(before.finding));
  Deno.writeTextFileSync(
    join(at.cwd, ".claude/settings.local.json"),
    JSON.stringify(advised.settings ?? {}),
  );
  await at.work(laterSteps, { pauses });
  const both = await at.history();

  const { action, settings, since, saved_usd } = both.finding.find(pick);
  assertEquals([advised.saving, action, settings], ["replayed", null, null]);
  assertMatch(since, /^\d{4}-/);
  const saved = 2 * before.run.cost_usd - both.run.cost_usd;
  console.log(
    `predicted $${advised.cost_usd}, saved $${saved}, told $${saved_usd}`,
  );
  assertNear(saved, advised.cost_usd);
  return { saved, told: saved_usd };
}

/** Runs `trim --write`, and gives a function that runs the command which it ended with. */
async function trimAndAskLater(at, ...flags) {
  using fake = fakeApi();
  const words = [...flags, "--write", "--no-count"];
  const { code, stdout, stderr } = await startTrim(fake, words, [CLAUDE], at)
    .ended;
  assertEquals(code, 0, stderr);
  const [, ...command] = stdout.trim().split("\n").at(-1).trim().split(" ");
  return async () => ({
    screen: (await cli(command, at)).stdout.replace(/\s+/g, " "),
    lines: jsonLines((await cli([...command, "--json"], at)).stdout),
  });
}

function transcriptsIn(folder) {
  return Deno.readDirSync(folder).flatMap(({ name, isDirectory }) => {
    const path = join(folder, name);
    return isDirectory
      ? transcriptsIn(path)
      : name.endsWith(".jsonl")
      ? [path]
      : [];
  }).toArray();
}

/** The fake's clock can jump and the client's cannot, so all that came before each new `echo` ended is moved back. */
function insertPauses(written, paths) {
  const linesIn = (path) => jsonLines(Deno.readTextFileSync(path));
  const files = paths.map(linesIn);
  const ends = written.flatMap(linesIn).filter(({ type, message }) =>
    type === "user" && /^\d+$/.test(message.content[0].content)
  ).map(({ timestamp }) => timestamp);
  for (const [at, lines] of files.entries()) {
    for (const line of lines.filter(({ timestamp }) => timestamp)) {
      const later = ends.filter((end) => end > line.timestamp).length;
      line.timestamp = new Date(Date.parse(line.timestamp) - later * PAUSE_MS)
        .toISOString();
    }
    Deno.writeTextFileSync(paths[at], textOf(lines));
  }
}

const about = (name) => ({ owner, kind }) => `${kind} ${owner}` === name;
const isLifetime = (words) => ({ kind, advice }) =>
  kind === "cache_ttl" && advice.includes("subagents") === words;

Deno.test("Sonnet for subagents saves what was said, when it takes a quarter more turns", async () => {
  const { told } = await follow(
    ({ kind }) => kind === "subagent_model",
    [[HELPER], echoes(11)],
    { laterSteps: [[HELPER], echoes(14)] },
  );
  assertEquals(told, null);
});

Deno.test("an hour's cache for subagents saves what was said, and history then tells that", async () => {
  const { saved, told } = await follow(
    isLifetime(true),
    [[HELPER], echoes(5)],
    { pauses: true },
  );
  assertNear(told, saved);
});

Deno.test("an hour's cache saves what was said, and history then tells that", async () => {
  const { saved, told } = await follow(isLifetime(false), [echoes(5)], {
    pauses: true,
  });
  assertNear(told, saved);
});

Deno.test("turning the cache on saves what was said", () =>
  follow(({ kind }) => kind === "no_cache", [echoes(12)], {
    env: { DISABLE_PROMPT_CACHING: "1" },
  }));

Deno.test("turning off an unused tool saves what was said, and history then tells that", async () => {
  const { saved, told } = await follow(about("unused tool:Workflow"), [
    echoes(10),
  ]);
  assertNear(told, saved);
});

Deno.test("the command that trim ends with shows what a cut and a shorter CLAUDE.md saved", async () => {
  const memory = (chars) => `# Orchard\n\n${prose(chars)}\n`;
  const at = project({ "CLAUDE.md": memory(20_000) });
  const work = async () => costOf(await at.work([echoes(10)]));
  const whole = await work();
  const askLater = await trimAndAskLater(at, "--cut", "tool:Workflow");
  const afterCut = await work();
  Deno.writeTextFileSync(join(at.cwd, "CLAUDE.md"), memory(8000));
  const afterBoth = await work();

  const { screen, lines } = await askLater();
  const cut = lines.find(about("unused tool:Workflow")).saved_usd;
  const shorter =
    lines.find(about(`fixed_text memory:${at.cwd}/CLAUDE.md`)).saved_usd;
  console.log(`cut: told $${cut}, saved $${2 * (whole - afterCut)}`);
  console.log(`CLAUDE.md: told $${shorter}, saved $${afterCut - afterBoth}`);
  assertNear(cut, 2 * (whole - afterCut));
  assertNear(shorter, afterCut - afterBoth);
  assertMatch(screen, /Turning off the tool Workflow has saved about \$0\.0/);
  assertMatch(screen, /Shortening \S+CLAUDE\.md has saved about \$0\.0/);
});

Deno.test("the command that trim ends with shows a lifetime that did not pay as a loss", async () => {
  const at = project();
  await at.work([echoes(5)], { pauses: true });
  const unchanged = costOf(await at.work([echoes(5)]));
  const askLater = await trimAndAskLater(at, "--apply", "cache_ttl");
  const saved = unchanged - costOf(await at.work([echoes(5)]));

  const { screen, lines } = await askLater();
  const told =
    lines.find(({ kind, since }) => kind === "cache_ttl" && since).saved_usd;
  console.log(`told $${told}, saved $${saved}`);
  assert(saved < 0);
  assertNear(told, saved);
  assertMatch(screen, /for an hour has been a loss of about \$0\.0/);
});

Deno.test("a window saves what was said when the model reads again, and is not advised once it is followed", async () => {
  const at = loggingProject();
  const work = [...Array(16).fill(4), ...Array(50).fill(0)];
  const advice = async () =>
    (await historyOf(at.projects, "--since", "1d")).finding
      .find(({ kind }) => kind === "compaction");
  const before = await workOnLogs(at, { work });
  const { settings, cost_usd } = await advice();

  const saved = [];
  for (const again of [[4], [3, 3, 2]]) {
    const { cost, compactions } = await workOnLogs(at, {
      work,
      again,
      settings,
    });
    assert(compactions > 0);
    saved.push(before.cost - cost);
    const { action, since } = await advice();
    assertEquals([action, typeof since], [null, "string"]);
  }
  console.log(`predicted $${cost_usd}, saved $${saved.join(" and $")}`);
  assertNear(saved[0], cost_usd);
  assert(saved[1] > 0);
});

Deno.test("high effort is told what its thinking cost, and has stopped once a session runs at medium", async () => {
  const at = loggingProject();
  async function work(effort, thought) {
    let turn = 0;
    using api = fakeApi({
      say: () => [
        { type: "thinking", thinking: thought, signature: `${effort}-${turn}` },
        ++turn < 12
          ? call(`toolu_${turn}`, ...bash(`echo ${turn}`))
          : { type: "text", text: "Done." },
      ],
    });
    await converse(api.url, at, [["Go.", "--effort", effort]]);
    const { finding } = await historyOf(at.projects, "--since", "1d");
    return [costOf(api.billed), finding.find(({ kind }) => kind === "effort")];
  }
  const [whole, advised] = await work("high", prose(8000));
  const [withoutThought, stopped] = await work("medium", "");
  assertMatch(advised.action, /--effort medium/);
  assertNear(advised.cost_usd, whole - withoutThought);
  assertEquals([stopped.action, typeof stopped.since], [null, "string"]);
});
