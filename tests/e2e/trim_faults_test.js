// Bad input to `trim` gets a clear message, and loses nothing.
import {
  assert,
  assertEquals,
  assertMatch,
  assertRejects,
  assertStringIncludes,
} from "@std/assert";
import { join } from "@std/path";
import { existsSync } from "node:fs";
import { startDialogue } from "../../lib/launch/dialogue.ts";
import { CLAUDE, CLAUDE_ENV, NODE, OLDER_CLAUDE } from "../support/claude.js";
import { fakeApi } from "../support/fake_api.js";
import { jsonLines, run, scratch, until } from "../support/process.js";
import { server, startTrim } from "../support/setup.js";
import { transcript } from "../support/transcripts.js";

const LOCAL = ".claude/settings.local.json";
const WRITE = ["--cut", "tool:Workflow", "--no-count", "--write"];
const TOKEN = "gateway-0123456789-token";

function place(files, env) {
  return {
    cwd: scratch(files),
    env: { ...CLAUDE_ENV, HOME: scratch(), ...env },
  };
}

const read = ({ cwd }, path = LOCAL) => Deno.readTextFileSync(join(cwd, path));

async function isGone(pid) {
  const { stdout } = await run(["ps", "-o", "stat=", "-p", pid]);
  return /^\s*(Z|$)/.test(stdout);
}

Deno.test("each fault is named, and the settings stay as they were", async () => {
  using fake = fakeApi();
  const good = JSON.stringify({ env: { MY_TOKEN: TOKEN } });
  const cases = [
    [1, /local\.json is not JSON/, [CLAUDE], `{"env":{"A":"${TOKEN}"},}`],
    [1, /no such command: no-claude/, ["no-claude"], good],
    [1, /Not logged in/, [CLAUDE], good, { ANTHROPIC_API_KEY: "" }],
    [1, /killed by SIGKILL.*said: \[redacted\]/, [
      "sh",
      "-c",
      `echo ${TOKEN} >&2; kill -KILL $$`,
    ], good],
    [1, /USE_BEDROCK/, ["true"], good, { CLAUDE_CODE_USE_BEDROCK: "1" }],
    [
      1,
      /taken back.*invalid value/,
      [CLAUDE],
      '{"cleanupPeriodDays": "never"}',
    ],
    [2, /hook:Stop has no switch/, ["true"], good, {}, ["--cut", "hook:Stop"]],
  ];
  for (const [code, pattern, client, text, env, flags = []] of cases) {
    const at = place({ [LOCAL]: text }, env);
    const ended = await startTrim(fake, [...WRITE, ...flags], client, at).ended;
    assertMatch(ended.stderr, pattern);
    assertEquals([ended.code, read(at), ended.stderr.includes(TOKEN)], [
      code,
      text,
      false,
    ]);
  }
  assertEquals(fake.calls, []);
});

Deno.test("a script that drops our arguments, or has a --settings of its own, is named", async () => {
  using fake = fakeApi();
  const gateway = JSON.stringify({ env: { ANTHROPIC_BASE_URL: fake.url } });
  const deaf = `#!/bin/sh\nexec ${CLAUDE} -p hi </dev/null`;
  const cases = [
    [/would call a model.*"\$@"/, { start: deaf, [LOCAL]: gateway }],
    [/request came before the trial gave a prompt/, { start: deaf }],
    [/warning: our --settings replaces/, { start: 'true --settings a "$@"' }],
  ];
  for (const [pattern, files] of cases) {
    const { code, stderr } = await startTrim(
      fake,
      WRITE,
      ["sh", "start"],
      place(files),
    ).ended;
    assertMatch(stderr, pattern);
    assertEquals([code, fake.messages], [1, []]);
  }
});

Deno.test("a client is not killed while it holds its lock", async () => {
  const lock = join(scratch(), "lock");
  // It lets go only once it has been stopped and continued, so no timing decides.
  const saver = `trap 'rmdir "$0"' CONT; mkdir "$0"; while :; do :; done`;
  {
    await using _client = startDialogue(
      ["env", "-i", "sh", "-c", saver, lock],
      {
        env: {},
        secrets: [],
        lock,
      },
    );
    await until(() => existsSync(lock));
  }
  assert(!existsSync(lock));
});

Deno.test("with too little history, trim says so and starts nothing", async () => {
  using fake = fakeApi();
  const { code, stdout, stderr } = await startTrim(fake, ["--json"], [
    "no-claude",
  ], place()).ended;
  const [{ type, before, after }, ...more] = jsonLines(stdout);
  assertEquals([code, type, before, after, more], [0, "trim", null, null, []]);
  assertMatch(stderr, /has 0 sessions.*5 sessions and 50 turns/);
});

Deno.test("a history that lacks the prompt is not taken to have used it all", async () => {
  using fake = fakeApi();
  const at = place();
  const past = {
    project: at.cwd,
    start: Date.now() - 3600_000,
    recorded: false,
  };
  at.env.HOME = scratch(Object.fromEntries([..."abcde"].map((id) => [
    `.claude/projects/p/${id}.jsonl`,
    transcript({ id, ...past }).open().use("Bash", {}, "ok").chat(10).text(),
  ])));
  const { stderr } = await startTrim(fake, ["--json"], ["no-claude"], at).ended;
  assertMatch(stderr, /did not record all that it offered/);
});

Deno.test("a server that never connects is named and ended, and a linked CRLF file with a BOM is written", async () => {
  using fake = fakeApi({ onCount: () => new Response(null, { status: 404 }) });
  const mute = {
    command: "sh",
    args: ["-c", "echo $$ >> pids; exec sleep 60"],
  };
  const text = '\ufeff{\r\n\t"model": "opus"\r\n}\r\n';
  const at = place({
    ".mcp.json": JSON.stringify({ mcpServers: { mute } }),
    ".claude/real.json": text,
  }, { MCP_TIMEOUT: "1500" });
  Deno.symlinkSync("real.json", join(at.cwd, LOCAL));
  const { code, stdout, stderr } = await startTrim(
    fake,
    ["--cut", "tool:Workflow", "--cut", "mcp:mute", "--write"],
    [CLAUDE],
    at,
  ).ended;
  assertMatch(stderr, /estimating offline[^]*did not connect.*: mute/);
  assertMatch(stdout, /~[\d,]+ .*tool:Workflow[^]*trim --undo[^]*--budget \d+/);
  assertStringIncludes(stdout, ` --upstream ${fake.url} -- ${CLAUDE} -p hi\n`);
  assertEquals([code, Deno.readLinkSync(join(at.cwd, LOCAL))], [
    0,
    "real.json",
  ]);
  assertMatch(read(at, ".claude/real.json"), /\r\n\t\t\t"Workflow"\r\n/);
  for (const pid of read(at, "pids").match(/\d+/g)) {
    await until(() => isGone(pid));
  }
});

for (const signal of ["SIGINT", "SIGKILL"]) {
  Deno.test(`${signal} during the last trial ends the client, and the settings can be had back`, async () => {
    using fake = fakeApi();
    const command =
      `if grep -q Workfl[o]w ${LOCAL}; then echo $$ $PPID > pids; exec sleep 60; fi`;
    const hook = (command) => [{ hooks: [{ type: "command", command }] }];
    const text = JSON.stringify({
      hooks: { SessionStart: hook(command), SessionEnd: hook("touch ended") },
    });
    const at = place({ [LOCAL]: text, pids: "" });
    await using trim = startTrim(fake, WRITE, [CLAUDE], at);
    const pids = await until(() => read(at, "pids").match(/\d+/g));
    const { code, stderr } = await trim.stop(signal);
    for (const pid of pids) await until(() => isGone(pid));
    if (signal === "SIGINT") {
      assertEquals(code, 1);
      assertMatch(stderr, /interrupted/);
    } else {
      assertEquals(JSON.parse(read(at)).permissions.deny, ["Workflow"]);
      await startTrim(fake, ["--undo"], [CLAUDE], at).ended;
    }
    assertEquals(read(at), text);
    assert(!existsSync(join(at.cwd, "ended")));
  });
}

Deno.test("a second write waits, so that Ctrl-C takes back only the first one's entry", async () => {
  using fake = fakeApi();
  const command =
    `if grep -q Workfl[o]w ${LOCAL}; then touch held; exec sleep 60; fi`;
  const hooks = { SessionStart: [{ hooks: [{ type: "command", command }] }] };
  const text = JSON.stringify({ hooks });
  const at = place({ [LOCAL]: text });
  await using first = startTrim(fake, WRITE, [CLAUDE], at);
  await until(() => existsSync(join(at.cwd, "held")));
  const flags = WRITE.with(1, "tool:ReportFindings");
  await using second = startTrim(fake, flags, [CLAUDE], at);
  await second.said(/Waiting for another trim/);
  assertEquals((await first.stop("SIGINT")).code, 1);
  assertEquals((await second.ended).code, 0, second.stderr);
  assertEquals(JSON.parse(read(at)).permissions.deny, ["ReportFindings"]);
  await startTrim(fake, ["--undo"], [CLAUDE], at).ended;
  assertEquals(read(at), text);
});

Deno.test("a client that hangs is given up on", async () => {
  await using client = startDialogue(["env", "-i", "sleep", "60"], {
    env: {},
    secrets: [],
    stepMs: 50,
  });
  await assertRejects(
    () => client.ask("get_settings"),
    Error,
    "did nothing for",
  );
});

Deno.test("servers get time to remove their locks, and no Stop or SessionEnd hook runs", async (t) => {
  // Each refuses to start while its lock is there, which would fail the second trial.
  const locking = `
    import fs from "node:fs";
    const name = process.argv[2];
    fs.writeFileSync(name + ".lock", String(process.pid), { flag: "wx" });
    fs.appendFileSync("pids", process.pid + " ");
    const tidy = () => setTimeout(() => (fs.rmSync(name + ".lock"), process.exit()), 200);
    setInterval(() => {}, 1000);
    if (name === "input") process.stdin.on("end", tidy);
    if (name === "signal") process.on("SIGTERM", tidy);
    if (name === "deaf") fs.rmSync("deaf.lock"), process.on("SIGTERM", () => {});
    await import(${JSON.stringify(server().args[0])});`;
  const touch = [{ hooks: [{ type: "command", command: "touch ended" }] }];
  const cases = {
    "the client itself": [[CLAUDE], ["input", "signal", "deaf"]],
    "an older client behind a script": [["bash", "start"], ["input", "signal"]],
  };
  for (const [name, [client, names]] of Object.entries(cases)) {
    await t.step(name, async () => {
      using fake = fakeApi();
      const mcpServers = Object.fromEntries(names.map((name) => [name, {
        command: NODE,
        args: ["locking.mjs", name],
      }]));
      const at = place({
        "locking.mjs": locking,
        // `set -m` gives it a process group of its own.
        start: `set -m; ${OLDER_CLAUDE.join(" ")} "$@"; touch ended`,
        ".mcp.json": JSON.stringify({ mcpServers }),
        [LOCAL]: JSON.stringify({ hooks: { Stop: touch, SessionEnd: touch } }),
      });
      const flags = ["--cut", "tool:WebFetch", "--no-count"];
      const { code, stderr } = await startTrim(fake, flags, client, at).ended;
      assertEquals([code, /did not connect/.test(stderr)], [0, false], stderr);
      const left = [...Deno.readDirSync(at.cwd)].map(({ name }) => name);
      assertEquals(left.filter((name) => /lock$|ended/.test(name)), []);
      const pids = read(at, "pids").match(/\d+/g);
      assert(pids.length >= 2 * names.length);
      for (const pid of pids) await until(() => isGone(pid));
    });
  }
});
