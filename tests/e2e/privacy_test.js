// What no output may hold: a secret, and under --no-text anything private.
import { assertEquals, assertMatch, assertStringIncludes } from "@std/assert";
import { delay } from "@std/async/delay";
import { join } from "@std/path";
import { STAMP_STEP_MS } from "../../limits.ts";
import { CLAUDE, OLDER_CLAUDE } from "../support/claude.js";
import { ANSWER, fakeApi } from "../support/fake_api.js";
import { startLive } from "../support/page.js";
import {
  cacheIn,
  pageOf,
  PERIOD,
  privateHistory,
  shownBy,
  VIEWS,
} from "../support/private_history.js";
import { run, scratch, until } from "../support/process.js";
import { startProxy } from "../support/proxy.js";
import { PIECE, SECRETS, TELLTALE } from "../support/secrets.js";
import {
  converse,
  richSetup,
  script,
  TASK,
  terminal,
} from "../support/session.js";
import { startTrim } from "../support/setup.js";
import { SINCE, transcript } from "../support/transcripts.js";

const ALL = Object.values(SECRETS).map(([text]) => text);
/** Those that can be in the name of a file or a branch. */
const KEYS = ["github", "anthropic", "aws", "stripe", "slack", "npm", "google"]
  .map((kind) => SECRETS[kind][0]);

/** A transcript that is newer than this is not cached. */
const settle = () => delay(STAMP_STEP_MS);

function assertLacks(text, pattern, where) {
  const at = text.search(pattern);
  const around = at < 0 ? "" : text.slice(Math.max(0, at - 120), at + 60);
  assertEquals(around, "", `in ${where}`);
}

function assertMasked(text, where) {
  assertLacks(text, RegExp(TELLTALE), where);
  assertLacks(text, PIECE, where);
}

Deno.test("no view of a history shows a secret", async (test) => {
  const history = ["history", privateHistory(KEYS)];
  const env = { HOME: scratch() };

  await test.step("tables, JSON and CSV", async () => {
    for (const view of VIEWS) {
      const shown = await shownBy([...history, ...view], { env });
      assertMasked(shown, view);
      // A narrow column cuts the mask at either end.
      assertMatch(shown, /\[reda|cted\]/, view.join(" "));
    }
  });

  await test.step("the page", async () => {
    const page = await pageOf([...history, ...PERIOD, "--compare"], { env });
    assertMasked(page, "the page");
    assertStringIncludes(page, "shop-[redacted]");
  });

  await test.step("the cache", () => {
    const cache = cacheIn(env.HOME);
    assertMasked(cache, "the cache");
    assertStringIncludes(cache, "hush-[redacted]");
  });
});

Deno.test("no kind of secret that is typed reaches the CSV or the cache", async () => {
  const session = transcript({ id: "s" }).open("Start.").answer();
  for (const text of ALL) session.ask(text).answer();
  const history = ["history", scratch({ "a/s.jsonl": session.text() })];
  const env = { HOME: scratch() };
  await settle();
  const flags = [...SINCE, "--by", "prompt", "--csv"];
  const csv = await shownBy([...history, ...flags], { env });
  for (const shown of [csv, cacheIn(env.HOME)]) {
    assertMasked(shown, "the CSV or the cache");
    assertStringIncludes(shown, SECRETS.symbols[1]);
  }
});

Deno.test("a mask changes no size, and spares what is no secret", async () => {
  const spared = [
    "9fceb02d0ae598e95dc970b74767f19372d61af8",
    "7c1e52a0-41d2-4b7e-9a55-0c6f3e1d8b24",
    "max_tokens=5",
  ];
  const jsonOf = (words, ...flags) =>
    shownBy(["history", privateHistory(words), ...PERIOD, "--json", ...flags]);
  const figures = (json) => json.match(/"(tokens\w*|\w*cost_usd)":[\d.]+/g);

  const [key] = KEYS;
  const [masked, harmless] = [key, key.replace("ghp", "ghx")];
  assertEquals(
    figures(await jsonOf([masked])),
    figures(await jsonOf([harmless])),
  );
  const rows = await jsonOf(spared, "--by", "prompt,branch,project");
  assertLacks(rows, /redacted/, "the rows");
  for (const word of spared) assertStringIncludes(rows, `hush-${word}`);
});

Deno.test("no view of a history holds a folder, branch, account or typed word under --no-text", async () => {
  const history = ["history", privateHistory(["pear", "plum"])];
  // The cache then holds the names, and must not bring them back.
  const env = { HOME: scratch() };
  assertMatch(await shownBy([...history, ...PERIOD], { env }), /hush/);
  for (const view of VIEWS) {
    const bare = await shownBy([...history, ...view, "--no-text"], { env });
    assertLacks(bare, /hush/i, view);
  }
  const page = await pageOf([...history, ...PERIOD, "--compare", "--no-text"]);
  assertLacks(page, /hush/i, "the page");
  for (const noun of ["project", "branch", "prompt"]) {
    assertStringIncludes(page, `${noun} 2`);
  }
});

Deno.test("a session of the real client is shown with no secret, or with no text", async (test) => {
  const setup = richSetup();
  const cwd = setup.cwd = join(setup.cwd, `hush-${KEYS[0]}`);
  Deno.mkdirSync(cwd);
  await run(["git", "init", "-b", `hush-${KEYS[1]}`], { cwd });
  Deno.writeTextFileSync(join(cwd, "CLAUDE.md"), `# hush\n${ALL.join("\n# ")}`);
  const paths = KEYS.map((key) => join(cwd, `keys ${key}.txt`));
  for (const path of paths) Deno.writeTextFileSync(path, ALL.join("\n"));
  const description = `hush ${KEYS[2]}`;
  using fake = fakeApi({
    say: script([
      ...paths.map((file_path) => ["Read", { file_path }]),
      ...ALL.map((text) => ["Bash", { command: `cat <<'E'\n${text}\nE` }]),
      ["Agent", { ...TASK, description, subagent_type: "general-purpose" }],
    ]),
  });
  await using proxy = await startProxy(fake, [], { limitMs: 200_000 });
  await converse(proxy.url, setup, [`hush ${ALL.join(" ")}`]);
  await proxy.stop();
  assertStringIncludes(JSON.stringify(fake.messages.at(-1).body), TELLTALE);

  const labels = ["--by", "prompt,branch,project"];
  const shown = async (command, ...flags) =>
    [
      await shownBy([...command, ...flags], setup),
      await shownBy([...command, ...flags, "--json"], setup),
      await pageOf([...command, ...flags], setup),
    ].join("\n");
  for (
    const command of [["history"], ["history", ...labels], [
      "report",
      proxy.out,
    ]]
  ) {
    await test.step(command.join(" ").replace(proxy.out, "DIR"), async () => {
      const whole = await shown(command);
      assertMasked(whole, command);
      assertStringIncludes(whole, "hush [redacted]");
      assertLacks(await shown(command, "--no-text"), /hush/i, command);
    });
  }

  await test.step("trim", async () => {
    const cut = ["--cut", "memory:CLAUDE.md", "--cut", "tool:Workflow"];
    for (const flags of [[], cut, [...cut, "--json", "--write"], ["--undo"]]) {
      const trim = await startTrim(fake, flags, [CLAUDE], setup).ended;
      assertEquals(trim.code, 0, trim.stderr);
      assertMasked(trim.stdout + trim.stderr, `trim ${flags}`);
      assertStringIncludes(trim.stdout, "hush-[redacted]");
    }
  });

  await test.step("the cache", () => {
    assertMasked(cacheIn(setup.env.HOME), "the cache");
  });
});

/** Every text that a live page gives for its first session. */
async function liveTexts(command, setup) {
  await using live = await startLive(command, { ...setup, limitMs: 200_000 });
  const get = async (path) => (await fetch(live.url + path)).text();
  const index = JSON.parse(await get("index")).index;
  const query = `session=${encodeURIComponent(index.sessions[0].id)}`;
  const texts = [await get(`detail?${query}`)];
  for (let part = 0;; part++) {
    const answer = await get(`text?${query}&part=${part}`);
    if (!answer.includes('"text"')) break;
    texts.push(answer);
  }
  return [JSON.stringify(index), ...texts].join("\n");
}

for (
  const [which, client] of [["the", [CLAUDE]], ["an older", OLDER_CLAUDE]]
) {
  Deno.test(`no value of a .env is shown, however ${which} real client came by it`, async (test) => {
    // Nothing but the file's name says that these are secret.
    const line = (way) => `${way}=hush${way.toLowerCase()}`;
    const ways = ["ATTACHED", "READ", "GREP", "SEARCH", "CAT", "CUT"];
    const setup = richSetup(Object.fromEntries(
      ways.map((way) => [`.env.${way}`, `# Orchard\n${line(way)}\n`]),
    ));
    setup.args.push("--allowedTools", "Write,Grep");
    setup.args.push("--tools", "Bash,Edit,Grep,Read,Write");
    const at = (way) => join(setup.cwd, `.env.${way}`);
    const edit = { file_path: at("READ"), new_string: "hushedit" };
    const grep = { output_mode: "content", "-C": 1 };
    using fake = fakeApi({
      say: script([
        ["Read", { file_path: at("READ") }],
        ["Edit", { ...edit, old_string: "hushread" }],
        ["Edit", { ...edit, old_string: "hushmissing" }],
        ["Write", { file_path: at("WRITE"), content: line("WRITE") }],
        ["Grep", { ...grep, pattern: "GREP", path: at("GREP") }],
        ["Grep", { ...grep, pattern: "SEARCH" }],
        ["Bash", { command: `echo ${line("ECHO")} >> .env.READ` }],
        ["Bash", { command: "cat .env.CAT" }],
        ["Bash", { command: "grep CUT .env.CUT | cut -d= -f2" }],
      ]),
    });
    await using proxy = await startProxy(fake, [], { limitMs: 200_000 });
    await converse(proxy.url, setup, ["look at @.env.ATTACHED"], client);
    await proxy.stop();
    await settle();
    const sent = JSON.stringify(fake.messages.at(-1).body);
    for (const way of ways) {
      assertStringIncludes(sent, `hush${way.toLowerCase()}`);
    }

    for (const command of [["history"], ["report", proxy.out]]) {
      await test.step(command[0], async () => {
        const pages = [
          await pageOf(command, setup),
          await liveTexts(command, setup),
        ];
        for (const page of pages) {
          assertLacks(page, /hush/, "a page");
          for (
            const way of [
              "ATTACHED",
              "READ",
              "WRITE",
              "GREP",
              "SEARCH",
              "ECHO",
              "CAT",
            ]
          ) {
            assertStringIncludes(page, `${way}=[redacted]`);
          }
          assertStringIncludes(page, "# Orchard");
        }
        for (const flags of [[], ["--json"]]) {
          assertLacks(
            await shownBy([...command, ...flags], setup),
            /hush/,
            flags,
          );
        }
      });
    }
    const cache = cacheIn(setup.env.HOME);
    assertLacks(cache, /hush/, "the cache");
    assertStringIncludes(cache, "look at @.env");
  });
}

Deno.test("no value is shown of a .env that a user prints with ! or that CLAUDE.md imports", async () => {
  const setup = richSetup({
    ".env": "TYPED=hushtyped\n",
    "keys.env": "# OLD=hushold\nIMPORTED=hushimported\n",
    "CLAUDE.md": "# Orchard\n\n@keys.env\n",
  });
  using fake = fakeApi({ say: script([]) });
  await using proxy = await startProxy(fake, [], { limitMs: 200_000 });
  {
    const env = { ...setup.env, ANTHROPIC_BASE_URL: proxy.url };
    await using screen = await terminal([CLAUDE], { ...setup, env });
    await screen.sees(/─{20}/);
    await screen.tmux("send-keys", "-l", "!");
    await screen.enter("cat .env");
    await screen.sees(/hushtyped/);
    await screen.enter("go on");
    await until(() =>
      JSON.stringify(fake.messages.at(-1)?.body ?? {}).includes("go on")
    );
    await screen.sees(new RegExp(`go on.*${ANSWER}`, "s"));
    await screen.enter("/exit");
    await screen.sees(/exit 0/);
  }
  await proxy.stop();
  const sent = JSON.stringify(fake.messages.map(({ body }) => body));
  for (const value of ["hushtyped", "hushimported"]) {
    assertStringIncludes(sent, value);
  }
  for (const command of [["history"], ["report", proxy.out]]) {
    const page = await pageOf(command, setup);
    assertLacks(page, /hush/, command[0]);
    assertStringIncludes(page, "IMPORTED=[redacted]");
    assertStringIncludes(page, "TYPED=[redacted]");
  }
});
