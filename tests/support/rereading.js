// A long session of the real client, whose scripted model reads again what each compaction took from it.
import { billOf, promptTokens } from "../../lib/pricing/bill.ts";
import { ratesFor } from "../../lib/pricing/list_prices.ts";
import { costOf } from "../../lib/pricing/prices.ts";
import { ANSWER, fakeApi } from "./fake_api.js";
import { call, prose, text } from "./requests.js";
import { converse, richSetup } from "./session.js";
import { tokensIn } from "./tokenizer.js";

const MODEL = "claude-opus-5-6";
const CHARS_A_TOKEN = 10_000 / tokensIn(prose(10_000));

/** Text of about so many of the fake's tokens. */
const ofTokens = (tokens, seed) =>
  prose(Math.round(tokens * CHARS_A_TOKEN), seed);

/** What a usage costs on the model that these sessions use. */
export function dollarsFor(usage) {
  const bill = billOf(usage);
  return costOf(bill, ratesFor(MODEL, usage, 0, Date.now(), new Map()));
}

/** A project with a log of 2,500 tokens. */
export function loggingProject() {
  const setup = richSetup({ "a.log": ofTokens(2500, 1) });
  setup.args = [
    "--allowedTools=Bash",
    "--permission-mode=default",
    `--model=${MODEL}`,
  ];
  return setup;
}

/**
 * Runs one session, and gives its whole bill, compactions included. Each number in `work` is
 * a turn that reads so many logs, and `again` is the same for the turns after each compaction.
 */
export async function workOnLogs(setup, { work, again = [4], settings = {} }) {
  const turns = [...work];
  let [calls, compactions] = [0, 0];
  const read = (command) => call(`toolu_${++calls}`, "Bash", { command });
  using fake = fakeApi({
    say({ tools, messages }) {
      if (JSON.stringify(messages.slice(-2)).includes("detailed summary of")) {
        turns.unshift(...again);
        return [text(`<summary>${ofTokens(4000, ++compactions)}</summary>`)];
      }
      if (!tools?.length || !turns.length) return [text(ANSWER)];
      const logs = turns.shift();
      return logs
        ? Array.from({ length: logs }, () => read(`echo ${calls}; cat a.log`))
        : [read(`echo ${calls}`)];
    },
    onRequest: () => void (fake.calls.length = fake.messages.length = 0),
  });
  await converse(fake.url, setup, [[
    "Read the logs.",
    "--settings",
    JSON.stringify(settings),
  ]]);
  return {
    compactions,
    largest: Math.max(
      ...fake.billed.map((usage) => promptTokens(billOf(usage))),
    ),
    cost: fake.billed.reduce((sum, usage) => sum + dollarsFor(usage), 0),
  };
}
