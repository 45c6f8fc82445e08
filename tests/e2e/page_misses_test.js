// The cause of a cache miss, as each view of the page gives it.
import { assertEquals } from "@std/assert";
import { openPage } from "../support/browser.js";
import { writePage } from "../support/page.js";
import { scratch } from "../support/process.js";
import { example, prose, result, tool } from "../support/requests.js";
import { historyOf, SINCE, transcript } from "../support/transcripts.js";

/** After a pause, the client sends an earlier result shortened, and nothing is read from the cache. */
function withEditAfter(minutes) {
  const session = transcript().open()
    .use("Bash", { command: "graft" }, prose(90_000)).chat(2)
    .wait(minutes).answer();
  const { lines } = session;
  const requests = lines.filter(({ type }) => type === "api-request");
  const call = lines.flatMap(({ message }) => message?.content ?? [])
    .find(({ type }) => type === "tool_use");
  const sent = requests.flatMap(({ tail }) => tail);
  const tail = sent.with(sent.indexOf(requests[1].tail.at(-1)), "cleared");
  Object.assign(requests.at(-1), { keep: 0, tail });
  lines.splice(lines.indexOf(requests.at(-1)), 0, {
    type: "api-request-blob",
    hash: "cleared",
    message: { role: "user", content: [result(call.id, "Cleared.")] },
  });
  const { usage } = lines.at(-1).message;
  usage.cache_creation_input_tokens += usage.cache_read_input_tokens;
  usage.cache_read_input_tokens = 0;
  return scratch({ "a/s1.jsonl": session.text() });
}

Deno.test("a miss has one cause on the overview, on the turn that it links to, and on the timeline", async () => {
  const causes = [
    [73, "the cache had expired, after a pause of 73 min"],
    [1, "an earlier message changed"],
  ];
  const pages = await Promise.all(
    causes.map(([minutes]) =>
      writePage(["history", withEditAfter(minutes), ...SINCE])
    ),
  );
  await using browser = await openPage(pages[0].path);
  for (const [at, [, cause]] of causes.entries()) {
    await browser.open(pages[at].path);
    await browser.page.$$eval(
      "details",
      (all) => all.forEach((one) => one.open = true),
    );
    await browser.sees("#advice li:has(.chips)", cause);
    await browser.click("#advice .chips a", "Turn 4");
    await browser.sees("dialog .callout h3", `Cache miss: ${cause}`);
    await browser.open(pages[at].path, { view: "timeline" });
    await browser.sees(".misses a", `Turn 4 ${cause}`);
  }
  assertEquals(browser.trouble, []);
});

Deno.test("a miss right after ToolSearch loaded a tool says that the tools changed", async () => {
  const name = "mcp__weather__frost";
  const setup = example();
  setup.tools.push({ ...tool(name, 400), defer_loading: true });
  const session = transcript({ recorded: false, setup }).open(prose(30_000))
    .chat(1)
    .use("ToolSearch", { query: "frost" }, [{
      type: "tool_reference",
      tool_name: name,
    }])
    .answer().ask("Go on.").answer();
  // Both of the last two turns miss, but only the first follows the load.
  for (const { message } of session.lines.slice(-3)) {
    if (!message.usage) continue;
    message.usage.cache_creation_input_tokens +=
      message.usage.cache_read_input_tokens;
    message.usage.cache_read_input_tokens = 0;
  }
  const dir = scratch({ "a/s1.jsonl": session.text() });
  const { path } = await writePage(["history", dir, ...SINCE]);
  await using browser = await openPage(path);
  await browser.open(path, { view: "timeline" });
  await browser.sees(".misses a", `Turn 3 the tools changed: ${name}`);
  await browser.sees(".misses a", "Turn 4 no cause was found");

  // The server did not connect late, so the advice for that does not apply.
  const { finding } = await historyOf(dir);
  assertEquals(
    finding.filter(({ advice }) => advice.includes("the tools changed")).map((
      { action },
    ) => action),
    [null],
  );
});
