// `/tokens`, installed into the real Claude Code.
import { assert, assertEquals, assertMatch, assertNotMatch } from "@std/assert";
import { join } from "@std/path";
import plugin from "../../lib/plugin/.claude-plugin/plugin.json" with {
  type: "json",
};
import npmPackage from "../../package.json" with { type: "json" };
import { CLAUDE, SNAPSHOT_CLAUDE } from "../support/claude.js";
import { ANSWER, fakeApi } from "../support/fake_api.js";
import { gitServer } from "../support/git_server.js";
import { installPlugin, newUser, pathWith } from "../support/plugin.js";
import { jsonLines, ROOT, run, scratch } from "../support/process.js";
import { terminal } from "../support/session.js";
import { startTrim } from "../support/setup.js";
import { transcript } from "../support/transcripts.js";

/** A new user who has installed the command, and the plugin from `source`. */
async function user(fake, source) {
  const place = newUser(fake);
  await installPlugin(place, source);
  return { ...place, claude: (...args) => run([CLAUDE, ...args], place) };
}

/** The sessions that `/tokens --json` printed. */
function sessionsIn({ stdout }) {
  return jsonLines(stdout.replace(/^.*\n/, ""))
    .filter(({ type }) => type === "session").map(({ id }) => id);
}

Deno.test("/tokens under -p, installed from a checkout", async (test) => {
  using fake = fakeApi();
  const { claude, ...place } = await user(fake, ROOT);
  const ask = async (...args) =>
    JSON.parse(
      (await claude("-p", "hi", "--output-format=json", ...args)).stdout,
    )
      .session_id;

  await test.step("the plugin is valid", async () => {
    for (const path of [ROOT, join(ROOT, "lib/plugin")]) {
      const { code, stdout } = await claude("plugin", "validate", path);
      assertEquals(code, 0, stdout);
      assertMatch(stdout, /Validation passed/);
    }
    assertEquals(plugin.version, npmPackage.version);
  });

  await test.step("a session with no reply yet is told so", async () => {
    assertMatch((await claude("-p", "/tokens")).stdout, /no reply yet/);
    assertEquals(fake.calls, []);
  });

  const [first, second] = [await ask(), await ask()];
  const calls = fake.calls.length;

  await test.step("it shows its own session, or all, and passes flags on", async () => {
    const table = await claude("-c", "-p", "/tokens");
    assertMatch(table.stdout, /\$0\.\d/);
    assertEquals(table.code, 0);
    const page = join(scratch(), "my page.html");
    const typed = `/tokens --json --html "${page}"`;
    const own = await claude("-r", first, "-p", typed);
    own.stdout = own.stdout.replace(/wrote .*/, "");
    assertEquals(sessionsIn(own), [first]);
    assert(Deno.statSync(page).isFile);
    assertEquals(
      sessionsIn(await claude("-r", first, "-p", "/tokens all --json")),
      [first, second],
    );
  });

  await test.step("--live and an unknown word are refused, and a wrong flag is the command's to explain", async () => {
    for (
      const [typed, words] of [
        ["/tokens all --live", /never return/],
        ["/tokens gaurd 5", /Usage: \/tokens .* guard \[DOLLARS/],
        ["/tokens --jsno", /Did you mean --json/],
      ]
    ) {
      const { code, stdout } = await claude("-c", "-p", typed);
      assertMatch(stdout, words);
      assertEquals(code, 2);
    }
  });

  await test.step("nothing went upstream, and nothing is in the next prompt", async () => {
    assertEquals(fake.calls.length, calls);
    await ask("-r", first);
    const { messages, system, tools } = fake.messages.at(-1).body;
    assert(JSON.stringify(messages).includes(ANSWER));
    // The client keeps the line that was typed, as it does for any command.
    const ours =
      /claudetto-capture|has cost|cost_usd|never return|Did you mean/;
    assertEquals(ours.exec(JSON.stringify([messages, system, tools])), null);
  });

  await test.step("trim does not propose to cut it", async () => {
    // Enough sessions without it for trim to call things unused.
    const { system, tools } = fake.messages.at(-1).body;
    const past = {
      project: place.cwd,
      start: Date.now() - 86_400_000,
      setup: { system, tools },
    };
    for (const id of "abcde") {
      Deno.writeTextFileSync(
        join(place.projects, `${id}.jsonl`),
        transcript({ id, ...past }).open().chat(12).text(),
      );
    }
    const trim = await startTrim(fake, ["--json"], [CLAUDE], place).ended;
    assertEquals(trim.code, 0, trim.stderr);
    const [{ settings }] = jsonLines(trim.stdout);
    assert(settings.permissions.deny.includes("Workflow"));
    assertNotMatch(JSON.stringify(settings), /claudetto|tokens/);
  });

  await test.step("a client that would put the output in the prompt gets none", async () => {
    const typed = ["-r", second, "-p", "/tokens"];
    const { stdout } = await run([...SNAPSHOT_CLAUDE, ...typed], place);
    assertMatch(stdout, /needs Claude Code 2\.1\.326/);
  });

  await test.step("output that the client cuts short says so", async () => {
    const flood = `#!/bin/sh\nyes | head -c 5000000\n`;
    const env = { ...place.env, PATH: pathWith(flood) };
    const { stdout } = await run([CLAUDE, "-p", "/tokens"], { ...place, env });
    assertMatch(stdout.slice(-200), /shows no more than this/);
  });

  await test.step("without the command, it says how to install that", async () => {
    place.env.PATH = scratch();
    assertMatch((await claude("-p", "/tokens")).stdout, /npm install -g/);
  });
});

Deno.test("/tokens in two terminals in one folder, installed from a git URL", async () => {
  const repository = scratch();
  const git = (...args) => run(["git", ...args], { cwd: repository });
  await git("init");
  await git("--work-tree", ROOT, "add", ".claude-plugin", "lib/plugin");
  await git("-c", "user.name=A", "-c", "user.email=a@a", "commit", "-m", "A");
  using server = gitServer(repository);
  using fake = fakeApi();
  const place = await user(fake, `${server.url}/claudetto-capture.git`);

  await using one = await terminal([CLAUDE], place);
  await using two = await terminal([CLAUDE], place);
  for (const [claude, word] of [[one, "pears"], [two, "plums"]]) {
    await claude.sees(/^─{100}$/m);
    await claude.enter("/tokens");
    await claude.sees(/no reply yet/);
    await claude.enter(word);
    await claude.sees(new RegExp(ANSWER));
  }
  await two.enter("figs");
  await two.sees(new RegExp(`figs[^]*${ANSWER}`));
  // The first is no longer the latest session.
  const calls = fake.calls.length;
  await one.enter("/tokens");
  await one.sees(/\$0\.\d/);
  assertMatch(one.screen, /\b1 (request|turn)\b/);
  assertNotMatch(one.screen, /```/);
  await two.enter("/tokens");
  await two.sees(/\b2 (request|turn)s\b/);
  assertEquals(fake.calls.length, calls);

  await one.enter("quinces");
  await one.sees(new RegExp(`quinces[^]*${ANSWER}`));
  const { body } = fake.messages.findLast(({ body }) => body.tools?.length);
  assertNotMatch(JSON.stringify(body.messages.slice(2)), /\$0|no reply yet/);

  for (const claude of [one, two]) {
    await claude.enter("/exit");
    await claude.sees(/exit 0/);
  }
});
