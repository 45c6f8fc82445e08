// What thinking at high effort cost, and when that is advised on.
import { assertAlmostEquals, assertEquals, assertMatch } from "@std/assert";
import { addWritten } from "../../lib/ledger/unreported_output.ts";
import { billed, conversation } from "../support/ledger.js";
import { assistant, prose, text, user } from "../support/requests.js";
import { tokensIn } from "../support/tokenizer.js";
import { found, session } from "./sessions.js";

const THOUGHT_TOKENS = tokensIn(prose(6000));

/** Turns whose replies each think, and then say a word. */
function thinking(turns) {
  const replies = Array.from({ length: turns }, (_, at) => [
    { type: "thinking", thinking: prose(6000, at), signature: `sig-${at}` },
    text(`Done ${at}.`),
  ]);
  const talk = conversation();
  for (const content of replies.slice(0, -1)) {
    talk.send(assistant(...content), user(text("Go on.")));
  }
  return billed(talk.bodies).map((turn, at) => {
    turn.reply.written = addWritten(replies[at], turn.body.model);
    turn.reply.usage.output_tokens = THOUGHT_TOKENS + 10;
    return turn;
  });
}

Deno.test("ten turns at high effort or above are told what their thinking cost, as output and sent again", () => {
  // Ten thoughts are output at $25. Nine are written at $6.25, and read 36 times at $0.50.
  const cost = THOUGHT_TOKENS * (10 * 25 + 9 * 6.25 + 36 * 0.5) / 1e6;
  for (const effort of ["high", "xhigh", "max"]) {
    const [finding] = found("effort", session(thinking(10), { effort }));
    assertAlmostEquals(finding.cost_usd, cost, 0.02 * cost);
    assertEquals([finding.saving, finding.settings], ["ceiling", null]);
    assertMatch(
      finding.action,
      /`\/effort medium` from the start of a session\.$/,
    );
  }
  const script = session(thinking(10), { effort: "high", headless: true });
  assertMatch(found("effort", script)[0].action, /`--effort medium`/);
});

Deno.test("fewer turns, a lower effort and an unknown one give no finding", () => {
  for (
    const [turns, effort] of [[9, "high"], [10, "medium"], [10, undefined]]
  ) {
    assertEquals(found("effort", session(thinking(turns), { effort })), []);
  }
});

Deno.test("it has stopped where the latest session ran below high, whose thinking is not counted", () => {
  const [high, medium, again] = ["high", "medium", "high"].map((effort, day) =>
    session(thinking(10), { effort, day })
  );
  const [{ action, since, saved_usd, cost_usd }] = found(
    "effort",
    high,
    medium,
  );
  assertEquals([action, since, saved_usd, cost_usd], [
    null,
    "2026-12-02T09:00:00.000Z",
    null,
    found("effort", high)[0].cost_usd,
  ]);
  assertEquals(found("effort", high, medium, again)[0].since, null);
});
