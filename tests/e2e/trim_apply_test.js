// `trim --apply` and a lasting `--keep`, with the real client.
import { assert, assertEquals, assertMatch } from "@std/assert";
import { join } from "@std/path";
import { existsSync } from "node:fs";
import { CLAUDE, CLAUDE_ENV } from "../support/claude.js";
import { fakeApi } from "../support/fake_api.js";
import { cli, jsonLines, ROOT, scratch } from "../support/process.js";
import { prose } from "../support/requests.js";
import { converse } from "../support/session.js";
import { server, startTrim } from "../support/setup.js";
import { transcript } from "../support/transcripts.js";

const LOCAL = ".claude/settings.local.json";
const SETTINGS = '\ufeff{\r\n\t"promptCacheTtl" : "5m",\r\n\t"env": { }\r\n}';

/** A project whose one session paused, and grew long. */
function project(userSettings = {}, version = "2.1.358") {
  const cwd = scratch({ [LOCAL]: SETTINGS });
  const start = Date.now() - 6 * 3600_000;
  // A session under `-p` shows a change only to sessions of its own kind.
  const fields = { entrypoint: "sdk-cli", version };
  const session = transcript({ project: cwd, start, fields }).open();
  for (let turn = 0; turn < 30; turn++) {
    const [tool, input] = turn % 2
      ? ["Bash", { command: `cat ${turn}` }]
      : ["Read", { file_path: `${cwd}/${turn}` }];
    session.use(tool, input, prose(60_000, turn)).wait(10);
  }
  const HOME = scratch({
    ".claude/projects/p/s1.jsonl": session.chat(60).answer().text(),
    ".claude/settings.json": JSON.stringify(userSettings),
  });
  return { cwd, env: { ...CLAUDE_ENV, HOME }, args: [] };
}

const read = ({ cwd }) =>
  new TextDecoder("utf-8", { ignoreBOM: true })
    .decode(Deno.readFileSync(join(cwd, LOCAL)));

async function trim(at, words) {
  using fake = fakeApi();
  const flags = [...words.split(" "), "--no-count"];
  const { code, stdout, stderr } = await startTrim(fake, flags, [CLAUDE], at)
    .ended;
  assertEquals([code, fake.messages], [0, []], stderr);
  if (!flags.includes("--json")) return stdout;
  const [result, ...lines] = jsonLines(stdout);
  return { ...result, ...Object.groupBy(lines, ({ type }) => type) };
}

Deno.test("an applied lifetime is used by the next session, shows what it saved, and is undone", async () => {
  const at = project();
  assertMatch(
    await trim(at, "--apply cache_ttl"),
    /promptCacheTtl to "1h" would have saved about \$\d[^]*Nothing was changed/,
  );
  assertEquals(read(at), SETTINGS);

  const { applied, cut, settings, compare } = await trim(
    at,
    "--apply cache_ttl --write --json",
  );
  assertEquals([applied.map(({ kind }) => kind), cut], [
    ["cache_ttl"],
    undefined,
  ]);
  assertEquals(
    [settings, applied[0].settings],
    Array(2).fill({ promptCacheTtl: "1h" }),
  );
  assert(applied[0].cost_usd > 1);

  using fake = fakeApi();
  await converse(fake.url, at, ["hi"]);
  assert(fake.billed[0].cache_creation.ephemeral_1h_input_tokens > 0);
  const { stdout } = await cli([...compare.split(" ").slice(1), "--json"], at);
  const { saved_usd } = jsonLines(stdout).find(({ kind }) =>
    kind === "cache_ttl"
  );
  // One turn has no pause, so all that the hour did was to make its write dearer.
  assert(saved_usd < 0);

  await trim(at, "--undo");
  assertEquals(read(at), SETTINGS);
});

Deno.test("several kinds are written together, and a second write adds nothing", async () => {
  const at = project();
  const words =
    "--apply cache_ttl --apply compaction --apply subagent_model --write";
  assertMatch(
    await trim(at, words),
    /Nothing to apply for subagent_model[^]*to "1h"[^]*confirmed[^]*history --since [\d-]+ --project \S+\n$/,
  );
  const { autoCompactWindow, ...others } = JSON.parse(read(at).trim());
  assert(autoCompactWindow >= 100_000);
  assertEquals(others, { promptCacheTtl: "1h", env: {} });
  const { written, skipped } = await trim(at, `${words} --json`);
  assertEquals([written, skipped.map(({ reason }) => reason)], [
    null,
    Array(2).fill("it is set already"),
  ]);
  await trim(at, "--undo");
  assertEquals(read(at), SETTINGS);
});

Deno.test("a setting that another overrides is reported, and not written", async () => {
  const at = project();
  using fake = fakeApi();
  await converse(fake.url, at, ["/autocompact 600k"]);
  const user = join(at.env.HOME, ".claude/settings.json");
  const text = Deno.readTextFileSync(user);
  for (const scope of ["user", "local"]) {
    const words = `--apply compaction --scope ${scope} --write`;
    const screen = (await trim(at, words)).replace(/\s+/g, " ");
    assertMatch(screen, /Not setting autoCompactWindow.*no effect/);
    assertMatch(screen, /modelSettings/);
  }
  const { applied, skipped } = await trim(
    at,
    "--apply cache_ttl --scope user --write --json",
  );
  assertEquals(applied, undefined);
  assertMatch(skipped[0].reason, /no effect.*settings\.local\.json/);
  assertEquals([Deno.readTextFileSync(user), read(at)], [text, SETTINGS]);
});

Deno.test("a setting that the client does not take is taken back", async () => {
  const at = project();
  const voided = '{"cleanupPeriodDays": "never"}';
  Deno.writeTextFileSync(join(at.cwd, LOCAL), voided);
  using fake = fakeApi();
  const flags = ["--apply", "cache_ttl", "--write", "--no-count"];
  const { code, stderr } = await startTrim(fake, flags, [CLAUDE], at).ended;
  assertMatch(stderr, /taken back.*did not take/);
  assertEquals([code, read(at)], [1, voided]);
});

Deno.test("--keep in a write lasts in its scope, until --cut or --undo", async () => {
  const HOME = scratch({
    ".claude.json": JSON.stringify({
      mcpServers: { "user.dot": server("dot") },
    }),
  });
  const at = { cwd: scratch(), env: { ...CLAUDE_ENV, HOME }, args: [] };
  using fake = fakeApi();
  await converse(fake.url, at, ["hi"]);
  const kept = async (words) =>
    (await trim(at, `${words} --json`)).cut
      ?.filter(({ reason }) => /--keep/.test(reason)).map(({ owner }) => owner);
  const both = ["tool:Workflow", "mcp:user_dot"];
  await kept("--keep skill:unwritten");
  assertEquals(
    await kept("--keep tool:Workflow --keep mcp:user.dot --write"),
    both,
  );
  assertEquals([await kept("--write"), await kept("--scope user")], [
    both,
    undefined,
  ]);
  await kept("--cut tool:Workflow --write");
  assertEquals(await kept("--write"), ["mcp:user_dot"]);
  assertMatch(await trim(at, "--undo"), /No longer kept: mcp:user_dot/);
  assertEquals(await kept("--write"), undefined);
  assert(!existsSync(join(at.env.HOME, ".claude/claudetto-capture")));
});

Deno.test("--undo takes back the caps that version 0.1.0 wrote", async () => {
  const fixture = (name) =>
    Deno.readTextFileSync(join(ROOT, "tests/format_1/caps", name));
  const cwd = scratch({ [LOCAL]: fixture("settings.txt") });
  const record = ".claude/claudetto-capture/undo-3567db4e6c267.json";
  // The folder's id was that of the machine where the record was made.
  const { folderId: _, ...undo } = JSON.parse(fixture("undo.txt"));
  const HOME = scratch({ [record]: JSON.stringify(undo) });
  assertMatch(read({ cwd }), /READ_MAX_OUTPUT_TOKENS[^]*bashOutputMaxChars/);
  const { code } = await cli(["trim", "--undo"], { cwd, env: { HOME } });
  assertEquals([code, JSON.parse(read({ cwd }))], [0, { model: "opus" }]);
});

Deno.test("an old client is told to update, and nothing is written for it", async () => {
  const at = project({}, "2.1.200");
  const screen = await trim(at, "--apply cache_ttl --write");
  assertMatch(screen, /Nothing to apply for cache_ttl\. Update Claude Code/);
  assertEquals(read(at), SETTINGS);
});

Deno.test("a bad --apply exits 2 with what is allowed", async () => {
  const [unknown, withUndo] = await Promise.all([
    cli(["trim", "--apply", "large_results"]),
    cli(["trim", "--apply", "cache_ttl", "--undo"]),
  ]);
  assertEquals([unknown.code, withUndo.code], [2, 2]);
  assertMatch(unknown.stderr, /unused, compaction, cache_ttl/);
});
