// Moving about the page: Back, Previous and Next, and what a view says of its own figures.
import { assert, assertEquals, assertMatch } from "@std/assert";
import { formatDollars } from "../../lib/format/money.ts";
import { openPage } from "../support/browser.js";
import { writePage } from "../support/page.js";
import { scratch, until } from "../support/process.js";
import { example, prose } from "../support/requests.js";
import {
  DAY,
  historyOf,
  refusal,
  SINCE,
  transcript,
} from "../support/transcripts.js";

const HOUR = 36e5;
const SUMMARY = "This session is being continued from a previous conversation.";

/** A thread that goes on from a summary, as after a compaction. */
function afterCompaction(options) {
  return transcript({ ...options, setup: { ...example(), messages: [] } })
    .open(`${SUMMARY} ${options.agent ?? "Main"}.`).chat(1).answer().text()
    .replace(/"(line|request|msg|req_msg)_/g, '"later_$1_');
}

/**
 * `long` reads one file many times and hits four limits. Its main conversation
 * and its subagent are both compacted. `old` is from a client that recorded less.
 */
function history() {
  const long = transcript({ id: "long" }).open("Graft the medlar.");
  for (let at = 0; at < 12; at++) {
    long.use("Read", { file_path: "/src/a.go" }, prose(4000, at)).chat(1);
  }
  long.use("Bash", { command: "gofmt a.go" }, "Done.").answer();
  for (const hours of [1, 2, 3, 4]) {
    long.lines.push(
      refusal("long", DAY + HOUR + hours, DAY + (1 + hours) * HOUR),
    );
  }
  const agent = { id: "long", agent: "a" };
  const old = transcript({
    id: "old",
    recorded: false,
    start: DAY + 9 * HOUR,
    model: "claude-haiku-4-5",
  })
    .open().chat(3);
  return scratch({
    "a/long.jsonl": long.text() +
      afterCompaction({ id: "long", start: DAY + 6e5 }),
    "a/long/subagents/agent-a.jsonl":
      transcript({ ...agent, start: DAY + 3e5 }).open("Count.").answer()
        .text() +
      afterCompaction({ ...agent, start: DAY + 9e5 }),
    "a/old.jsonl": old.text(),
    ...Object.fromEntries(Array.from({ length: 55 }, (_, at) => [
      `b/s${at}.jsonl`,
      transcript({
        id: `s${at}`,
        project: "/home/dev/press",
        start: DAY + 24 * HOUR + at,
      })
        .open(`Press ${at}.`).answer().text(),
    ])),
  });
}

Deno.test("moving about a page", async (t) => {
  const dir = history();
  // The browser is in another zone than the command.
  const { path } = await writePage(["history", dir, ...SINCE], {
    env: { TZ: "Pacific/Honolulu" },
  });
  await using browser = await openPage(path);
  const { page, sees, click, texts } = browser;
  const open = (route) => browser.open(path, route);
  await page.setViewport({ width: 1280, height: 500 });
  const place = () =>
    page.evaluate(() => ({
      scroll: scrollY,
      drawerScroll: document.querySelector(".drawer")?.scrollTop,
      folds: [...document.querySelectorAll("details")].map(({ open }) => open),
      links: document.querySelectorAll("li a, td a").length,
      focus: document.activeElement.innerText.slice(0, 80),
    }));

  /** Follows the last link of a kind, waits for `next`, goes back, and expects to be in the same place. */
  async function thereAndBack(links, next) {
    await (await page.$$(links)).at(-1).focus();
    const before = await place();
    assert(before.scroll || before.drawerScroll, "the link is below the fold");
    await page.keyboard.press("Enter");
    await sees(next);
    await page.goBack();
    let after;
    await until(
      async () =>
        JSON.stringify(after = await place()) === JSON.stringify(before),
      () => JSON.stringify({ before, after }),
    );
  }

  await t.step("Back from a session", async () => {
    await open({ view: "sessions" });
    await click("#found + .more");
    await thereAndBack("#found td a", "#now");
  });

  await t.step(
    "Back from a prompt, to a session that must be loaded again",
    async () => {
      await open({ session: "long", group: "prompt" });
      await click("#breakdown .more");
      await thereAndBack("#breakdown li a", "#chosen");
      await thereAndBack("#breakdown li a", "#chosen");
      const before = await place();
      await page.evaluate("location.hash = 'session=old'");
      await sees("h1", "Session old");
      assertEquals((await place()).scroll, 0);
      await page.goBack();
      await until(async () => (await place()).scroll === before.scroll);
    },
  );

  await t.step(
    "Back from a limit's prompt, with a fold of the advice open too",
    async () => {
      await open({});
      await click("#limits .more");
      await click("#advice summary");
      await click("#limits details:last-of-type summary");
      await thereAndBack("#limits details[open] li a", "#chosen");
      assertEquals((await texts("details[open]")).length, 2);
    },
  );

  await t.step("a reload keeps the scroll", async () => {
    await open({ view: "sessions" });
    await page.evaluate("scrollTo(0, 700)");
    await page.reload();
    await until(async () => (await place()).scroll === 700);
  });

  await t.step("Back from an item to its turn", async () => {
    await open({ session: "long", turn: 20 });
    await click("dialog .more");
    await thereAndBack("dialog td a", "dialog .crumbs");
  });

  await t.step("Next and Previous go on across a compaction", async () => {
    await open({ session: "long", view: "timeline" });
    const turns = await page.$$eval(
      ".conversations .bars",
      (all) =>
        all.map((bars) =>
          [...bars.children].map((bar) => bar.ariaLabel.split(" · ")[0])
        ),
    );
    assertEquals(await texts(".conversations .tag"), [
      "Main",
      "Main, after a compaction",
      "Subagent",
      "Subagent, after a compaction",
    ]);
    for (const [before, after] of [turns.slice(0, 2), turns.slice(2)]) {
      await open({
        session: "long",
        turn: before.at(-1).slice("Turn ".length),
      });
      for (const turn of after) {
        await click(".steps a", "Next");
        await sees("dialog h2", turn);
      }
      assertEquals(await texts(".steps [aria-disabled=true]"), ["Next →"]);
      for (const turn of [after[0], before.at(-1)]) {
        await click(".steps a", "Previous");
        await sees("dialog h2", turn);
      }
    }
  });

  await t.step(
    "a search names a file's total, and counts each read once",
    async () => {
      const { owner } = await historyOf(dir);
      const file = owner.find(({ name }) => name === "file:/src/a.go").cost_usd;
      for (const session of ["long", ""]) {
        await open({
          view: "explore",
          session,
          find: "src/a.go",
          kind: "file",
        });
        await sees(
          "[role=status]",
          `Found 1 total and 12 items: ${formatDollars(file)} in all`,
        );
      }
      assertMatch((await texts("#found td.name"))[0], /^a\.go Total of all/);
      assertEquals((await texts("#found .tag")).length, 1);
      await open({ view: "explore", session: "long", find: "a.go" });
      const found = await sees("[role=status]", "Found");
      for (const find of ["./a.go", '"a.go"', "@a.go"]) {
        await open({ view: "explore", session: "long", find });
        await sees("[role=status]", found);
      }
    },
  );

  await t.step("a filtered Cost by says so", async () => {
    await open({ view: "sessions" });
    await click("#breakdown li a", "press");
    await sees("#days .filtered", "Repository: press");
    assertEquals(await texts("#breakdown .filtered"), []);
    await click(".switch a", "Model");
    await sees("#breakdown .filtered", "Filtered by Repository: press");
  });

  await t.step(
    "times are in the zone of the days, whatever the browser's is",
    async () => {
      await page.emulateTimezone("Asia/Tokyo");
      await open({ view: "sessions", day: "2026-11-30" });
      await sees("#found tr", /Graft the medlar.*2026-11-30 23:00/s);
      await sees("footer", "(UTC−10)");
      await open({ session: "long" });
      await sees("#now", "expired at 2026-11-30 23:15");
    },
  );

  assertEquals(browser.trouble, []);
});

Deno.test("a limit says how much of its window the period leaves out", async () => {
  const early = transcript({ id: "early" }).open("Graft them all.")
    .use("Bash", { command: "graft" }, prose(90_000)).answer();
  const late = transcript({ id: "late", start: DAY + 2 * HOUR }).open("Sweep.")
    .answer();
  late.lines.push(refusal("late", DAY + 3 * HOUR, DAY + 4 * HOUR));
  const dir = scratch({
    "a/early.jsonl": early.text(),
    "a/late.jsonl": late.text(),
  });
  const { path } = await writePage([
    "history",
    dir,
    "--since",
    new Date(DAY + HOUR).toISOString(),
  ]);
  await using browser = await openPage(path);
  await browser.click("#limits summary", "3 turns");
  const { run } = await historyOf(dir, "--session", "early");
  const said = await browser.sees(".outside", formatDollars(run.cost_usd));
  assertMatch(said, /in 2 turns\) lies outside.*--last-limit/s);

  // The flags that it gives show the whole window.
  const whole = await writePage([
    "history",
    dir,
    .../--since \S+ --until \S+\d/.exec(said)[0].split(" "),
  ]);
  await browser.open(whole.path);
  await browser.click("#limits summary", "3 turns");
  await browser.sees("#limits li", "Graft them all.");
  assertEquals(await browser.texts(".outside"), []);
});

Deno.test("output that went unreported is told with the output", async () => {
  const session = transcript().open().answer(prose(9000)).ask("Go on.")
    .answer();
  for (const { message } of session.lines) {
    if (message?.usage) message.usage.output_tokens = 1;
  }
  const { path } = await writePage([
    "history",
    scratch({ "a/s1.jsonl": session.text() }),
    ...SINCE,
  ]);
  await using browser = await openPage(path);
  assertMatch(
    await browser.sees(".facts > div", "unreported"),
    /^Output tokens\n2\nPlus about [\d.]+K unreported/,
  );
});

Deno.test("times follow the clocks of the command's zone when they change", async () => {
  const starts = ["2026-11-01T05:50Z", "2026-11-01T06:10Z"];
  const dir = scratch(Object.fromEntries(starts.map((start, at) => [
    `a/s${at}.jsonl`,
    transcript({ id: `s${at}`, start: Date.parse(start) }).open().answer()
      .text(),
  ])));
  const { path } = await writePage(["history", dir, ...SINCE], {
    env: { TZ: "America/New_York" },
  });
  await using browser = await openPage(path);
  await browser.open(path, { view: "sessions" });
  assertEquals(await browser.texts("#found td:nth-child(2)"), [
    "2026-11-01 01:10",
    "2026-11-01 01:50",
  ]);
});
