// Finding things on the page of many sessions, and trusting its figures.
import { assertEquals, assertMatch } from "@std/assert";
import { LARGEST_IN_CONVERSATION } from "../../limits.ts";
import { formatDollars } from "../../lib/format/money.ts";
import { openPage } from "../support/browser.js";
import { startLive, writePage } from "../support/page.js";
import { scratch } from "../support/process.js";
import { example, prose, reminder, text } from "../support/requests.js";
import { DAY, historyOf, SINCE, transcript } from "../support/transcripts.js";

const SKILLS = Array.from({ length: 60 }, (_, at) => `graft-${at}`);

/** `busy` reads more files than the index lists of one session, and the smallest first. */
function history() {
  const setup = example();
  const list = SKILLS.map((name) => `- ${name}: ${prose(80)}`).join("\n");
  setup.messages[0].content.unshift(text(reminder(
    `The following skills are available for use with the Skill tool:\n\n${list}`,
  )));
  const busy = transcript({ id: "busy", setup }).open("Read the orchard.")
    .use("Read", { file_path: "/src/pip.ts" }, "one pip");
  for (let at = 0; at < LARGEST_IN_CONVERSATION + 10; at++) {
    busy.use("Read", { file_path: `/src/tree${at}.ts` }, prose(900, at));
  }
  // The largest result, which few turns carry.
  busy.use("Bash", { command: "make perry" }, prose(120_000, 9));
  const loud = transcript({ id: "loud", start: DAY + 864e5 }).open("Build it.")
    .use("Bash", { command: "make cider" }, prose(90_000, 7)).chat(20);
  return scratch({
    "a/busy.jsonl": busy.answer().text(),
    "a/loud.jsonl": loud.answer().text(),
  });
}

Deno.test("searching and listing across sessions", async (t) => {
  const args = ["history", history(), ...SINCE];
  const { path } = await writePage(args);
  await using live = await startLive(args, { limitMs: 300_000 });
  await using browser = await openPage(path);
  const { page, open, sees, click, texts } = browser;

  for (const [name, where] of [["a file", path], ["--live", live.url]]) {
    await t.step(`${name}: a small file of one session is found`, async () => {
      await open(where, { view: "explore" });
      await page.keyboard.type("/pip.ts");
      await sees("main [role=status]", /^Found [1-9] items?: /);
      await click("#found a", "Files");
      await sees("dialog pre", "one pip");
    });
  }

  await t.step("the costliest single items are one ranked list", async () => {
    await open(path, { view: "explore" });
    await click(".switch a", "Costliest items");
    await sees("main [role=status]", "by itself");
    assertMatch((await texts("#found td.name"))[0], /^make cider/);
    const costs = (await texts("#found td:nth-last-child(2)"))
      .map((cell) => Number(cell.slice(1)));
    assertEquals([costs.length, costs], [50, costs.toSorted((a, b) => b - a)]);
  });

  await t.step("the examples under a finding are the largest", async () => {
    await open(path);
    await click("#advice summary", "not in your hands");
    assertEquals(await texts("#advice .note a[title^=Bash]"), [
      "Bash make perry",
      "Bash make cider",
    ]);
  });

  await t.step("tool results point to what Read returned", async () => {
    await open(path, { view: "explore", kind: "result" });
    await click(".pointer a");
    await sees("#found a", "tree0.ts");
  });

  await t.step("the search box of Sessions filters", async () => {
    await open(path);
    await click("nav a", "Sessions");
    await sees("#found");
    await page.keyboard.type("/build");
    await sees("h2", /^1 session /);
    await page.keyboard.press("Enter");
    await sees("h1", "Session loud");
  });

  await t.step("Previous and Next keep their place and the focus", async () => {
    await open(path, { view: "timeline", session: "loud", turn: 1 });
    await sees("dialog h2", "Turn 1");
    const focused = () =>
      page.$eval(":focus", (link) => {
        const { x, y } = link.getBoundingClientRect();
        return [link.innerText, x, y];
      });
    const entries = await page.evaluate("history.length");
    for (const [label, turns] of [["Next", [2, 3]], ["Previous", [2, 1, 1]]]) {
      await page.focus(`.steps a:${label === "Next" ? "last" : "first"}-child`);
      const before = await focused();
      for (const turn of turns) {
        await page.keyboard.press("Enter");
        await sees("dialog h2", `Turn ${turn}`);
        assertEquals(await focused(), before);
      }
    }
    assertEquals(await page.evaluate("history.length"), entries);
  });

  await t.step("on a phone, the unused skills are one list", async () => {
    await page.setViewport({ width: 390, height: 800 });
    await open(path, { view: "explore", kind: "skill" });
    await click(".switch a", "Never used");
    await sees("main [role=status]", "never used");
    const listed = (await texts("#found td.name")).map((row) =>
      row.split(/\s/)[0]
    );
    assertEquals(SKILLS.filter((name) => !listed.includes(name)), []);
  });

  assertEquals(browser.trouble, []);
});

Deno.test("a search says what the page had no room for", async () => {
  const { path } = await writePage(["history", history(), ...SINCE]);
  // As the page is when a session did not fit.
  Deno.writeTextFileSync(
    path,
    Deno.readTextFileSync(path).replace(
      /(id="details">\{)"busy":"[^"]+",/,
      "$1",
    ),
  );
  await using browser = await openPage(path);
  await browser.open(path, { view: "explore", find: "pip.ts" });
  await browser.sees(
    "main [role=status]",
    /Not searched, for lack of room: .* 1 session\. --live searches/,
  );
});

Deno.test("a cost with estimates, and what was not recorded, are those of --json", async () => {
  const session = transcript({ recorded: false }).open(prose(30_000))
    .use("Bash", { command: "make" }, prose(9000)).ask(prose(9000, 2)).chat(9);
  const dir = scratch({ "a/s1.jsonl": session.answer().text() });
  const { owner } = await historyOf(dir);
  const { path } = await writePage(["history", dir, ...SINCE]);
  await using browser = await openPage(path);
  await browser.sees("#kinds li", /What you typed or pasted\s+~/);
  const [user, unsized] = ["user", "unsized"].map((name) =>
    owner.find((line) => line.name === name)
  );
  for (
    const [kind, figure] of [
      ["user", `~${formatDollars(user.cost_usd)}`],
      ["unrecorded", formatDollars(unsized.not_recorded_cost_usd)],
    ]
  ) {
    await browser.open(path, { view: "explore", kind });
    const facts = await browser.sees(".facts", figure);
    assertEquals(facts.match(/~?\$[\d.]+|_usd/g), [figure]);
  }
  await browser.open(path, { view: "explore" });
  await browser.sees("#found tr", /What you typed or pasted.*~\$/s);
});

Deno.test("what an older client left out is called not recorded, and not free", async () => {
  const session = transcript({ recorded: false }).open().chat(3);
  const dir = scratch({ "a/s1.jsonl": session.text() });
  const { path } = await writePage(["history", dir, ...SINCE]);
  await using browser = await openPage(path);
  await browser.sees(
    "#kinds li:first-child",
    /not recorded.*claudetto-capture --dry-run/s,
  );
  await browser.sees("#kinds li", /MCP tools\s+Not recorded/);
  await browser.sees("#kinds li", /memory files\s+Not recorded/);
  for (
    const route of [{}, { view: "explore" }, { view: "timeline" }, { turn: 2 }]
  ) {
    await browser.open(path, route);
    const shown = await browser.sees(
      route.turn ? "dialog" : "main",
      "not recorded",
    );
    assertEquals(/\b(owners?|basis)\b|Unsized/.exec(shown), null);
  }
});

Deno.test("no view shows a model with no price as free", async () => {
  const session = (id, model) =>
    transcript({ id, model }).open(`Ask ${model}.`)
      .use("Read", { file_path: `/src/${id}.ts` }, prose(4000)).wait(10).chat(2)
      .text();
  const { path } = await writePage([
    "history",
    scratch({
      "a/known.jsonl": session("known", "claude-opus-5-6"),
      "a/novel.jsonl": session("novel", "unheard-of"),
    }),
    ...SINCE,
  ]);
  await using browser = await openPage(path);
  for (
    const [route, expected] of [
      [{}, "At least $"],
      [
        { view: "sessions", group: "model" },
        /unheard-of\s+unknown 50.0%\s.* tokens/,
      ],
      [
        { view: "sessions", group: "model", by: "tokens" },
        /unheard-of\s.* tokens 50.0%\s.*cost: unknown/,
      ],
      [{ view: "explore", by: "cost" }, "≥$"],
      [{ view: "explore", kind: "file" }, /novel\.ts.*unknown/s],
      [{ session: "novel" }, "Unknown"],
      [{ session: "novel", view: "timeline" }, "unknown"],
      [{ session: "novel", turn: 2 }, /Turn 2.*Cost\nunknown/s],
      [{ session: "novel", part: 0 }, /Cost\nunknown\n[\d,]+ tokens in all/],
    ]
  ) {
    await browser.open(path, route);
    const shown = await browser.sees("main, dialog", expected);
    assertEquals(
      /\$0\.00(?!\d)|unknown\s+0\.0%|≥</i.exec(shown),
      null,
      JSON.stringify(route),
    );
  }
});
