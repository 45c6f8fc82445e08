// A table forgets text as it reads, and a page keeps it. Both must come to the same summary.
import { assert, assertEquals } from "@std/assert";
import { ALL_TIME } from "../../lib/base/time.ts";
import { openHistory } from "../../lib/history/history.ts";
import { readerFor, readWith } from "../../lib/history/read_task.ts";
import { scratch } from "../support/process.js";
import { prose, seeded } from "../support/requests.js";
import { textOf, transcript } from "../support/transcripts.js";

/** Work with repeated reads, long writes, compactions, and a change to a model with another tokenizer. */
function generatedSession(seed) {
  const { below, pick, chance } = seeded(seed);
  const recorded = chance(0.5);
  const lines = [];
  for (let stretch = 0; stretch < 4; stretch++) {
    const thread = transcript({ id: `part${stretch}`, recorded }).wait(
      stretch * 90,
    ).open(`Task ${stretch}.`);
    for (let turn = 0; turn < 6; turn++) {
      const file_path = `/src/${below(2)}.ts`;
      thread.use(...pick([
        ["Read", { file_path }, prose(3000, below(2))],
        ["Write", { file_path, content: prose(4000, turn) }, "Written."],
        ["Bash", { command: "pytest -x" }, prose(20_000, turn)],
      ]));
    }
    for (const line of thread.answer().lines.slice(-below(12) - 1)) {
      if (line.type === "assistant") line.message.model = "claude-sonnet-4-6";
    }
    lines.push(...thread.lines, {
      type: "system",
      subtype: "compact_boundary",
    });
  }
  return textOf(lines.map((line) => ({ ...line, sessionId: "a" })));
}

Deno.test("forgetting text after every turn changes nothing in a summary", async () => {
  for (let seed = 1; seed <= 12; seed++) {
    const dir = scratch({ "p/a.jsonl": generatedSession(seed) });
    using history = await openHistory({ places: [dir] });
    const task = {
      session: history.sessions[0],
      prices: new Map(),
      filter: ALL_TIME,
    };
    const whole = readWith(await readerFor(task), task);
    const forgetful = readWith(await readerFor(task, 0), task);
    assertEquals(
      [forgetful.summary, whole.record.damage],
      [whole.summary, 0],
      `seed ${seed}`,
    );
    const [kept, all] = [forgetful, whole].map(({ detail }) =>
      detail.parts.map((part) => part.text()).join("").length
    );
    assert(kept < all / 2, `seed ${seed}: ${kept} of ${all}`);
  }
});
