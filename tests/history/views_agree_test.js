// A thing has one cost, whichever view gives it.
import { assert, assertEquals, assertMatch, assertNotMatch } from "@std/assert";
import { HOUR_MS } from "../../lib/base/time.ts";
import { widthOf } from "../../lib/terminal/columns.ts";
import { filesOf, plainSession } from "../support/plain_lines.js";
import { scratch } from "../support/process.js";
import { prose, seeded } from "../support/requests.js";
import { DAY, transcript } from "../support/transcripts.js";
import { viewsOf } from "../support/views.js";
import { assertViewsAgree } from "../support/views_agree.js";

const MODELS = ["claude-opus-5-6", "claude-sonnet-4-6", "unheard-of"];

/** Sessions over some days, with bills that their text does not explain, stale output and changes of model. */
function generatedHistory(seed) {
  const { below, pick, chance } = seeded(seed);
  const models = MODELS.slice(0, chance(0.5) ? 2 : 3);
  const files = {};
  for (let number = 1 + below(4); number--;) {
    const session = transcript({
      id: `s${number}`,
      project: pick(["/shop", "/farm"]),
      start: DAY + below(72) * HOUR_MS,
      model: pick(models),
      recorded: chance(0.5),
      fields: {
        gitBranch: pick(["main", "tax"]),
        effort: pick(["high", undefined]),
        entrypoint: pick(["cli", "sdk-py"]),
      },
    }).open(prose(below(3000) + 10, seed));
    for (let turn = 2 + below(8); turn--;) {
      const [name, input] = pick([
        ["Read", { file_path: `/src/${below(3)}.ts` }],
        ["Bash", { command: `make ${turn}` }],
      ]);
      session.use(name, input, prose(below(6000) + 10, turn));
      if (chance(0.3)) {
        session.answer(prose(900)).wait(below(900)).ask(`Do ${turn}.`);
      }
    }
    const lines = session.answer().lines.filter(({ type }) =>
      type === "assistant"
    );
    for (
      const some of Map.groupBy(lines, ({ message }) => message.id).values()
    ) {
      const change = pick([
        () => {},
        (message) => message.usage = { ...message.usage, output_tokens: 1 },
        (message) => message.usage = { ...message.usage, input_tokens: 40_000 },
        (message) => message.usage = { input_tokens: 900, output_tokens: 9 },
        (message) => message.model = models.at(-1),
      ]);
      for (const { message } of some) change(message);
    }
    files[`p/s${number}.jsonl`] = session.text();
  }
  return files;
}

Deno.test("every figure that two views share is equal in both", async () => {
  const seen = new Set();
  for (let seed = 1; seed <= 40; seed++) {
    const dir = scratch(generatedHistory(seed));
    const { run, owner } = await assertViewsAgree(dir, `seed ${seed}`);
    if (run.unreported_output_tokens) seen.add("unreported output");
    if (run.cost_usd === null && run.known_cost_usd) seen.add("no price");
    if (owner.some(({ estimate }) => estimate)) seen.add("estimates");
    if (owner.some((line) => line.not_recorded_cost_usd)) seen.add("no start");
  }
  assertEquals(seen.size, 4, [...seen].join());
});

Deno.test("a summary loses nothing on its way through the cache", async () => {
  // It is partly kept as JSON, which has no maps and no infinite numbers.
  const spelt = (summary) =>
    JSON.parse(JSON.stringify(summary, (_, value) => {
      if (value instanceof Map) return [...value];
      return typeof value === "number" ? String(value) : value;
    }));
  for (let seed = 1; seed <= 10; seed++) {
    const { source, report } = await viewsOf(scratch(generatedHistory(seed)));
    for (const unpacked of report.summaries) {
      const { summary } = await source.analysis(unpacked.id);
      assertEquals(spelt(unpacked), spelt(summary), `seed ${seed}`);
    }
  }
});

Deno.test("one turn with no price leaves the rest of its day's cost known", async () => {
  const session = plainSession("a").type("Go.").reply({
    write: 400_000,
    output: 0,
  })
    .type("More.").reply({ write: 100, model: "unheard-of" });
  const { print, json } = await viewsOf(scratch(filesOf(session)));
  const [{ cost_usd, known_cost_usd }] = (await json("day")).row;
  assertEquals(cost_usd, null);
  assert(known_cost_usd >= 1.5);
  assertMatch(await print("table", "day"), /\n≥\$\d\.\d\d .* 2026-12-01\n/);
  assertMatch(
    await print("csv", "day"),
    /,cost_usd,known_cost_usd\r\n.*,,[\d.]+\r\n$/,
  );
});

Deno.test("after a pause that outlasted the cache, the cause is that it expired, whatever else changed", async () => {
  const causeAfter = async (minutes) => {
    const session = plainSession("a").turns(2).wait(minutes).type("More.")
      .reply({ write: 10_300, model: "claude-opus-5" });
    const { json } = await viewsOf(scratch(filesOf(session)));
    return (await json()).cache_miss.map(({ cause }) => cause);
  };
  assertEquals([await causeAfter(1), await causeAfter(73)], [["model"], [
    "expired",
  ]]);
});

Deno.test("the screen says what scripts cost once that is over a tenth of the bill", async () => {
  const screen = async (scriptedTokens) => {
    const files = filesOf(
      plainSession("a", { entrypoint: "cli" }).turns(1, { first: 90_000 }),
      plainSession("b", { entrypoint: "sdk-py" }).turns(1, {
        first: scriptedTokens,
      }),
    );
    return (await viewsOf(scratch(files))).print("table");
  };
  assertMatch(await screen(30_000), /Scripted sessions .* \(25\.0%\)/);
  assertNotMatch(await screen(9000), /Scripted/);
});

Deno.test("columns line up after wide, combined and joined characters", async () => {
  const branches = ["main", "修正", "cafe\u0301", "👩‍💻", "ｆｉｘ"];
  const files = filesOf(
    ...branches.map((gitBranch, at) =>
      plainSession(`s${at}`, { gitBranch }).turns(1)
    ),
  );
  const { print } = await viewsOf(scratch(files));
  const rows = (await print("table", "branch", "model")).split("\n\n")[1].trim()
    .split("\n").slice(1);
  const blanksAfter = (branch) =>
    rows.find((row) => row.includes(branch)).split(branch)[1].indexOf("s");
  assertEquals(branches.map(blanksAfter), [4, 4, 4, 6, 2]);
  assertEquals(branches.map(widthOf), [4, 4, 4, 2, 6]);
});
