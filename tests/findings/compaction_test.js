// When a smaller window is advised, and at what figure.
import { assert, assertAlmostEquals, assertEquals } from "@std/assert";
import { compaction } from "../../lib/findings/compaction.ts";
import { scratch } from "../support/process.js";
import { prose } from "../support/requests.js";
import { DAY, textOf } from "../support/transcripts.js";
import { viewsOf } from "../support/views.js";

/** A transcript whose prompts have these sizes. A `compactMetadata` among them is a compaction. */
function withPrompts(day, prompts) {
  let [time, cached, parentUuid] = [DAY + day * 864e5, 0, null];
  const line = (fields) => ({
    sessionId: `s${day}`,
    cwd: "/shop",
    version: "2.1.358",
    timestamp: new Date(time += 5000).toISOString(),
    parentUuid,
    uuid: parentUuid = `line_${time}`,
    ...fields,
  });
  const lines = prompts.flatMap((prompt) => {
    if (prompt.trigger) {
      [cached, parentUuid] = [0, null];
      const subtype = "compact_boundary";
      return line({ type: "system", subtype, compactMetadata: prompt });
    }
    const usage = {
      input_tokens: 0,
      cache_read_input_tokens: cached,
      cache_creation_input_tokens: prompt - cached,
      output_tokens: 10,
    };
    cached = prompt;
    const content = [{ type: "text", text: prose(20, time) }];
    const reply = { role: "assistant", model: "claude-opus-5", content, usage };
    return [
      line({ type: "user", message: { role: "user", content: `${time}` } }),
      line({ type: "assistant", message: { ...reply, id: `msg_${time}` } }),
    ];
  });
  return { [`shop/s${day}.jsonl`]: textOf(lines) };
}

const growing = (from, to, step = 2000) =>
  Array.from({ length: (to - from) / step + 1 }, (_, at) => from + at * step);
const compacted = (trigger, preTokens) => [
  ...growing(10_000, preTokens),
  { trigger, preTokens },
  ...growing(30_000, preTokens - 4000),
];
const LONG = growing(10_000, 390_000);

const folderOf = (sessions) =>
  scratch(
    Object.assign({}, ...sessions.map((one, day) => withPrompts(day, one))),
  );
const findingIn = async (...sessions) =>
  (await (await viewsOf(folderOf(sessions))).json()).finding?.find(({ kind }) =>
    kind === "compaction"
  );
const windowFor = async (...sessions) =>
  (await findingIn(...sessions))?.settings?.autoCompactWindow;

Deno.test("a replayed compaction pays for its summary, for reading again, and for the writes after it", () => {
  const rates = {
    input: 5,
    output: 25,
    cache_read: 0.5,
    cache_write_5m: 6.25,
    cache_write_1h: 10,
  };
  const turn = (cache_read, cache_write_5m) => ({
    rates,
    bill: {
      cache_read,
      cache_write_5m,
      cache_write_1h: 0,
      input: 0,
      output: 0,
    },
  });
  const [usual, bad] = compaction.savingsIn({
    conversations: [{
      kind: "main",
      fixed: 10_000,
      turns: [turn(0, 66_000), turn(66_000, 2000), turn(68_000, 1000)],
    }],
  });
  const dollars = (read, output, written) =>
    (read * 0.5 - output * 25 - written * 6.25) / 1e6;
  // After the summary come prompts of 23,000 and 33,000, so the third turn reads 35,000 less.
  assertAlmostEquals(
    usual.amount.cost,
    dollars(35_000 - 23_000, 4200, 33_000),
    1e-9,
  );
  // In the bad case they go from 34,000 to 54,000 in three steps.
  assertAlmostEquals(
    bad.amount.cost,
    dollars(14_000 - 122_000, 4600, 54_000),
    1e-9,
  );
});

Deno.test("a long conversation calls for a window, and a short one does not", async () => {
  const { saving, settings, cost_usd } = await findingIn(LONG);
  assertEquals([saving, settings], ["replayed", {
    autoCompactWindow: 150_000,
  }]);
  assert(cost_usd > 5);
  assertEquals(await findingIn(growing(10_000, 60_000)), undefined);
});

Deno.test("a window is ruled out if one conversation's bad case would not fit, or it is not under the default", async () => {
  assertEquals(await windowFor(LONG, [80_000]), 200_000);
  assertEquals(await windowFor(LONG, [130_000]), 300_000);
  assertEquals(await windowFor(growing(230_000, 900_000)), undefined);
});

Deno.test("a window that pays only if Claude reacts well is not advised", async () => {
  const barely = growing(40_000, 160_000);
  const [usual] = compaction.savingsIn({
    conversations: [{
      kind: "main",
      fixed: 40_000,
      turns: barely.map((prompt) => ({
        bill: {
          cache_read: prompt - 2000,
          cache_write_5m: 2000,
          cache_write_1h: 0,
          input: 0,
          output: 0,
        },
      })),
    }],
  }).filter(({ option }) => option === "150000 usual");
  assert(usual.amount.weight > 0);
  assertEquals(await findingIn(barely), undefined);
});

Deno.test("a user who has a window is advised no smaller one, however many sessions follow", async () => {
  const followed = Array(12).fill(compacted("auto", 168_000));
  const { action, since, saved_usd } = await findingIn(LONG, ...followed);
  assertEquals([action, since.slice(0, 10), saved_usd], [
    null,
    "2026-12-02",
    null,
  ]);
  assertEquals(await windowFor(...followed), undefined);
  const screen = await (await viewsOf(folderOf([LONG, followed[0]]))).print(
    "table",
  );
  assert(!/autoCompactWindow|save[sd]/i.test(screen), screen);
  assert(screen.includes("A smaller window is in force since 2026-12-02"));
});

Deno.test("a compaction by hand, at the default, or before a larger prompt shows no window", async () => {
  assertEquals(await windowFor(LONG, compacted("manual", 168_000)), 150_000);
  assertEquals(await windowFor(LONG, compacted("auto", 368_000)), 150_000);
  assertEquals(await windowFor(compacted("auto", 168_000), LONG), 200_000);
});
