import { assert, assertAlmostEquals, assertEquals } from "@std/assert";
import { savingsIn } from "../../lib/findings/findings.ts";
import { createLedger } from "../../lib/ledger/ledger.ts";
import { randomConversation } from "../support/generate.js";
import { billed, conversation, readTurns, total } from "../support/ledger.js";
import { named } from "../support/proxy.js";
import {
  assistant,
  CACHED,
  call,
  prose,
  request,
  result,
  seeded,
  text,
  tool,
  user,
  withTools,
} from "../support/requests.js";
import { sized } from "../support/sizing.js";
import { countOf } from "../support/tokenizer.js";

const promptOf = (usage) =>
  usage.input_tokens + usage.cache_creation_input_tokens +
  usage.cache_read_input_tokens;
const one = (usage, model = "claude-opus-5") => ({
  ...billed([request({ model })])[0].reply,
  model,
  usage,
});
const costOf = (usage, model) =>
  readTurns([{ request: 1, reply: one(usage, model) }]).run.cost_usd;

Deno.test("new parts share what the prompt grew by, and keep that size", () => {
  const { bodies } = conversation().use("Bash", { command: "ls" }, prose(6000))
    .chat(3);
  const { owner, detail } = readTurns(billed(bodies));
  const [asked, answered] = ["Bash ls (call)", "Bash ls (result)"].map((name) =>
    named(detail.parts, name)
  );
  assertEquals(
    asked.tokens + answered.tokens,
    countOf(bodies[1]) - countOf(bodies[0]),
  );
  assertEquals([
    answered.entered,
    answered.turns,
    answered.copies,
    answered.basis,
  ], [2, 4, 1, "billed"]);
  assertEquals([
    named(owner, "result:Bash").tokens_sent,
    named(owner, "result:Bash").uses,
  ], [4 * answered.tokens, 1]);
  const { turns, copies } = named(detail.parts, "user: Go on.");
  assertEquals([turns, copies], [3, 3]);
});

Deno.test("a part that left, and a new one that was counted, are allowed for", async () => {
  const { bodies } = conversation().use("Bash", { command: "ls" }, prose(6000))
    .use("Bash", { command: "df" }, prose(3000));
  // The client clears an old result, and adds a tool.
  bodies[2].messages[2] = user(result("toolu_1", "Cleared."));
  bodies[2].tools.push(tool("Late", 2000));
  const turns = billed(bodies);
  const counts = await sized(bodies[2]);
  turns[2].counts = { ...counts, parts: [named(counts.parts, "Late")] };
  const { parts } = readTurns(turns).detail;
  assertEquals(named(parts, "Late").basis, "counted");
  assertAlmostEquals(
    named(parts, "Bash df (result)").tokens,
    named(counts.parts, "Bash df (result)").tokens,
    40,
  );
});

Deno.test("growth that is far from its estimate is not believed, and the part keeps its estimate", () => {
  const { bodies } = conversation().use("Bash", { command: "ls" }, prose(6000))
    .chat(1);
  for (const off of [-900, 9000]) {
    const turns = billed(bodies);
    for (const { reply } of turns.slice(1)) {
      reply.usage = { input_tokens: promptOf(reply.usage) + off };
    }
    const { owner, group, run } = readTurns(turns);
    const { tokens_sent, cost_usd, estimated_cost_usd, basis, estimate } =
      named(
        owner,
        "result:Bash",
      );
    assertEquals([
      tokens_sent,
      cost_usd,
      basis,
      estimate > (off < 0 ? 1000 : 2000),
    ], [
      estimate,
      estimated_cost_usd,
      "estimated",
      true,
    ]);
    assertEquals(
      [named(owner, "assistant").basis, total(group, "tokens_sent")],
      ["billed", promptOf(run.usage)],
    );
  }
});

Deno.test("whatever is sent and billed, parts add up to the bill, and a reading changes no later one", async () => {
  for (let seed = 0; seed < 150; seed++) {
    const random = seeded(seed);
    const bodies = [0, 1].flatMap(() => {
      const body = randomConversation(random);
      return body.messages.map((_, at) => ({
        ...body,
        messages: body.messages.slice(0, at + 1),
      }));
    });
    const turns = billed(bodies, random.pick([1, 10]));
    for (const turn of turns) {
      const { usage } = turn.reply;
      if (random.chance(0.2)) usage.input_tokens += random.below(3000);
      if (random.chance(0.2)) usage.cache_read_input_tokens >>= 1;
      if (random.chance(0.1)) {
        Object.assign(usage, {
          input_tokens: 1 + random.below(99),
          cache_read_input_tokens: 0,
        });
      }
      if (random.chance(0.03)) turn.counts = await sized(turn.body);
    }
    const { run, group, owner, summary, detail } = readTurns(turns);
    for (const lines of [group, owner]) {
      assertEquals(
        total(lines, "tokens_sent"),
        promptOf(run.usage),
        `seed ${seed}`,
      );
      assertAlmostEquals(
        total(lines, "cost_usd") + run.output_cost_usd,
        run.cost_usd,
        1e-6,
        `seed ${seed}`,
      );
      assert(
        lines.every((line) => line.tokens_sent >= 0 && line.cost_usd >= 0),
        `seed ${seed}`,
      );
    }
    const held = new Map();
    for (const { request, from, added, left } of detail.steps()) {
      const parts = [...held.get(from) ?? [], ...added];
      for (const part of left) parts.splice(parts.indexOf(part), 1);
      held.set(request, parts);
    }
    detail.parts.forEach((part, id) =>
      assertEquals(
        part.turns,
        [...held.values()].filter((parts) => parts.includes(id)).length,
      )
    );

    // As a live page gets them: replies and counts after their bodies, read on the way.
    const live = createLedger(savingsIn);
    for (const { request, body } of turns) live.add({ request, body });
    for (const { request, reply, counts } of turns) {
      if (random.chance(0.3)) live.read({ kind: "run", id: "a" });
      live.add({ request, reply, counts });
    }
    assertEquals(
      live.read({ kind: "run", id: "a" }).summary,
      summary,
      `seed ${seed}`,
    );
  }
});

Deno.test("a counted tool keeps its size past any number of parts", async () => {
  const first = withTools();
  const later = withTools({
    messages: [
      user(...Array.from({ length: 3000 }, (_, at) => text(`Note ${at}.`))),
    ],
  });
  const turns = billed([first, later]);
  turns[0].counts = await sized(first);
  const { tokens_sent, basis } = named(readTurns(turns).owner, "tool:Bash");
  assertEquals([tokens_sent, basis], [
    2 * named(turns[0].counts.parts, "Bash").tokens,
    "counted",
  ]);
});

Deno.test("an advisor is billed at its own model's price, and its second pass is no miss", () => {
  const turns = billed(
    conversation({ model: "claude-sonnet-4-6", system: prose(9000) }).chat(2)
      .bodies,
  );
  const plain = readTurns(turns).run.cost_usd;
  const first = turns[1].reply.usage;
  const again = {
    input_tokens: 0,
    cache_creation_input_tokens: 0,
    cache_read_input_tokens: promptOf(first),
  };
  turns[1].reply.usage = {
    ...first,
    cache_read_input_tokens: first.cache_read_input_tokens + promptOf(first),
    iterations: [
      { type: "message", ...first },
      {
        type: "advisor_message",
        model: "claude-opus-4-7",
        input_tokens: 100_000,
        output_tokens: 8000,
      },
      { type: "message", ...again },
    ],
  };
  const { run, cache_miss, group } = readTurns(turns);
  assertAlmostEquals(
    run.cost_usd,
    plain + 0.7 + promptOf(first) * 0.3 / 1e6,
    1e-8,
  );
  assertAlmostEquals(
    total(group, "cost_usd") + run.output_cost_usd + run.extra_cost_usd,
    run.cost_usd,
    1e-7,
  );
  assertEquals([cache_miss, run.extra_cost_usd], [[], 0.7]);
});

Deno.test("models that the library lacks have prices, under any provider's id", () => {
  const usage = {
    input_tokens: 1e6,
    output_tokens: 1e6,
    cache_read_input_tokens: 1e6,
    cache_creation_input_tokens: 1e6,
  };
  const prices = {
    "claude-opus-5-6": 29.2,
    "claude-sonnet-5-6[1m]": 14.6,
    "claude-fable-5-2": 58.2,
    "claude-mythos-5-1": 72.75,
    "anthropic.claude-opus-4-5-20251101-v1:0": 36.75,
    "global.anthropic.claude-opus-5-6-v1": 29.2,
    "us.anthropic.claude-opus-5-6-v1": 32.12,
    "arn:aws:bedrock:eu-west-1:1:inference-profile/eu.anthropic.claude-haiku-4-5-20251001-v1:0":
      8.085,
    "apac.anthropic.claude-sonnet-4-20250514-v1:0": 22.05,
    "claude-opus-4-5@20251101": 36.75,
    "anthropic/claude-haiku-4-5": 7.35,
    "anthropic/claude-opus-5.6": 29.2,
    "claude-opus-5-6@default": 29.2,
    "claude-opus-9": null,
  };
  assertEquals(
    Object.keys(prices).map((model) => costOf(usage, model)),
    Object.values(prices),
  );
  assertEquals(
    readTurns([{ request: 1, reply: { ...one(usage), uncharged: true } }]).run
      .cost_usd,
    0,
  );
});

Deno.test("a miss can be a breakpoint that moved back, or what the API says it is", () => {
  const { bodies } = conversation({ system: [text(prose(4000), CACHED)] }).use(
    "Bash",
    {},
    prose(9000),
  );
  const summarise = text(
    "Your task is to create a detailed summary of the conversation so far.",
  );
  const history = bodies[1].messages.with(
    -1,
    user(result("toolu_1", prose(9000))),
  );
  const turns = billed([...bodies, {
    ...bodies[1],
    messages: [...history, assistant(text("Done.")), user(summarise)],
  }]);
  const { cache_miss, conversation: talks } = readTurns(turns);
  assertEquals([
    cache_miss.map((miss) => miss.cause),
    talks.map((talk) => talk.kind),
  ], [["breakpoint"], ["main", "compaction"]]);

  turns[2].reply.missReason = "tools_changed";
  const [{ cause, cache_miss_reason }] = readTurns(turns).cache_miss;
  assertEquals([cause, cache_miss_reason], ["tools", "tools_changed"]);
});

Deno.test("a subagent is named by the call that started it, and a title request is a side one", () => {
  const task = {
    description: "look for the parsers",
    prompt: "Find every parser.",
  };
  const main = conversation().send(
    assistant(call("1", "Agent", task)),
    user(result("1", "Two.")),
  );
  const helper = conversation({ system: "You search." }, [text(task.prompt)])
    .chat(1);
  const title = request({ system: "Name this chat." });
  const { conversation: talks } = readTurns(
    billed([title, main.bodies[0], ...helper.bodies, main.bodies[1]]),
  );
  assertEquals(
    talks.map(({ id, kind, title, turns }) => [id, kind, title, turns]),
    [
      [1, "side", "hi", 1],
      [2, "main", "Sort the pears.", 2],
      [3, "subagent", task.description, 2],
    ],
  );
});
