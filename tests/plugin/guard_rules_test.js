import { assertEquals, assertMatch, assertNotMatch } from "@std/assert";
import * as rules from "../../lib/plugin/hooks/guard_rules.ts";

const costing = (usd, turns = 7) => ({ ...rules.newPrompt(0), usd, turns });
const rowsOf = (...owners) => [
  { type: "run" },
  ...owners.map((owner) => ({ type: "row", by: { owner } })),
];
const cached = (cache) => ({
  context: { tokens: 1 },
  promptCache: { isWarm: false, expiresAt: 1, recacheTokens: 1e5, ...cache },
});
const RESUMED = { context: { tokens: 150_000 } };

Deno.test("an amount is dollars and cents above zero, or off", () => {
  const good = { 5: 5, "$5": 5, "2.50": 2.5, ".5": 0.5, off: 0, OFF: 0 };
  for (const [typed, limit] of Object.entries(good)) {
    assertEquals(rules.parseLimit(typed), limit, typed);
  }
  const bad = "0|0.00|0.001|-5|$|.|5,50|1e3|0x10|Infinity|1000000|on|5 off";
  for (const typed of bad.split("|")) {
    assertEquals(rules.parseLimit(typed), undefined, typed);
  }
});

Deno.test("a question is due at each multiple of the limit that was not allowed", () => {
  function askedAt(costs, limit, answer) {
    const prompt = costing(0);
    return costs.filter((usd) => {
      prompt.usd = usd;
      return rules.isQuestionDue(prompt, limit) &&
        Object.assign(prompt, rules.afterAnswer(prompt, answer));
    });
  }
  const costs = [0, 4.99, 5, 5, 9.99, 10.5, 27, 29, 30];
  assertEquals(askedAt(costs, 5, rules.GO_ON), [5, 10.5, 27, 30]);
  assertEquals(askedAt(costs, 5, rules.GO_ON_UNASKED), [5]);
  assertEquals(askedAt(costs, 5, rules.STOP), [5]);
  const inexact = [0.1, 0.3 - 0.1, 0.3];
  assertEquals(askedAt(inexact, 0.1, rules.GO_ON), inexact);
  assertEquals(askedAt(costs, 0, rules.GO_ON), []);
  assertEquals(askedAt(costs, NaN, rules.GO_ON), []);
});

Deno.test("words typed in place of a choice stop the prompt", () => {
  assertEquals(rules.afterAnswer(costing(5), "why?"), { isStopped: true });
});

Deno.test("the question gives the cost, the turns and a cause that is known", () => {
  assertEquals(
    rules.costQuestion(costing(5.126), rowsOf("result:Bash", "output")),
    "This prompt has cost $5.13 in 7 turns. The largest cause is the results of Bash. Stop it?",
  );
  for (const rows of [[], rowsOf(), rowsOf("unsized", "output")]) {
    assertEquals(
      rules.costQuestion(costing(5, 1), rows),
      "This prompt has cost $5.00 in 1 turn. Stop it?",
    );
  }
  assertMatch(
    rules.costQuestion(costing(5), rowsOf("file:/a\x1b[2J\nb")),
    /cause is \/a \[2J b\./,
  );
});

Deno.test("only a large prompt with an expired or unknown cache may be cold", () => {
  for (
    const [usage, expected] of [
      [cached(), true],
      [cached({ recacheTokens: 99_999 }), false],
      [cached({ isWarm: true }), false],
      // Caching is turned off, and then the conversation was just compacted.
      [cached({ expiresAt: undefined }), false],
      [cached({ recacheTokens: undefined }), false],
      [RESUMED, true],
      [{ context: {} }, false],
    ]
  ) assertEquals(rules.mayBeCold(usage), expected, JSON.stringify(usage));
});

Deno.test("a cold prompt's question has the best price that is known, or none", () => {
  const history = [{ type: "now", cold_turn_usd: 0.5 }];
  const resume = {
    prompt_cache_likely_expired: true,
    estimated_cache_write_usd: 0.75,
  };
  const ask = (...known) => rules.coldQuestion(...known, 0);
  assertMatch(ask(RESUMED, resume, history), /150,000.*\$0\.75\. \/clear/);
  assertMatch(ask(cached(), undefined, history), /100,000.*\$0\.50\. \/clear/);
  assertNotMatch(ask(cached(), undefined, []), /\$/);
});

Deno.test("a session that was resumed warm is cold once history says so", () => {
  const history = [{ type: "now", cache_expires: new Date(1000).toJSON() }];
  const resume = { prompt_cache_likely_expired: false };
  assertEquals(rules.coldQuestion(RESUMED, resume, history, 999), undefined);
  assertEquals(rules.coldQuestion(RESUMED, resume, [], 1000), undefined);
  assertMatch(rules.coldQuestion(RESUMED, resume, history, 1000), /expired/);
});

Deno.test("Esc, a question that timed out and one that was refused are told apart", () => {
  assertEquals(
    [
      "no answer (The user doesn't want to proceed with this tool use.)",
      "no answer (No response after 60s)",
      "no answer (Permission to use AskUserQuestion has been denied)",
    ].map(rules.whyUnanswered),
    ["esc", "timeout", "fault"],
  );
});

Deno.test("a tool call that the Stop cut off is not offered for another try", () => {
  assertEquals(
    rules.asStoppedByUser(
      "[Tool call did not complete: the turn was ended; re-run it.] [kept]",
    ),
    "[Request interrupted by user for tool use] [kept]",
  );
});
