import { assertEquals } from "@std/assert";
import { packTurns, unpackTurns } from "../../lib/history/packed_turns.ts";

Deno.test("a packed turn keeps each field, and one that is not set stays apart from zero", () => {
  const turn = {
    labels: { session: "s1", project: "/shop", day: null, model: "m" },
    rates: { input: 4, output: 20 },
    usage: { input_tokens: 9, service_tier: "standard" },
    request: 7,
    conversation: 2,
    started: 1_796_797_336_253,
    replied: 1_796_797_339_001,
    isAnswered: true,
    previousPrompt: 9330,
    tokens: 22_078,
    cost: 0.1 + 0.2,
    readCost: 0.001866,
    weight: 0.01715675,
    unpriced: false,
    estimatedTokens: 31,
    estimatedCost: 0.00062,
  };
  const turns = [
    turn,
    { ...turn, conversation: 0, started: 0, replied: 0, unpriced: true },
    { ...turn, conversation: null, started: undefined, replied: undefined },
    { ...turn, usage: null, rates: undefined, isAnswered: false },
  ];
  assertEquals(unpackTurns(structuredClone(packTurns(turns))), turns);
});
