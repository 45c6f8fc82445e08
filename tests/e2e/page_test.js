import {
  assert,
  assertEquals,
  assertMatch,
  assertNotEquals,
  assertStringIncludes,
} from "@std/assert";
import { join } from "@std/path";
import { PAGE_TEXT } from "../../limits.ts";
import { CHROMIUM, openPage } from "../support/browser.js";
import { cli, scratch } from "../support/process.js";
import {
  longConversation,
  memoryFile,
  prose,
  reminder,
  text,
  tool,
} from "../support/requests.js";
import { exampleAfter, recordRun, writtenRun } from "../support/runs.js";

const MARKUP = `"'></pre></template></script><img src=x onerror=alert(1)><!--`;

Deno.test(
  "the page loads nothing, opens a part by click or key, and keeps markup as text",
  { ignore: !CHROMIUM },
  async () => {
    const bodies = [1, 2, 3].map(exampleAfter);
    for (const { tools, messages } of bodies) {
      tools.push(tool(MARKUP, 4000));
      messages[0].content.unshift(
        text(reminder(memoryFile(`/${MARKUP}/CLAUDE.md`, prose(900)))),
      );
      messages[3].content[0].content = `\n${MARKUP} ${prose(2000)}`;
    }
    bodies[2].tools.at(-1).description += " Changed.";
    const path = join(scratch(), "run.html");
    assertEquals(
      (await cli(["report", await recordRun(bodies), "--html", path])).code,
      0,
    );
    assertEquals(Deno.statSync(path).mode & 0o777, 0o600);

    await using browser = await openPage(path);
    const { page, trouble } = browser;
    const shown = (selector) =>
      page.$eval(selector, (node) => node.textContent);
    assertStringIncludes(await shown(".cuts"), `tool:${MARKUP}`);
    assertStringIncludes(await shown("main"), `memory:/${MARKUP}/CLAUDE.md`);
    assertEquals((await page.$$(".growth > div:nth-child(3) .miss")).length, 1);

    await page.click('[aria-label^="Read src/price.ts (result)"]');
    assert((await shown("dialog[open] pre")).startsWith(`\n${MARKUP}`));
    await page.keyboard.press("Escape");
    await page.reload();
    await page.keyboard.press("Tab");
    await page.keyboard.press("Enter");
    assertEquals(await shown("dialog[open] h2"), MARKUP);
    assertEquals([(await page.$$("img")).length, trouble], [0, []]);

    const paper = async (value) => {
      await page.emulateMediaFeatures([{
        name: "prefers-color-scheme",
        value,
      }]);
      return page.$eval(
        "body",
        (body) => getComputedStyle(body).backgroundColor,
      );
    };
    assertNotEquals(await paper("light"), await paper("dark"));
    await page.setViewport({ width: 360, height: 700 });
    assertEquals(
      await page.$eval("html", (html) => html.scrollWidth - html.clientWidth),
      0,
    );
  },
);

Deno.test("the page replaces an older one, but no other file, and is not written through a link", async () => {
  const cwd = scratch({ "old.html": "old", mine: "mine" });
  Deno.symlinkSync("mine", join(cwd, "link.html"));
  const write = (name) =>
    cli(["report", writtenRun({ usage: null }), "--html", name], { cwd });
  assertEquals([
    (await write("old.html")).code,
    (await write("link.html")).code,
    (await write("mine")).code,
  ], [0, 1, 1]);
  assertMatch(Deno.readTextFileSync(join(cwd, "old.html")), /^<!doctype html>/);
  assertEquals(Deno.readTextFileSync(join(cwd, "mine")), "mine");
});

Deno.test("a page keeps to its room for text, however much markup swells it", async () => {
  const body = longConversation(60, 9);
  for (const [index, { content: [block] }] of body.messages.entries()) {
    if (block.tool_use_id) block.content = `${index} ${'"'.repeat(40_000)}`;
  }
  const onCount = ({ bytes }) => Response.json({ input_tokens: bytes.length });
  const path = join(scratch(), "run.html");
  await cli([
    "report",
    await recordRun([body], [], { onCount }),
    "--html",
    path,
  ]);
  const share = Deno.statSync(path).size / PAGE_TEXT.bytes;
  assert(share > 0.5 && share < 1.05, `${share}`);
});
