// A live page keeps the reader's place as sessions come and grow, and says when its command has stopped.
import { assertEquals, assertMatch, assertNotEquals } from "@std/assert";
import { delay } from "@std/async/delay";
import { join } from "@std/path";
import { PAGE_SCRIPT } from "../../limits.ts";
import { openPage } from "../support/browser.js";
import { fakeApi } from "../support/fake_api.js";
import { startLive } from "../support/page.js";
import { scratch, until } from "../support/process.js";
import { call, text } from "../support/requests.js";
import { converse, richSetup, TASK } from "../support/session.js";
import { freePort } from "../support/sockets.js";
import { transcript } from "../support/transcripts.js";

const LONG = { limitMs: 300_000 };

Deno.test("an open turn stays open while the real client's subagents write earlier ones", async () => {
  const setup = richSetup();
  Deno.mkdirSync(setup.projects, { recursive: true });
  const tasks = ["slow", "quick"].map((name) => ({
    ...TASK,
    description: `the ${name} count`,
    prompt: `Make the ${name} count.`,
  }));
  const taskOf = ({ messages }) =>
    tasks.find(({ prompt }) => JSON.stringify(messages[0]).includes(prompt));
  const isFirst = ({ messages }) =>
    !messages.some(({ role }) => role === "assistant");
  const [slowAsked, slowMayAnswer] = [0, 1].map(() => Promise.withResolvers());
  using fake = fakeApi({
    say(body) {
      if (!isFirst(body) || !body.tools?.length) return [text("Nine.")];
      const file_path = join(setup.cwd, "src/pear.txt");
      return taskOf(body)
        ? [call(`toolu_${tasks.indexOf(taskOf(body))}`, "Read", { file_path })]
        : tasks.map((task, at) => call(`toolu_agent_${at}`, "Agent", task));
    },
    // The slow subagent asks before the quick one's second turn, and is answered after it.
    onMessage({ body }) {
      if (taskOf(body) === tasks[1]) return slowAsked.promise;
      if (taskOf(body) !== tasks[0]) return;
      slowAsked.resolve();
      return slowMayAnswer.promise;
    },
  });
  await using live = await startLive(["history", setup.projects], LONG);
  await using browser = await openPage(live.url);
  const { page, sees, click } = browser;
  const opened = async () => (await sees(".drawer")).replace(/turn \d/gi, "");
  const working = converse(fake.url, setup, ["Count the ladders twice."]);
  let heading, before;
  try {
    await page.waitForSelector(".facts", { timeout: 120_000 });
    await click("nav a", "Timeline");
    await sees(".conversations h2", /the quick count.*2 turns/s);
    // A link from a finding or an item names the turn by its number.
    await page.evaluate("location.hash += '&turn=3'");
    [heading, before] = [await sees("dialog h2"), await opened()];
    assertMatch(before, /Subagent: the quick count.*New in this/s);
  } finally {
    slowMayAnswer.resolve();
    await working;
  }
  await sees(".conversations h2", /the slow count.*2 turns/s);
  assertNotEquals(await sees("dialog h2"), heading);
  const place = (shown) =>
    /Subagent: .*|New in this.*\n+.*\n.*/g[Symbol.match](shown);
  assertEquals(
    place(await opened()).map(withoutSizes),
    place(before).map(withoutSizes),
  );

  const renumbered = await sees("dialog h2");
  await page.reload();
  assertEquals(await sees("dialog h2"), renumbered);
  await sees("dialog", "Subagent: the quick count");
  assertEquals(browser.trouble, []);
});

/** Sizes are shares of the bills, so later turns can change them a little. */
function withoutSizes(shown) {
  return shown.replace(/[\d,]+/g, "");
}

Deno.test("a live page of one session", async (t) => {
  const running = (id, words) =>
    transcript({ id, start: Date.now() - 60_000 }).open(words)
      .use("Bash", { command: "count" }, "nine ladders").answer().text();
  const dir = scratch({ "a/s1.jsonl": running("s1", "Sort the pears.") });
  const args = ["history", dir, "--port", `${freePort()}`];
  await using live = await startLive(args, LONG);
  await using browser = await openPage(live.url);
  const { page, sees, click, texts } = browser;
  const STOPPED = /has stopped.*open the new address/;

  await t.step("stays on it when a second one starts", async () => {
    await sees("h1", "Sort the pears.");
    const scroll = await page.evaluate("scrollTo(0, 200), scrollY");
    Deno.writeTextFileSync(join(dir, "a/s2.jsonl"), running("s2", "Press."));
    await sees("header .crumbs", "All sessions");
    await sees("h1", "Sort the pears.");
    assertEquals([scroll, await page.evaluate("scrollY")], [200, 200]);
    assertEquals(browser.trouble, []);
  });

  await t.step(
    "says that the command has stopped, wherever the reader goes",
    async () => {
      await click("#kinds .largest a", "Bash");
      await sees("dialog pre");
      await page.goBack();
      await sees("h1", "Running");
      await live.stop("SIGINT");
      await sees("header", STOPPED);
      assertEquals(await texts(".live"), []);
      await page.goForward();
      await sees("dialog .callout", STOPPED);
      await page.evaluate("location.hash = 'view=explore&find=count'");
      await sees("main [role=status]", STOPPED);
      await page.evaluate("location.hash = 'session=s2'");
      await sees("main .callout", STOPPED);
    },
  );

  await t.step("stops asking a command that was started again", async () => {
    const statuses = [];
    page.on("response", (response) => statuses.push(response.status()));
    await using again = await startLive(args, LONG);
    await until(() => statuses.length);
    // Requests that were under way still end.
    await delay(PAGE_SCRIPT.retryMs);
    const refusals = statuses.length;
    await delay(2 * PAGE_SCRIPT.retryMs);
    assertEquals(statuses, Array(refusals).fill(403));
    await sees("header", STOPPED);
    await browser.open(again.url);
    await sees("header .status", /^Live$/);
  });
});
