// Writes docs/example-history: deno run -RWE --allow-run tests/support/example_history.js
import { dirname, join } from "@std/path";
import { ROOT } from "./process.js";
import { call, example, result } from "./requests.js";
import { DAY, textOf, transcript } from "./transcripts.js";

export const EXAMPLE_HISTORY = join(ROOT, "docs/example-history");

const HOUR = 3_600_000;
const FRUIT = ["pear", "plum", "quince", "fig", "apple", "medlar"];
const lines = (count, line) =>
  Array.from(
    { length: count },
    (_, at) => line(FRUIT[at % FRUIT.length], at + 1),
  ).join("\n");

const testLog = (failing) =>
  lines(
    300,
    (fruit, at) =>
      `${at === failing ? "FAIL" : "ok"} ${at} - prices a crate of ${
        at % 40 + 1
      } kg of ${fruit}s (${at * 7 % 23} ms)`,
  );
const source = (name) =>
  lines(
    90,
    (fruit, at) =>
      `${at}\texport const ${name}${at} = rate("${fruit}", ${
        at * 13 % 97
      }) * season(${at % 12});`,
  );
const read = (thread, name) =>
  thread.use(
    "Read",
    { file_path: `/home/dev/orchard/src/${name}.ts` },
    source(name),
  );

/** A turn that thinks at length, and then makes an edit. */
function thinkAndEdit(thread, step) {
  const thinking = lines(
    50,
    (fruit, at) =>
      `If ${at + step} kg of ${fruit}s are rounded first, the total is ${
        at * step % 9
      } cents off.`,
  );
  const id = `toolu_edit_${thread.lines.length}`;
  return thread.answer([
    { type: "thinking", thinking, signature: `signed-${id}` },
    call(id, "Edit", { file_path: "/home/dev/orchard/src/price.ts" }),
  ]).ask([result(id, "Updated.")]);
}

/** The setup before its owner took the old price lists out of CLAUDE.md. */
function withLongMemory() {
  const setup = example();
  const [memory] = setup.messages[0].content;
  const prices = lines(
    160,
    (fruit, at) => `- Week ${at}: ${fruit}s sold at ${at * 37 % 300} cents.`,
  );
  memory.text = memory.text.replace(
    "</system-reminder>",
    `\n## Old price lists\n\n${prices}\n$&`,
  );
  return setup;
}

/** A thread's file, with what the client says of each message. */
function written({ lines }, gitBranch) {
  const labels = { version: "2.1.358", entrypoint: "cli", gitBranch };
  return textOf(lines.map((line) => {
    const isHandBack = line.message?.content[0].content === "They are.";
    const toolUseResult = isHandBack ? { agentId: "a1" } : undefined;
    const effort = line.type === "assistant" ? "high" : undefined;
    return line.uuid ? { ...line, ...labels, effort, toolUseResult } : line;
  }));
}

/** Five sessions in a fruit shop's code, by path. */
export function exampleHistory() {
  const [fixing, planning, tidying, rounding, delivering] = [
    "7c1e52a0-fix-prices",
    "b90d44f3-plan-season",
    "e3a67b18-tidy-cart",
    "41f8c6d2-round-totals",
    "9a25d07e-plan-delivery",
  ];

  const setup = withLongMemory();
  const fix = transcript({ id: fixing, setup }).open(
    "The price tests fail. Find out why.",
  );
  read(fix.use("Bash", { command: "npm test" }, testLog(57)), "price")
    .use("Edit", { file_path: "/home/dev/orchard/src/price.ts" }, "Updated.")
    .use("Bash", { command: "npm test -- --verbose" }, testLog(0))
    .use("Agent", {
      description: "check the tax rules",
      prompt: "Are the tax rules right?",
      subagent_type: "general-purpose",
    }, "They are.")
    .chat(14).answer();
  const helper = transcript({
    id: fixing,
    agent: "a1",
    start: DAY + 22_000,
    setup,
  }).open("Are the tax rules right?");
  read(helper, "tax").answer("They are.");

  const plan = transcript({ id: planning, start: DAY + 25 * HOUR, setup }).open(
    "Plan the winter price list with me.",
  );
  read(
    plan.use("mcp__warehouse__stock_level", { sku: "PEAR" }, "412 crates"),
    "season",
  ).chat(8, 9).answer();

  const tidy = transcript({
    id: tidying,
    start: DAY + 50 * HOUR,
    model: "claude-sonnet-5-6",
  }).open("Tidy the cart code.");
  read(read(read(tidy, "cart").chat(2), "cart").chat(2), "cart").chat(6)
    .use("Bash", { command: "npm test" }, testLog(0)).answer();

  const round = transcript({ id: rounding, start: DAY + 73 * HOUR }).open(
    "Round the totals, and not each line.",
  );
  read(round, "price").use("Bash", { command: "npm test" }, testLog(112));
  for (let step = 1; step <= 12; step++) {
    thinkAndEdit(round, step);
    if (step % 3 === 0) round.chat(1, 12);
  }
  round.answer();

  const deliver = transcript({ id: delivering, start: DAY + 98 * HOUR }).open(
    "Which days should we deliver on?",
  );
  read(deliver, "delivery").chat(10, 7).answer();

  const folder = "orchard";
  return {
    [`${folder}/${fixing}.jsonl`]: written(fix, "fix-prices"),
    [`${folder}/${fixing}/subagents/agent-a1.jsonl`]: written(
      helper,
      "fix-prices",
    ),
    [`${folder}/${fixing}/subagents/agent-a1.meta.json`]:
      '{ "agentType": "general-purpose", "description": "check the tax rules" }\n',
    [`${folder}/${planning}.jsonl`]: written(plan, "main"),
    [`${folder}/${tidying}.jsonl`]: written(tidy, "tidy-cart"),
    [`${folder}/${rounding}.jsonl`]: written(round, "round-totals"),
    [`${folder}/${delivering}.jsonl`]: written(deliver, "main"),
  };
}

if (import.meta.main) {
  for (const [name, content] of Object.entries(exampleHistory())) {
    const path = join(EXAMPLE_HISTORY, name);
    Deno.mkdirSync(dirname(path), { recursive: true });
    Deno.writeTextFileSync(path, content);
  }
}
