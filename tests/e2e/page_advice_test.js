// The page's advice, in a browser, beside the terminal's.
import {
  assert,
  assertAlmostEquals,
  assertEquals,
  assertMatch,
} from "@std/assert";
import { openPage } from "../support/browser.js";
import { EXAMPLE_HISTORY } from "../support/example_history.js";
import { writePage } from "../support/page.js";
import { scratch } from "../support/process.js";
import { SINCE, transcript } from "../support/transcripts.js";

const flat = (text) => text.replace(/\s+/g, " ");
const dollarsIn = (text) => Number(/\$([\d.]+)/.exec(text)[1]);

Deno.test("the page gives the terminal's advice", async (t) => {
  const { path, stdout } = await writePage([
    "history",
    EXAMPLE_HISTORY,
    ...SINCE,
  ]);
  await using browser = await openPage(path);
  const { page, sees, texts, click } = browser;
  const screen = flat(stdout);

  await t.step(
    "its steps come in the same order, each as a saving or a cost",
    async () => {
      const FIGURE = /(?:Saves about|It cost) \$[\d.]*\d/g;
      const shown = flat(
        (await texts("#advice > .findings .figure")).join(" "),
      );
      const printed = screen.match(FIGURE);
      assert(printed.some((figure) => figure.startsWith("It cost")));
      assertEquals(shown.match(FIGURE).slice(0, printed.length), printed);
    },
  );

  await t.step("it says whether an earlier change paid", async () => {
    const sentence = await sees(
      "#outcomes p",
      /^Shortening .* has saved about/,
    );
    assert(screen.includes(sentence), sentence);
  });

  await t.step(
    "each reason for no action has the figure of its rows",
    async () => {
      await page.$$eval(
        ".reason",
        (all) => all.forEach((one) => one.open = true),
      );
      const groups = await page.$$eval(
        ".reason",
        (all) =>
          all.map((one) =>
            [...one.querySelectorAll("summary, .figure, .rest")].map((
              { innerText },
            ) => innerText)
          ),
      );
      assertEquals(groups.length, 3);
      for (const [heading, ...rows] of groups) {
        assert(screen.includes(heading.replace("A cost of ", "")), heading);
        const sum = rows.map(dollarsIn).reduce((a, b) => a + b);
        assertAlmostEquals(sum, dollarsIn(heading), 0.011);
      }
    },
  );

  await t.step(
    "each kind of cost over a tenth of the bill says what moves it",
    async () => {
      for (const row of await texts("#kinds li")) {
        const share = Number(/([\d.]+)%/.exec(row)[1]);
        assertEquals(row.includes("What moves it: "), share > 10, row);
      }
      assertEquals(await browser.violations(), []);
    },
  );

  await t.step(
    "an old client's setting can be copied, and what it did not record has a size",
    async () => {
      const fields = { version: "2.1.100" };
      const old = transcript({ recorded: false, fields }).ask("Go.").chat(9, 10)
        .answer();
      const written = await writePage([
        "history",
        scratch({ "shop/s1.jsonl": old.text() }),
        ...SINCE,
      ]);
      await browser.open(written.path);
      await page.evaluate(() =>
        navigator.clipboard.writeText = (text) => globalThis.copied = text
      );
      await sees(".action", "Update Claude Code to 2.1.242");
      await click(".action button", "Copy");
      assertEquals(await page.evaluate("copied"), '{"promptCacheTtl":"1h"}');

      const [size] = /About [\d,]+ tokens at the start of every turn/.exec(
        written.stdout,
      );
      const first =
        old.lines.find(({ type }) => type === "assistant").message.usage;
      const tokens = Number(size.replace(/\D/g, ""));
      assertAlmostEquals(
        tokens,
        first.cache_creation_input_tokens,
        0.05 * tokens,
      );
      assertMatch(
        await sees("#kinds li", size),
        /^Tools and instructions, not recorded/,
      );
    },
  );
});
