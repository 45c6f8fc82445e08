// What the default view promises, whatever its words are.
import { assert, assertEquals, assertMatch, assertNotMatch } from "@std/assert";
import { formatDollars } from "../../lib/format/money.ts";
import { widthOf } from "../../lib/terminal/columns.ts";
import { usageTable } from "../../lib/terminal/usage_table.ts";
import { EXAMPLE_HISTORY } from "../support/example_history.js";
import { billed, conversation, readTurns } from "../support/ledger.js";
import { cli, scratch } from "../support/process.js";
import {
  memoryFile,
  prose,
  reminder,
  text,
  tool,
} from "../support/requests.js";
import { historyOf, SINCE, transcript } from "../support/transcripts.js";

/** Long and wide names, and more things to do than are shown. */
function crowded(fields) {
  const folder = `/${"果樹園/orchard/".repeat(9)}`;
  const memory = text(reminder(memoryFile(`${folder}CLAUDE.md`, prose(9000))));
  const hook = text(reminder(`UserPromptSubmit hook success: ${prose(2000)}`));
  const tools = ["Read", "Bash", "Workflow", "mcp__db__get", "mcp__web__get"]
    .map((name) => tool(name, 5000));
  const talk = conversation({ tools, ...fields }, [memory, text("Go.")])
    .use(
      "Read",
      { file_path: `${folder}${"pear".repeat(30)}.ts` },
      prose(40_000),
    )
    .use("Bash", { command: "make" }, prose(25_000)).chat(12, hook);
  return billed(talk.bodies, 10);
}

const flat = (view) => view.replace(/\s+/g, " ");

Deno.test("the view fits its screen at every width, with the lines above it", () => {
  const { report } = readTurns(crowded());
  for (const columns of [48, 55, 60, 72, 75, 80]) {
    for (const above of [0, 5, 15]) {
      const view = usageTable(report, {
        columns,
        before: Array(above).fill("above"),
      });
      const lines = view.trimEnd().split("\n");
      assert(lines.length <= 50, view);
      assertEquals(lines.filter((line) => widthOf(line) > columns), []);
      assertEquals(lines.lastIndexOf("above"), above - 1);
      assertMatch(view, /^Files that.* \$0\.\d+ +[\d.]+%/m);
      assertMatch(view, /^1\. /m);
    }
  }
});

Deno.test("it shows five actions as the JSON has them, each with its figure and its downside", () => {
  const { report, finding } = readTurns(crowded());
  const view = flat(usageTable(report));
  const toDo = finding.filter(({ action }) => action);
  assert(toDo.length > 5);
  assertEquals(view.match(/ \d\. /g).length, 5);
  assertEquals(view.match(/(Saves about|It cost) \$.*? Downside: /g).length, 5);
  for (
    const { action, cost_usd } of toDo.filter(({ saving }) =>
      saving === "replayed"
    )
  ) {
    assert(
      view.includes(action) &&
        view.includes(`Saves about ${formatDollars(cost_usd)} (`),
      action,
    );
  }
  assertMatch(view, /Also: .* \(it cost \$/);
  assertNotMatch(view, /owner|unsized|basis|\bparts?\b|result:|file:/);
});

Deno.test("a setting that has to be broken is still that setting", () => {
  const view = usageTable(readTurns(crowded()).report, { columns: 40 });
  const [setting] = /\{"deniedMcpServers.*?\]\}/s.exec(view);
  assertMatch(setting, /\n/);
  assertEquals(Object.keys(JSON.parse(setting).deniedMcpServers[0]), [
    "serverName",
  ]);
});

Deno.test("models with no price share a warning, and no cost of theirs reads as nothing", () => {
  const unpriced = (model) =>
    billed(conversation({ model }).use("Grep", {}, prose(3000)).bodies);
  const turns = [...crowded(), ...unpriced("gpt-b"), ...unpriced("gpt-a")]
    .map((turn, at) => ({ ...turn, request: at + 1 }));
  const { report } = readTurns(turns);
  assertEquals(report.warnings.length, 1);
  assertMatch(report.warnings[0], /gpt-a, gpt-b/);
  assertMatch(usageTable(report), /^At least \$[^]*Grep unknown/);
  assertNotMatch(usageTable(report), /\$0\.00\b/);
  assertNotMatch(
    usageTable(readTurns(crowded({ model: "gpt-a" })).report),
    /\$/,
  );
});

Deno.test("a figure that holds estimates is marked, and the JSON has the same figure", () => {
  const turns = crowded();
  // The prompt grows by far more than Bash's result, so the bill says nothing of that.
  for (const { reply } of turns.slice(2)) reply.usage.input_tokens += 90_000;
  const { report, owner } = readTurns(turns);
  const [bash, server] = ["result:Bash", "mcp:db"].map((name) =>
    owner.find((line) => line.name === name)
  );
  assertEquals([bash.estimated_cost_usd, bash.estimate, server.estimate], [
    bash.cost_usd,
    bash.tokens_sent,
    undefined,
  ]);
  const view = usageTable(report);
  assert(view.includes(`Bash ~${formatDollars(bash.cost_usd)}`), view);
  assert(view.includes(`db ${formatDollars(server.cost_usd)}`), view);
});

Deno.test("what an older client left out is called that, and so is output that it never reported", async () => {
  const thread = transcript({ recorded: false }).ask("Go.").answer(prose(9000))
    .ask("More.").answer();
  for (
    const { message } of thread.lines.filter(({ type }) => type === "assistant")
  ) {
    Object.assign(message, { stop_reason: null }).usage.output_tokens = 1;
  }
  const dir = scratch({ "shop/s1.jsonl": thread.text() });
  const { stdout } = await cli(["history", dir, ...SINCE]);
  const { owner } = await historyOf(dir);
  const { not_recorded_cost_usd } = owner.find(({ name }) =>
    name === "unsized"
  );
  assert(
    flat(stdout).includes(
      `not recorded ${formatDollars(not_recorded_cost_usd)} `,
    ),
    stdout,
  );
  assertMatch(stdout, /--dry-run -- claude -p hi/);
  assertMatch(stdout, /~[\d,]+ more of output[^]*Claude's output.* ~\$/);

  const whole = await cli([
    "history",
    EXAMPLE_HISTORY,
    ...SINCE,
    "--columns",
    "60",
  ]);
  assertNotMatch(whole.stdout, /not recorded|unreported|^.{61}/m);
});

Deno.test("the window of a limit also gets each share with cache reads free", () => {
  const { report, run } = readTurns(
    billed(conversation({ system: prose(40_000) }).chat(30).bodies),
  );
  const sharesOf = (view) =>
    /^Claude's output.*/m.exec(view)[0].match(/[\d.]+(?=%)/g).map(Number);
  const readCost = run.usage.cache_read_input_tokens * 0.5 / 1e6;
  const shareOf = (whole) =>
    Number((100 * run.output_cost_usd / whole).toFixed(1));
  assertEquals(sharesOf(usageTable(report)), [shareOf(run.cost_usd)]);
  assertEquals(
    sharesOf(usageTable({ ...report, lastLimit: {} }, { columns: 60 })),
    [shareOf(run.cost_usd), shareOf(run.cost_usd - readCost)],
  );
});

Deno.test("misses that an action avoids are not also called beyond help", () => {
  const { bodies } = conversation({ system: prose(40_000) }).chat(9);
  assertNotMatch(
    flat(usageTable(readTurns(billed(bodies, 10)).report)),
    /not in your hands/,
  );
  const evicted = bodies.map((body, at) => ({
    ...billed([body])[0],
    request: at + 1,
  }));
  const { report, finding: [miss] } = readTurns([
    ...billed(bodies.slice(0, 2)),
    ...evicted.slice(2),
  ]);
  const view = flat(usageTable(report));
  assert(
    view.includes(`Of other costs, ${formatDollars(miss.cost_usd)} (`),
    view,
  );
  assertMatch(view, /%\) is not in your hands/);
  assertNotMatch(view, /waste/);
  assertMatch(view, /Nothing to do/);
});
