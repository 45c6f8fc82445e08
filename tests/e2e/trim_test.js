// `trim` with the real clients, in one project whose history they wrote.
import {
  assert,
  assertEquals,
  assertMatch,
  assertStringIncludes,
} from "@std/assert";
import { join } from "@std/path";
import { existsSync } from "node:fs";
import { CLAUDE, OLDER_CLAUDE } from "../support/claude.js";
import { ANSWER, fakeApi } from "../support/fake_api.js";
import { jsonLines, run, scratch } from "../support/process.js";
import { converse, terminal } from "../support/session.js";
import { makeHistory, startTrim, userSetup } from "../support/setup.js";
import { countOf } from "../support/tokenizer.js";

const setup = await userSetup();
await makeHistory(setup);
const { cwd, env, git, stopped } = setup;
const LOCAL = join(cwd, ".claude/settings.local.json");
const USER = join(env.HOME, ".claude/settings.json");

async function trim(flags, client = [CLAUDE], at = setup) {
  using fake = fakeApi();
  const ended = await startTrim(fake, flags, client, at).ended;
  assertEquals([fake.messages, existsSync(stopped)], [[], false]);
  assert(ended.stderr.split(/^trial /m).length <= 13);
  if (!flags.includes("--json")) return ended;
  const [result, ...lines] = jsonLines(ended.stdout);
  const byOwner = Object.fromEntries(lines.map((line) => [line.owner, line]));
  const cut = lines.filter((line) => line.status === "cut").map((line) =>
    line.owner
  );
  return { ...ended, ...result, byOwner, cut, counts: fake.counts.length };
}

/** The size of the first prompt of a session in a terminal. */
async function interactiveTokens() {
  using fake = fakeApi();
  await using claude = await terminal([
    CLAUDE,
    "--settings",
    '{"disableAllHooks":true}',
  ], {
    cwd,
    env: { ...env, ANTHROPIC_BASE_URL: fake.url, ENABLE_TOOL_SEARCH: "true" },
  });
  await claude.sees(/^─{100}$/m);
  // Its first prompt does not wait for servers, so ask until the last is there.
  await claude.enter("/mcp");
  await claude.sees(/^(?![^]*connecting)[^]*pears/);
  await claude.tmux("send-keys", "Escape");
  await claude.sees(/^(?![^]*pears)/);
  await claude.enter("hi");
  await claude.sees(new RegExp(ANSWER));
  return countOf(fake.messages.find(({ body }) => body.tools?.length).body);
}

Deno.test("trim cuts the unused, keeps its promise in a terminal, and is undone", async () => {
  const before = await interactiveTokens();
  const first = await trim(["--write", "--json"]);
  assertEquals([first.code, first.written, first.basis], [0, LOCAL, "counted"]);
  assert(first.after <= 0.7 * first.before);
  const rows = first.cut.reduce((n, name) => n + first.byOwner[name].tokens, 0);
  assert(Math.abs(rows / (first.before - first.after) - 1) < 0.05, `${rows}`);
  assertEquals(JSON.parse(Deno.readTextFileSync(LOCAL)), first.settings);
  assertEquals(await git("status", "--porcelain"), "");
  assertEquals(
    first.settings.deniedMcpServers.map(({ serverName }) => serverName).sort(),
    ["my plums", "user.dot"],
  );
  assertEquals(first.settings.enabledPlugins, { "shed@market": false });
  const used = "mcp:pears mcp:figs skill:prune skill:water agent:picker";
  const needed = "tool:WebSearch tool:Bash plugin:bell skill:bell:graft " +
    "tool:ScheduleWakeup agent:statusline-setup agent:claude agent:Explore agent:Plan";
  const unused =
    "tool:Workflow skill:workflow-authoring skill:spray agent:packer";
  assertEquals(
    `${used} ${needed} ${unused}`.split(" ").filter((name) =>
      first.cut.includes(name)
    ),
    unused.split(" "),
  );

  const [saved, promised] = [
    before - await interactiveTokens(),
    first.before - first.after,
  ];
  assert(
    Math.abs(saved - promised) <= 0.05 * promised,
    `${saved} of ${promised}`,
  );

  const text = Deno.readTextFileSync(LOCAL);
  const second = await trim(["--write", "--json"]);
  assertEquals([second.code, second.cut, second.written], [0, [], null]);
  assertEquals(Deno.readTextFileSync(LOCAL), text);

  assertEquals((await trim(["--undo"])).code, 0);
  assertEquals(existsSync(LOCAL), false);
});

Deno.test("a cut that backfires is dropped, and without --write no file changes", async () => {
  const sums = async () =>
    (await run([
      "sh",
      "-c",
      'find . "$HOME/.claude/projects" "$HOME/.claude/settings.json" -name .git -prune -o -type f -exec cksum {} +',
    ], setup)).stdout;
  const before = await sums();
  const { byOwner, cut } = await trim(["--keep", "tool:Workflow", "--json"]);
  const { status, tokens, reason } = byOwner["skill:workflow-authoring"];
  assert(status === "kept" && tokens < -3000);
  assertMatch(reason, /tool:Workflow grow/);
  assert(cut.includes("skill:spray") && !cut.includes("tool:Workflow"));
  assertStringIncludes(before, "CLAUDE.md");
  assertEquals(await sums(), before);
});

Deno.test("what a write kept stays through the next", async () => {
  const flags = ["--write", "--json", "--no-count"];
  await trim(["--keep", "agent:packer", ...flags]);
  const { written, byOwner } = await trim(flags);
  assertEquals([written, byOwner["agent:packer"].reason], [
    null,
    "named by --keep",
  ]);
  assert(!Deno.readTextFileSync(LOCAL).includes("packer"));
  await trim(["--undo"]);
});

Deno.test("on an older client behind a gateway, only cuts that work are written", async () => {
  using gateway = fakeApi();
  const original = Deno.readTextFileSync(USER);
  const text = original.replace(
    "{",
    `{\n  "env": {"ANTHROPIC_BASE_URL": "${gateway.url}"},`,
  );
  Deno.writeTextFileSync(USER, text);
  try {
    const { code, settings, byOwner, basis, counts } = await trim(
      [
        "--scope",
        "user",
        "--cut",
        "tool:WebFetch",
        "--no-count",
        "--write",
        "--json",
      ],
      OLDER_CLAUDE,
    );
    // While a dotted name voids our settings, the client must not be given a prompt.
    assertEquals([code, basis, counts, gateway.messages], [
      0,
      "estimated",
      0,
      [],
    ]);
    assertEquals([
      settings.enabledPlugins,
      settings.skillOverrides,
      settings.deniedMcpServers,
    ], [
      { "shed@market": false },
      undefined,
      undefined,
    ]);
    assertMatch(byOwner["mcp:user_dot"].reason, /ignores a settings file/);
    assertMatch(byOwner["skill:simplify"].reason, /saves nothing/);
    await trim(["--undo", "--scope", "user"]);
    assertEquals(Deno.readTextFileSync(USER), text);
  } finally {
    Deno.writeTextFileSync(USER, original);
  }
});

Deno.test("what is used only in a worktree elsewhere is kept", async () => {
  const worktree = join(scratch(), "branch");
  await git("worktree", "add", worktree);
  using fake = fakeApi();
  await converse(fake.url, { cwd: worktree, env, args: [] }, ["/spray"]);
  Deno.removeSync(stopped);
  const { cut } = await trim(["--json", "--no-count"]);
  assertEquals(
    ["skill:spray", "agent:packer"].map((name) => cut.includes(name)),
    [false, true],
  );
});

Deno.test("in a worktree, trim goes by the whole repository and writes the file that all of it reads", async () => {
  for (
    const path of [join(scratch(), "wt"), join(cwd, ".claude/worktrees/x")]
  ) {
    await git("worktree", "add", path);
    const there = { cwd: path, env };
    const flags = ["--write", "--json", "--no-count"];
    const { written, cut } = await trim(flags, [CLAUDE], there);
    assertEquals(
      [written, cut.includes("agent:packer"), cut.includes("mcp:pears")],
      [LOCAL, true, false],
    );
    await trim(["--undo"], [CLAUDE], there);
    assert(!existsSync(LOCAL));
  }
});

Deno.test("a mistyped --keep writes nothing, and only what is on is called kept", async () => {
  const write = (...flags) => trim([...flags, "--write", "--no-count"]);
  for (const typo of ["agent:Packer", "agent:pakcer", "skill:packer"]) {
    const { code, stdout, stderr } = await write("--keep", typo);
    assertEquals([code, stdout, existsSync(LOCAL)], [2, "", false]);
    assertMatch(stderr, /Did you mean --keep agent:packer\?/);
  }
  // With nothing to try, the name cannot be checked until it matters.
  await write("--keep", "agent:Packer", "--apply", "compaction");
  const later = await write();
  assertEquals([later.code, existsSync(LOCAL)], [2, false]);
  await trim(["--undo"]);

  const unknown = await write("--keep", "mcp:nonesuch");
  assertEquals([unknown.code, /nonesuch/.test(unknown.stdout)], [0, false]);
  assertMatch(unknown.stderr, /--keep mcp:nonesuch names nothing/);
  const names = ["agent:packer", "mcp:user_dot", "plugin:shed", "skill:mulch"];
  const late = await write(...names.flatMap((name) => ["--keep", name]));
  assertEquals(late.stderr.match(/turned off already.*trim --undo/g).length, 4);
  assert(!late.stdout.includes("named by --keep"));
  await trim(["--undo"]);
});
