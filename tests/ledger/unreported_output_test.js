import { assert, assertAlmostEquals, assertEquals } from "@std/assert";
import { addWritten } from "../../lib/ledger/unreported_output.ts";
import { estimateBlock } from "../../lib/sizing/estimate/estimate.ts";
import { billed, conversation, readTurns } from "../support/ledger.js";
import {
  assistant,
  call,
  prose,
  result,
  text,
  user,
} from "../support/requests.js";
import { countOf } from "../support/tokenizer.js";

const WRITE = call("toolu_1", "Write", { content: prose(8000) });
const tokensOf = (content) => countOf({ messages: [assistant(...content)] });

/** Two turns. The first answers with `content`, and reports one token of it. */
function stale(content, { output = "Written.", reply, unseen = 0 } = {}) {
  const { bodies } = conversation().send(
    assistant(...content),
    user(result("toolu_1", output)),
  );
  const [first, second] = billed(bodies);
  first.reply.usage.output_tokens = 1;
  Object.assign(first.reply, {
    stopped: false,
    written: addWritten(content, first.reply.model),
  }, reply);
  second.reply.usage.cache_creation_input_tokens += unseen;
  return [first, second];
}

const firstRow = (turns) => readTurns(turns).summary.turns[0];
const outputOf = (turns) => 1 + firstRow(turns).estimatedTokens;
const estimateOf = (block, [{ reply }]) => estimateBlock(block, reply.model);

Deno.test("stale output is what the next prompt grew by, and is paid for", () => {
  const row = firstRow(stale([WRITE]));
  const truth = tokensOf([WRITE]);
  assertAlmostEquals(1 + row.estimatedTokens, truth, 0.02 * truth);
  assertEquals(row.usage.output_tokens, 1);
  const stopped = firstRow(stale([WRITE], { reply: { stopped: true } }));
  assertEquals(stopped.estimatedTokens, 0);
  assertAlmostEquals(
    row.cost - stopped.cost,
    row.estimatedTokens * row.rates.output / 1e6,
  );
});

Deno.test("a next turn outside the period gives the same output", () => {
  const turns = stale([WRITE]);
  turns[1].reply.foreign = true;
  assertEquals(outputOf(turns), outputOf(stale([WRITE])));
});

Deno.test("output that is over half of its estimate is taken as reported", () => {
  const turns = stale([WRITE]);
  turns[0].reply.usage.output_tokens = Math.ceil(estimateOf(WRITE, turns) / 2);
  assertEquals(firstRow(turns).estimatedTokens, 0);
});

Deno.test("with no growth to believe, stale output is its estimate", () => {
  for (
    const turns of [
      stale([WRITE]).slice(0, 1),
      stale([WRITE], { unseen: 50_000 }),
      stale([WRITE], { unseen: -tokensOf([WRITE]) }),
    ]
  ) assertAlmostEquals(outputOf(turns), estimateOf(WRITE, turns), 7);
});

Deno.test("a short call is not blamed for the error in a long result", () => {
  const read = call("toolu_1", "Read", { file_path: "/a.txt" });
  const turns = stale([read], { output: prose(80_000), unseen: 8000 });
  assertAlmostEquals(outputOf(turns), estimateOf(read, turns), 8);
});

Deno.test("hidden thinking is in the output", () => {
  for (const signature of ["s".repeat(8000), ""]) {
    const content = [{ type: "thinking", thinking: "", signature }, WRITE];
    const truth = tokensOf(content) + 3000;
    const output = outputOf(stale(content, { unseen: 3000 }));
    assertAlmostEquals(output, truth, 0.02 * truth);
  }
});

Deno.test("a plan that the client filled in is no output", () => {
  const exit = call("toolu_1", "ExitPlanMode", { plan: prose(8000) });
  assert(outputOf(stale([text("Ready."), exit]).slice(0, 1)) < 60);
});
