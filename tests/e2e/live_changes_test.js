// A live page whose transcripts change, and whose server does not always answer.
import { assertEquals } from "@std/assert";
import { join } from "@std/path";
import { FOLLOWED_SESSIONS } from "../../limits.ts";
import { openPage } from "../support/browser.js";
import { startLive } from "../support/page.js";
import { scratch, until } from "../support/process.js";
import { prose } from "../support/requests.js";
import { DAY, SINCE, transcript } from "../support/transcripts.js";

Deno.test("a live page of a history", async (t) => {
  const dir = scratch({ "a/s0/subagents/.keep": "" });
  const save = (name, session) =>
    Deno.writeTextFileSync(join(dir, `a/${name}.jsonl`), session.text());
  /** Appends what `more` adds to a session. */
  function grow(name, session, more) {
    const written = session.text().length;
    const added = more(session).text().slice(written);
    Deno.writeTextFileSync(join(dir, `a/${name}.jsonl`), added, {
      append: true,
    });
  }
  const sessions = Array.from(
    { length: FOLLOWED_SESSIONS + 2 },
    (_, at) =>
      transcript({ id: `s${at}`, start: DAY + at * 36e5 }).open(`Task ${at}.`)
        .chat(1),
  );
  sessions.forEach((session, at) => save(`s${at}`, session));
  save(
    "s0/subagents/agent-a",
    transcript({ id: "s0", agent: "a", start: DAY + 6000 }).open("Count.")
      .use("Bash", { command: "count ladders" }, "nine ladders").answer(),
  );
  await using live = await startLive(["history", dir, ...SINCE], {
    limitMs: 300_000,
  });
  await using browser = await openPage(live.url);
  const { page, sees, click, gone, texts } = browser;
  const open = (route) => browser.open(live.url, route);

  await t.step("a running session and its newest turn are marked", async () => {
    await open({ view: "sessions" });
    await sees("#found a", "Task 0.");
    assertEquals(await page.$("#found .live"), null);
    grow("s0", sessions[0], (one) => one.wait(1).chat(1));
    await click("#found tr:first-child a", "Task 0. Running");
    await sees("h1", "Running");
    await click("nav a", "Timeline");
    const newest = () =>
      page.$$eval(
        ".bars a:has(.newest)",
        (all) => all.map((bar) => bar.ariaLabel.split(" · ")[0]).join(),
      );
    await until(async () => await newest() === "Turn 4");
    grow("s0", sessions[0], (one) => one.chat(1));
    await until(async () => await newest() === "Turn 5");
    await sees("#now", "This conversation holds");
    await open({});
    await click("#running a", "Task 0.");
    await sees("#now", "This conversation holds");
  });

  await t.step("a part keeps its address, whatever is read later", async () => {
    await open({ view: "explore", session: "s0", kind: "result" });
    await click("#found a", "Bash");
    await sees("dialog pre", "nine ladders");
    const [address, name] = [page.url(), await sees("dialog h2")];
    grow(
      "s0",
      sessions[0],
      (one) => one.use("Read", { file_path: "/pear" }, prose(500)).answer(),
    );
    for (const at of sessions.keys()) {
      await open({ session: `s${at}`, view: "timeline" });
      await sees(".bars");
    }
    await page.goto("about:blank");
    await page.goto(address);
    assertEquals(
      [await sees("dialog pre"), await sees("dialog h2")],
      ["nine ladders", name],
    );
  });

  await t.step(
    "it follows a transcript that is rewritten or deleted",
    async () => {
      await open({ view: "explore", session: "s2", kind: "user" });
      await sees("#found a", "Task 2.");
      const path = join(dir, "a/s2.jsonl");
      Deno.writeTextFileSync(
        path,
        sessions[2].text().replaceAll("Task 2.", "Longer work."),
      );
      await sees("h1", "Longer work.");
      save(
        "s2",
        transcript({ id: "s2", start: DAY + 72e5 }).open("Anew.").answer(),
      );
      await click("#found a", "Anew.");
      await sees("dialog pre", "Anew.");

      Deno.removeSync(path);
      await sees("main", "no longer in the folder");
      await click("main a", "See the others");
      await sees("h1", `${sessions.length - 1} sessions`);
    },
  );

  assertEquals(browser.trouble, []);

  await t.step("it says when it is behind, and catches up", async () => {
    await open({ session: "s1", view: "timeline" });
    let fails;
    await page.setRequestInterception(true);
    page.on(
      "request",
      (request) =>
        fails?.test(request.url()) ? request.abort() : request.continue(),
    );
    for (const [at, route] of [/\/index\?/, /\/detail\?/].entries()) {
      await sees("header .status", /^Live$/);
      fails = route;
      grow("s1", sessions[1], (one) => one.chat(1));
      await sees("header .status", /behind.* since .*\d\d:\d\d/);
      assertEquals((await texts(".bars a")).length, 1 + at);
      fails = undefined;
      await sees(`.bars a:nth-child(${2 + at})`);
    }
    await gone("header .callout");
  });
});
