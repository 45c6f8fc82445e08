// A live page gets the lines of a session's threads mixed. A table reads one file after another.
import { assertEquals } from "@std/assert";
import { join } from "@std/path";
import { ALL_TIME } from "../../lib/base/time.ts";
import { openHistory } from "../../lib/history/history.ts";
import { readHistory } from "../../lib/history/history_source.ts";
import { usageReportOf } from "../../lib/query/usage_report.ts";
import { scratch } from "../support/process.js";
import { prose, text } from "../support/requests.js";
import { DAY, transcript } from "../support/transcripts.js";

const figuresOf = ({ owners }) =>
  Object.fromEntries(owners.map(({ owner, tokens, cost }) => [
    `${owner.kind} ${owner.name}`,
    [tokens, cost.toFixed(9)],
  ]));

for (const model of ["claude-opus-5-6", "claude-haiku-4-5"]) {
  Deno.test(`text that a subagent on ${model} sends before its parent does has one size, followed or not`, async () => {
    const shared = text(
      `<system-reminder>\n${prose(4000, 1)}\n</system-reminder>`,
    );
    const main = transcript().open().chat(2).answer();
    const agent = transcript({ agent: "a", model, start: DAY + 60_000 })
      .open("Count the crates.").answer()
      .ask([shared, text("1, ".repeat(900))]).answer();
    const dir = scratch({
      "p/s1.jsonl": main.text(),
      "p/s1/subagents/agent-a.jsonl": agent.text(),
    });
    using history = await openHistory({ places: [dir] });
    history.startFollowing();
    await history.summaries(ALL_TIME);

    main.wait(2).ask([shared, text(prose(2000, 2))]).answer()
      .use("Bash", { command: "ls" }, prose(500, 3)).answer();
    Deno.writeTextFileSync(join(dir, "p/s1.jsonl"), main.text());
    history.lookAgain();
    assertEquals(
      figuresOf(usageReportOf(await history.summaries(ALL_TIME))),
      figuresOf(await readHistory({ dir })),
    );
  });
}
