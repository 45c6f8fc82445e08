// The written page, as a reader uses it in Chromium.
import {
  assert,
  assertEquals,
  assertMatch,
  assertNotEquals,
  assertStringIncludes,
} from "@std/assert";
import { openPage } from "../support/browser.js";
import { writePage } from "../support/page.js";
import { scratch, until } from "../support/process.js";
import {
  example,
  memoryFile,
  prose,
  reminder,
  text,
  tool,
} from "../support/requests.js";
import { writtenRun } from "../support/runs.js";
import { DAY, SINCE, transcript } from "../support/transcripts.js";

const MARKUP = `"'></pre></script><img src=x onerror=alert(1)><!--`;
const FOLDER = "/home/dev/orchard/packages/storefront/src/components";
const FILES = [
  "price_list.ts",
  "ShoppingCart.tsx",
  "crate-labels.ts",
  "tax.ts",
];
const lines = (count, seed) =>
  Array.from({ length: count }, (_, at) => prose(60, seed + at)).join("\n");

/** Three sessions. `long` has markup everywhere, a miss, a subagent and a compaction. */
function history() {
  const setup = example();
  setup.tools.push(tool(MARKUP, 4000));
  setup.messages[0].content.unshift(
    text(
      reminder(
        memoryFile(
          `/${MARKUP}/CLAUDE.md`,
          `# ${MARKUP}\n${prose(900)}\n\n## Grafting rules\n${prose(700)}`,
        ),
      ),
    ),
  );
  const long = transcript({ id: "long", setup }).open(MARKUP);
  FILES.forEach((name, at) =>
    long.use("Read", { file_path: `${FOLDER}/${name}` }, lines(200, 1000 * at))
  );
  long.use("Bash", { command: MARKUP }, `\n${MARKUP}\n${lines(300, 9000)}`)
    .wait(10).chat(8).answer();
  const agent = transcript({ id: "long", agent: "a1", start: DAY + 1e6 }).open(
    "Count them.",
  ).chat(1).answer();
  const after = transcript({
    id: "long",
    start: DAY + 2e6,
    setup: { ...setup, messages: [] },
  })
    .open(
      "This session is being continued from a previous conversation. Pears.",
    ).answer();
  const other = (id, project, days) =>
    transcript({ id, project, start: DAY + days * 864e5 }).open(
      `Work on ${id}.`,
    ).chat(2, 10).answer().text();
  return scratch({
    "a/long.jsonl": long.text() + after.text().replaceAll(/_long_/g, "_later_"),
    "a/long/subagents/agent-a1.jsonl": agent.text(),
    "a/long/subagents/agent-a1.meta.json":
      '{"description":"count the ladders"}',
    "a/plums.jsonl": `${
      other("plums", "/home/dev/orchard", 1)
    }{"type":"assistant","cut off\n`,
    "b/cider.jsonl": other("cider", "/home/dev/press", 2),
  });
}

Deno.test("the page of a history", async (t) => {
  const { path, stdout } = await writePage(["history", history(), ...SINCE]);
  await using browser = await openPage(path);
  const { page, sees, click, texts, gone } = browser;
  const open = (route) => browser.open(path, { session: "long", ...route });
  const press = async (...keys) => {
    for (const key of keys) await page.keyboard.press(key);
  };
  const dollars = (text) => Number(/\$([\d.]+)/.exec(text)[1]);

  await t.step(
    "opens with warnings, then costs that add up to the table's headline",
    async () => {
      await sees(
        "main > :first-child",
        "1 line in 1 session could not be used",
      );
      const headline = dollars(await sees(".facts dd"));
      const rows = (await texts("#kinds li b")).map(dollars);
      assertEquals([dollars(stdout), dollars(await sees(".total"))], [
        headline,
        headline,
      ]);
      assert(
        Math.abs(rows.reduce((a, b) => a + b) - headline) < 0.015,
        `${rows}`,
      );
      await sees("#kinds li", /^Claude's output/);
    },
  );

  await t.step(
    "a finding has a setting to copy, and leads to its part",
    async () => {
      await page.evaluate(() =>
        navigator.clipboard.writeText = (text) => globalThis.copied = text
      );
      await click(".findings li:has(.setting + p + .setting) button", "Copy");
      assertEquals(JSON.parse(await page.evaluate("copied")), {
        promptCacheTtl: "1h",
      });
      await sees(
        ".findings .action:has(.setting + p + .setting)",
        /to ~\/\.claude\/settings\.json\. Or run\s+claudetto-capture trim --apply cache_ttl --scope user --write/,
      );
      await click("#advice summary", "not in your hands");
      await sees(".findings p", /The largest: Bash \S.* \([\d,]+ tokens\)/);
      await click(".findings a[title^=Bash]");
      assert((await sees("dialog pre")).startsWith(`\n${MARKUP}\n`));
    },
  );

  await t.step(
    "a tool result says at which turn it entered, and leads there",
    async () => {
      assertMatch(
        await sees("dialog .facts"),
        /Size\n[\d,]+ tokens\nBilled.*Entered at\nturn 6\nSent with\n9 turns/s,
      );
      await click("dialog a", "turn 6");
      await sees("dialog section", /^New in this turn.*Bash .*\(result\)/s);
    },
  );

  await t.step(
    "sessions are listed by day and project, and each opens",
    async () => {
      await browser.open(path, { view: "sessions" });
      const listed = (...names) =>
        until(async () =>
          String(await texts("#found td.name small")) === String(names)
        );
      await listed("press", "orchard", "orchard");
      await click("#breakdown .ranks a", "orchard");
      await listed("orchard", "orchard");
      await click(".bars a:nth-child(2)");
      await listed("orchard");
      await click("#found a", "Work on plums.");
      await sees("h1", "Session plums");
      await page.goBack();
      await listed("orchard");
    },
  );

  await t.step(
    "what every session sends is one row among all sessions",
    async () => {
      await browser.open(path, {
        view: "explore",
        kind: "tool",
        owner: "Read",
      });
      await click("#found a", "3 of this name");
      await sees("dialog", /3 items of this name.*Sent with/s);
    },
  );

  await t.step(
    "conversations go by name, with misses and compactions marked",
    async () => {
      await open({ view: "timeline" });
      assertEquals(await texts(".conversations .tag"), [
        "Main",
        "Main, after a compaction",
        "Subagent",
      ]);
      await sees(".conversations h2", /Subagent count the ladders/);
      const marked = (mark) =>
        page.$$eval(
          `.bars a:has(.${mark})`,
          (all) => all.map((bar) => bar.ariaLabel.split(" · ")[0]),
        );
      assertEquals([await marked("miss"), await marked("compacted")], [[
        "Turn 6",
      ], ["Turn 17"]]);
    },
  );

  await t.step(
    "a bar or a miss opens its turn, by click or by key",
    async () => {
      await click(".bars a:nth-child(3)");
      await sees("dialog h2", "Turn 3");
      await press("Escape");
      await gone("dialog");
      await press("ArrowRight", "Enter");
      await sees("dialog h2", "Turn 4");
      await press("Escape");
      await gone("dialog");
      await press("Tab", "Enter");
      await sees(
        "dialog .callout",
        "the cache had expired, after a pause of 10 min",
      );
      await open({ view: "timeline" });
      await page.focus("header nav a:last-child");
      await press("Tab", "Enter");
      await sees("dialog h2", "Turn 1");
    },
  );

  await t.step(
    "the map names files and sections whole, and zooms to them",
    async () => {
      await open({ view: "explore" });
      const labels = async () =>
        (await texts(".map b")).map((label) => label.replaceAll("\n", ""));
      await sees(".map b", "tax.ts");
      const top = await labels();
      assertEquals(FILES.filter((name) => !top.includes(name)), []);
      const cut = await page.$$eval(
        ".map a",
        (all) =>
          all.filter((tile) => tile.scrollWidth > tile.clientWidth).length,
      );
      assertEquals(cut, 0);
      await page.hover(".map .tile.kind-file");
      await sees("tr.lit", "Files");
      await open({
        view: "explore",
        kind: "memory",
        owner: `/${MARKUP}/CLAUDE.md`,
      });
      await sees(".map b", /^Grafting\srules$/);
    },
  );

  await t.step("the list sorts, and a reload keeps the place", async () => {
    await open({ view: "explore", kind: "file" });
    await click("th a", "Name");
    await sees("th[aria-sort=ascending]", "Name");
    await page.reload();
    await sees("#found");
    assertEquals(
      (await texts("#found td.name")).map((row) => row.split(" ")[0]),
      [2, 0, 1, 3].map((at) => FILES[at]),
    );
  });

  await t.step("a memory section is a few keys away", async () => {
    await open({ view: "explore" });
    await page.keyboard.type("/grafting\n");
    await sees("dialog h2", "CLAUDE.md > Grafting rules");
  });

  await t.step(
    "PageDown scrolls the text of a part that was opened by key",
    async () => {
      await open({ view: "explore" });
      await page.keyboard.type("/tax.ts\n");
      await sees("dialog pre");
      await press("PageDown");
      await until(() =>
        page.$eval(".drawer", (drawer) => drawer.scrollTop > 300)
      );
      assertEquals(await page.evaluate("scrollY"), 0);
    },
  );

  await t.step(
    "a double-click leaves a part open, and Back closes it",
    async () => {
      await open({ view: "explore" });
      await click(".map .tile.kind-file", "", { count: 2, delay: 60 });
      await sees("dialog pre");
      await page.goBack();
      await gone("dialog");
      await sees("h2", "Everything");
    },
  );

  for (const width of [1280, 390]) {
    await t.step(
      `at ${width} px every view fits, passes axe-core, and keeps markup as text`,
      async () => {
        await page.setViewport({ width, height: 800 });
        const views = [
          {},
          { view: "explore" },
          { view: "timeline" },
          { view: "sessions" },
          { turn: 6 },
          { part: 0 },
        ];
        for (const route of views) {
          await open(route);
          await sees(
            route.turn || "part" in route ? "dialog .facts" : "main h2",
          );
          const papers = [];
          for (const scheme of ["dark", "light"]) {
            await browser.scheme(scheme);
            papers.push(
              await page.$eval(
                "body",
                (body) => getComputedStyle(body).backgroundColor,
              ),
            );
            // The narrow layout has the same colours, so one scheme is enough there.
            if (width > 390 || scheme === "light") {
              assertEquals(await browser.violations(), []);
            }
          }
          assertNotEquals(...papers);
          const overflow = await page.$$eval(
            "html, .drawer",
            (all) =>
              all.filter((box) => box.scrollWidth > box.clientWidth).length,
          );
          assertEquals(
            [overflow, await page.$("img")],
            [0, null],
            JSON.stringify(route),
          );
        }
        assertStringIncludes(await sees("h1"), MARKUP.slice(0, 40));
      },
    );
  }

  await t.step(
    "at 390 px the list has every name, and no flag is broken",
    async () => {
      await open({ view: "explore", kind: "file" });
      for (const name of FILES) await sees("#found a", name);
      await open({});
      const heights = await page.$$eval(
        ".word",
        (all) =>
          all.filter((one) => one.innerText.startsWith("-")).map((one) =>
            one.offsetHeight
          ),
      );
      assert(
        heights.length > 1 && heights.every((height) => height < 38),
        `${heights}`,
      );
    },
  );

  assertEquals(browser.trouble, []);
});

Deno.test(
  "a short text that the model repeats has copies and turns, told apart",
  async () => {
    const session = transcript().open();
    for (let turn = 0; turn < 6; turn++) {
      session.use("Bash", {
        command: `echo ${turn}`,
      }, `${turn}`);
    }
    const dir = scratch({ "a/s1.jsonl": session.answer().text() });
    const { path } = await writePage(["history", dir, ...SINCE]);
    await using browser = await openPage(path);
    await browser.open(path, { view: "explore", kind: "assistant" });
    await browser.click("#found a", "Let me look.");
    await browser.sees(
      "dialog .facts",
      /Sent with\n6 turns\nCopies\nUp to 6\n/,
    );

    // With no price and no reply, there are still sizes to explore.
    const bare = await writePage([
      "report",
      writtenRun({ usage: null, model: "unheard-of" }),
    ]);
    for (const view of ["overview", "explore", "timeline"]) {
      await browser.open(bare.path, { view });
      assertEquals(
        /NaN|undefined|Infinity/.exec(
          await browser.sees("main", "What you typed"),
        ),
        null,
      );
    }
    assertEquals(browser.trouble, []);
  },
);
