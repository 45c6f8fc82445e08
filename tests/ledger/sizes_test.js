import { assert, assertAlmostEquals, assertEquals } from "@std/assert";
import { rowsIn } from "../../lib/ledger/owner_table.ts";
import { billed, conversation, readTurns } from "../support/ledger.js";
import { assistant, call, prose, result, user } from "../support/requests.js";

const [OLD_TOKENIZER, NEW_TOKENIZER] = ["claude-sonnet-4-6", "claude-opus-5"];
const ofKind = (rows, kind) => rows.filter(({ owner }) => owner.kind === kind);

/** A file is read. From turn 3 on, another model counts everything `factor` times as large. */
function switched(from, to, factor, origin) {
  const { bodies } = conversation({ model: from })
    .use("Read", { file_path: "/pear.txt" }, prose(20_000)).chat(2);
  const turns = billed(
    bodies.map((body, at) => at < 2 ? body : { ...body, model: to }),
  );
  for (const { reply: { usage } } of turns.slice(2)) {
    const {
      cache_read_input_tokens: read,
      cache_creation_input_tokens: written,
    } = usage;
    usage.input_tokens += Math.round((factor - 1) * (read + written));
  }
  if (!origin) return turns;
  return turns.map(({ body: { model, messages }, ...turn }) => ({
    ...turn,
    body: { model, messages },
    origin,
  }));
}

for (
  const [name, to, factor] of [
    ["the same tokenizer", "claude-opus-4-6", 1],
    ["another tokenizer", NEW_TOKENIZER, 1.3],
  ]
) {
  for (const origin of [undefined, { thread: "main", partial: true }]) {
    const start = origin ? "unrecorded" : "known";
    Deno.test(`a file stays one part under a model with ${name}, its start ${start}`, () => {
      const { detail } = readTurns(switched(OLD_TOKENIZER, to, factor, origin));
      const [file, ...others] = ofKind(detail.parts, "file");
      assertEquals([others, file.entered, file.turns], [[], 2, 3]);
      const sent = file.tokens * (1 + 2 * factor);
      assertAlmostEquals(file.amount.tokens, sent, 0.08 * sent);
      const { added, left } = detail.steps()[2];
      assertEquals(left, []);
      assertEquals(
        added.map((
          id,
        ) => [detail.parts[id].owner.kind, detail.parts[id].basis]),
        [["assistant", "billed"], ["user", "billed"]],
      );
    });
  }
}

Deno.test("hidden thinking has what the reply's output has beyond the rest", () => {
  const hidden = { type: "thinking", thinking: "", signature: "s".repeat(900) };
  const read = call("toolu_1", "Read", { file_path: "/pear.txt" });
  const turnsWith = (tokens) => {
    const turns = billed(
      conversation().send(
        assistant(hidden, read),
        user(result("toolu_1", prose(4000))),
      ).bodies,
    );
    turns[0].reply.usage.output_tokens = tokens + 50;
    turns[1].reply.usage.input_tokens += tokens;
    return readTurns(turns).detail.parts;
  };
  const [thinking] = ofKind(turnsWith(9000), "thinking");
  assertEquals(thinking.basis, "billed");
  assertAlmostEquals(thinking.tokens, 9000, 400);
});

Deno.test("growth that no line explains is unsized, but not as the start", () => {
  const origin = { thread: "main", partial: true };
  const turns = billed(conversation().chat(2).bodies)
    .map(({ body: { model, messages }, ...turn }) => ({
      ...turn,
      body: { model, messages },
      origin,
    }));
  const start = turns[0].reply.usage.cache_creation_input_tokens;
  turns[2].reply.usage.input_tokens += 5000;
  const { summary: { costs }, detail } = readTurns(turns);
  const [opening] = detail.parts;
  const [unrecorded, unsized] = ["unrecorded", "unsized"].map((kind) =>
    rowsIn(costs).find((row) => row.kind === kind)
  );
  assertEquals(unrecorded.tokens, 3 * (start - opening.tokens));
  assertAlmostEquals(unsized.tokens, 5000, 50);
  assert(unrecorded.cost > 0 && unsized.cost > 0);
});
