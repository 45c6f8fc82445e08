// The page's answers to history's questions, beside those of the command line.
import { assertAlmostEquals, assertEquals, assertMatch } from "@std/assert";
import { join } from "@std/path";
import { sum } from "../../lib/base/numbers.ts";
import { formatInteger } from "../../lib/base/text.ts";
import { formatChange, formatDollars } from "../../lib/format/money.ts";
import { percent } from "../../lib/format/figures.ts";
import { openPage } from "../support/browser.js";
import { dataIn, writePage } from "../support/page.js";
import { jsonLines, scratch, until } from "../support/process.js";
import { example, prose, tool } from "../support/requests.js";
import { writtenRun } from "../support/runs.js";
import {
  DAY,
  historyOf,
  refusal,
  textOf,
  transcript,
} from "../support/transcripts.js";

const HOUR = 36e5;
const PERIOD = ["--since", "2026-12-01", "--until", "2026-12-02"];
/** A minute before the first midnight of the period. */
const LATE = DAY + 15 * HOUR - 6e4;

const onBranch = (gitBranch, { lines }) =>
  textOf(lines.map((line) => ({ ...line, gitBranch })));

/**
 * `night` runs over midnight with a subagent, and then hits a limit. `tree` is
 * in a worktree of the same repository, and `old` lacks an MCP server of theirs.
 */
function history() {
  const setup = example();
  setup.tools.push(tool("mcp__weather__frost", 4000));
  const project = "/home/dev/orchard";
  const night = transcript({ id: "night", start: LATE, setup }).open(
    "Prune the quince.",
  )
    .use("Agent", {
      description: "count",
      prompt: "Count.",
      subagent_type: "Explore",
    }, "Nine.")
    .answer().wait(20).ask("Graft the medlar.")
    .use("Bash", { command: "graft" }, prose(30_000)).answer();
  night.lines.push(refusal("night", LATE + HOUR, LATE + 2 * HOUR));
  const helper = transcript({
    id: "night",
    agent: "a",
    start: LATE + 6000,
    model: "claude-haiku-4-5",
  })
    .open("Count.").answer("Nine.");
  const tree = transcript({
    id: "tree",
    project: `${project}/.claude/worktrees/sloe`,
    setup,
  })
    .open("Pick the sloes.").chat(1).answer();
  const press = transcript({ id: "press", project: "/home/dev/press" }).open(
    "Press them.",
  ).answer();
  const old = transcript({ id: "old", start: DAY - 48 * HOUR }).open("Dig.")
    .chat(2);
  return scratch({
    "a/night.jsonl": onBranch("pruning", night),
    "a/night/subagents/agent-a.jsonl": onBranch("pruning", helper),
    "a/night/subagents/agent-a.meta.json": '{"agentType":"Explore"}',
    "b/tree.jsonl": onBranch("picking", tree),
    "c/press.jsonl": onBranch("trunk", press),
    "a/old.jsonl": onBranch("digging", old),
  });
}

Deno.test("the page answers as the command line does", async (t) => {
  const dir = history();
  const flags = [...PERIOD, "--compare"];
  const lines = await historyOf(dir, ...flags);
  const { path } = await writePage(["history", dir, ...flags]);
  await using browser = await openPage(path);
  const { page, sees, click, texts } = browser;
  const open = (route) => browser.open(path, route);
  const rowsBy = async (key, ...more) =>
    (await historyOf(dir, ...PERIOD, "--by", key, ...more)).row;
  const costs = (rows) => rows.map(({ cost_usd }) => formatDollars(cost_usd));
  const listed = (...titles) =>
    until(async () =>
      String(
        (await texts("#found td.name")).map((name) => name.split(" ")[0]),
      ) === String(titles)
    );

  await t.step("each grouping has the rows of --by", async () => {
    for (const group of ["project", "model", "branch", "agent", "prompt"]) {
      await open({ view: "sessions", group });
      const rows = await rowsBy(
        group,
        ...group === "prompt" ? [] : ["--compare"],
      );
      assertEquals(await texts("#breakdown li b"), costs(rows), group);
    }
    await open({ view: "sessions", group: "branch" });
    await sees(
      "#breakdown li",
      /digging.*(\$[\d.]+) in the period before, so \1 less/s,
    );
    assertEquals(await texts("#breakdown li a:not([href]) .what"), ["digging"]);
  });

  await t.step("a session over midnight counts on both days", async () => {
    await open({ view: "sessions" });
    const labels = await page.$$eval(
      "#days .bars a",
      (all) => all.map((bar) => bar.ariaLabel),
    );
    assertEquals(
      labels,
      (await rowsBy("day")).map(({ by, turns, cost_usd }) =>
        `${by.day} · ${turns} turns · ${formatDollars(cost_usd)}`
      ),
    );
    await click("#days .bars a:nth-child(2)");
    await listed("Prune");
    await click("#found td a");
    await sees("#chosen h2", /^2 turns/);
  });

  await t.step("a repository has its worktrees' sessions", async () => {
    await open({ view: "sessions" });
    await click("#breakdown li a", "orchard");
    await listed("Prune", "Pick");
  });

  await t.step("a subagent type and a prompt lead to their turns", async () => {
    await open({ view: "sessions", group: "agent" });
    await click("#breakdown li a", "Explore");
    await listed("Prune");
    await click("#found td a");
    await sees("#chosen h2", /^1 turn /);
    await click("#chosen td a");
    await sees("dialog", /Subagent.*After you typed: Prune the quince/s);

    await open({ view: "sessions", group: "prompt" });
    await click("#breakdown .what", "Prune the quince.");
    await sees("#chosen h2", /^3 turns/);

    await open({ session: "night", group: "model" });
    await click("#breakdown li a", "haiku");
    await sees("#chosen h2", /^1 turn /);
  });

  await t.step("a session has a total for its subagents", async () => {
    const rows = await rowsBy("agent", "--session", "night");
    const [main, subagents] = costs(rows);
    for (const view of ["overview", "timeline"]) {
      await open({ view, session: "night" });
      const shown = (await sees(".facts.large")).replaceAll(/\s+/g, " ");
      assertEquals(
        /Main conversation (\S+).* Subagents (\S+)/.exec(shown).slice(1),
        [main, subagents],
      );
    }
  });

  await t.step(
    "a finding about misses leads to a turn of its session",
    async () => {
      await open({});
      await click("#advice summary", "A cost of");
      await click("#advice .chips a", "of night");
      await sees("dialog .callout", "after a pause of 20 min");
      await click("dialog a", "Its session");
      await sees("h1", "Session night");
    },
  );

  await t.step("--compare has its effects, and what changed", async () => {
    await open({});
    assertEquals(
      (await texts("#effects li b")).toSorted(),
      lines.effect.map(({ cost_usd }) => cost_usd).filter(Boolean).map(
        formatChange,
      ).toSorted(),
    );
    const [{ tokens }] = lines.change;
    await click(
      "#comparison li a",
      `${formatInteger(tokens)} tokens more a turn`,
    );
    await sees("h2.crumbs", "weather");
  });

  await t.step("a limit says which prompts used it up", async () => {
    await open({});
    const [limit] = lines.limit;
    await click(
      "#limits summary",
      `${limit.turns} turns · ${formatDollars(limit.cost_usd)}`,
    );
    const flags = ["--last-limit", "--by", "prompt", "--json"];
    const window = await writePage(["history", dir, ...flags]);
    const row = jsonLines(window.stdout).filter(({ type }) => type === "row");
    assertEquals(
      await texts("#limits li small"),
      row.map(({ cost_usd }) => percent(cost_usd, limit.cost_usd)),
    );
    const readsFree = limit.cost_usd - limit.cache_read_cost_usd;
    await sees("#limits", `free, it came to ${formatDollars(readsFree)}.`);
    await click("#limits li a", "Graft the medlar.");
    await sees("#chosen h2", /^2 turns/);

    await browser.open(window.path);
    await sees("#limits li", "Graft the medlar.");
    const shares = (await sees("#kinds")).match(
      /[\d.]+(?=% if cache reads are free)/g,
    );
    assertAlmostEquals(sum(shares.map(Number)), 100, 1);
    const [, outputShare] = /^Claude's output.*% +(\S+%)$/m.exec(
      (await writePage(["history", dir, "--last-limit"])).stdout,
    );
    assertMatch(
      await sees("#kinds li", "Claude's output"),
      new RegExp(`^${outputShare} if cache reads are free`, "m"),
    );
  });

  await t.step("all of it fits a phone, and passes axe-core", async () => {
    await page.setViewport({ width: 390, height: 800 });
    for (
      const route of [{}, { view: "sessions", group: "prompt" }, {
        view: "timeline",
        session: "night",
        agent: "Explore",
      }]
    ) {
      await open(route);
      await page.$$eval(
        "details",
        (all) => all.forEach((one) => one.open = true),
      );
      assertEquals(await browser.violations(), []);
      assertEquals(await page.$eval("html", (html) => html.scrollWidth), 390);
    }
  });

  await t.step(
    "a session says where it stands as --session does, after its cache has expired too",
    async () => {
      const asked = [...PERIOD, "--session", "night"];
      const { now: [now] } = await historyOf(dir, ...asked);
      const one = await writePage(["history", dir, ...asked]);
      await browser.open(one.path);
      const shown = await sees("#now");
      assertMatch(shown, /Its cache expired/);
      assertEquals(shown.match(/[\d,]+(?= tokens)|\$[\d.]+|\d+(?= turns)/g), [
        formatInteger(now.tokens),
        formatDollars(now.cold_turn_usd),
        formatDollars(now.next_turn_usd),
      ]);
      // A compaction would leave more than this prompt has, so no number of turns is shown.
      assertEquals(now.compact_pays_after, null);
      await open({ session: "night" });
      assertEquals(await sees("#now"), shown);

      // The period ends before the session does, so only --session knows where it stands.
      const firstDay = [
        "history",
        dir,
        "--since",
        "2026-12-01",
        "--until",
        "2026-12-01",
      ];
      await browser.open(
        (await writePage([...firstDay, "--session", "night"])).path,
      );
      assertEquals(await sees("#now"), shown);
      await browser.open((await writePage(firstDay)).path, {
        session: "night",
      });
      assertEquals(await texts("#now"), []);
    },
  );

  assertEquals(browser.trouble, []);
});

Deno.test("a page of copies, unused things and a prompt that began before a limit", async (t) => {
  const setup = example();
  setup.tools.push(
    tool("mcp__weather__frost", 9000),
    tool("mcp__soil__ph", 9000),
  );
  const sessions = [0, 1, 2, 3, 4].map((at) =>
    transcript({ id: `s${at}`, start: DAY + at * 6e4, setup }).open(
      `Task ${at}.`,
    ).chat(10)
  );
  const long = transcript({ id: "long", start: DAY + HOUR, setup }).open(
    "Graft them all.",
  )
    .use("Bash", { command: "graft" }, "One.").wait(360)
    .use("Bash", { command: "graft" }, "Two.").answer();
  long.lines.push(refusal("long", DAY + 8 * HOUR, DAY + 9 * HOUR));
  const helper = transcript({ id: "s0", agent: "a", start: DAY + 6000 })
    .open("Count.").use("Bash", { command: "count" }, prose(90_000)).answer();
  const dir = scratch({
    ...Object.fromEntries(
      sessions.map((one, at) => [`a/s${at}.jsonl`, one.text()]),
    ),
    "a/s0/subagents/agent-a.jsonl": helper.text(),
    "a/s0/subagents/agent-a.meta.json": '{"agentType":"general-purpose"}',
    "a/long.jsonl": long.text(),
    "a/twin.jsonl": sessions[4].text().replaceAll(
      '"sessionId":"s4"',
      '"sessionId":"twin"',
    ),
  });
  const { path, stdout } = await writePage(["history", dir, ...PERIOD]);
  await using browser = await openPage(path);
  const { sees, click, texts } = browser;

  await t.step("a session that is all copies is not on it", () => {
    const { index, details } = dataIn(path);
    assertEquals([index.sessions.length, details.length], [6, 6]);
    assertEquals(index.leftOut.filter((text) => /session/.test(text)), []);
  });

  await t.step(
    "what one command cuts is a step for sure savings and one for the rest, as in the terminal",
    async () => {
      const steps = [
        ...stdout.replace(/\s+/g, " ").matchAll(
          /\d\. (Turn off .+?): .+? ((?:Saves about|It cost) \S+)/g,
        ),
      ];
      const cuts = (await texts("#advice > .findings > li")).filter((text) =>
        text.startsWith("Never used")
      );
      assertEquals(
        cuts.map((text, at) =>
          steps[at].slice(1).map((words) => text.includes(words))
        ),
        [[true, true], [true, true]],
      );
      assertMatch(steps[0][0], /weather.*Saves about/);
      assertMatch(steps[0][1], /soil/);
    },
  );

  await t.step(
    "a limit's prompt names the figure that its link leads to",
    async () => {
      await click("#limits summary");
      const [, cost] = /(\$[\d.]+) with its 1 turn outside/.exec(
        await sees("#limits li", "Graft them all."),
      );
      await click("#limits li a");
      await sees("#chosen h2", `3 turns ${cost}`);
    },
  );

  await t.step("advice on a subagent's model leads to its turns", async () => {
    await browser.open(path);
    await click("#advice h3 a", "general-purpose");
    await sees("#breakdown [aria-current] .what", "general-purpose");
  });
  assertEquals(browser.trouble, []);
});

Deno.test("a limit lists a prompt that has no time", async () => {
  const session = transcript().open("Graft the medlar.").chat(1).answer();
  delete session.lines[0].timestamp;
  session.lines.push(refusal("s1", DAY + HOUR, DAY + 2 * HOUR));
  const dir = scratch({ "a/s1.jsonl": session.text() });
  const { path } = await writePage(["history", dir, ...PERIOD]);
  await using browser = await openPage(path);
  await browser.click("#limits summary", "2 turns");
  await browser.sees("#limits li", /Graft the medlar\..*no date · 1 turn/s);
  await browser.click("#limits li a", "Graft the medlar.");
  await browser.sees("#chosen", /^1 turn .*you typed: Graft the medlar/s);
  assertEquals(browser.trouble, []);
});

Deno.test("an item of several runs names its run in full, as the terminal does", async () => {
  const ids = ["2026-12-01T09-00-00-000Z", "2026-12-02T09-00-00-000Z"];
  const dir = scratch();
  for (const id of ids) {
    const run = writtenRun({ usage: { input_tokens: 900, output_tokens: 9 } });
    for (const { name } of Deno.readDirSync(run)) {
      Deno.renameSync(join(run, name), join(dir, name.replace("-a", `-${id}`)));
    }
  }
  const { path } = await writePage(["report", dir, "--all"]);
  await using browser = await openPage(path);
  await browser.open(path, { view: "explore", kind: "user" });
  for (const id of ids) await browser.sees("#found td small", `run ${id}`);
});

Deno.test("without text, the answers hold no folder, branch or typed word", async () => {
  const args = ["history", history(), ...PERIOD, "--compare"];
  const [whole, bare] = await Promise.all(
    [[], ["--no-text"]].map(async (flags) =>
      JSON.stringify(dataIn((await writePage([...args, ...flags])).path))
    ),
  );
  const words = ["orchard", "sloe", "pruning", "digging", "quince", "medlar"];
  assertEquals(words.filter((word) => whole.includes(word)), words);
  assertEquals(words.filter((word) => bare.includes(word)), []);
});
