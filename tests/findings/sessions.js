// Histories for the tests of findings, made by calling the ledger.
import { savingsIn } from "../../lib/findings/findings.ts";
import { createLedger } from "../../lib/ledger/ledger.ts";
import { usageReportOf } from "../../lib/query/usage_report.ts";
import { findingLine } from "../../lib/terminal/finding_line.ts";
import { conversation, readTurns } from "../support/ledger.js";
import { prose } from "../support/requests.js";

export const DAY_MS = 86_400_000;

/** A session's summary. It begins `day` days after 2026-12-01. */
export function session(
  turns,
  { day = 0, client = "2.1.358", partial = false, effort, ...heading } = {},
) {
  const ledger = createLedger(savingsIn);
  for (const [at, { body, reply, agent, modelWasNamed }] of turns.entries()) {
    ledger.add({
      request: at + 1,
      body,
      reply: {
        ...reply,
        started: reply.started + day * DAY_MS,
        labels: { agent: agent ?? "main", modelWasNamed, effort },
      },
      origin: { thread: agent ?? "main", task: agent, client, partial },
    });
  }
  const using = turns.at(-1).body.messages.flatMap(({ content }) => content);
  return ledger.read({
    kind: "session",
    id: `s${day}`,
    repository: "/shop",
    ...heading,
  }, { blocks: using, uncalled: [] }).summary;
}

export const findings = (...sessions) =>
  usageReportOf(sessions).findings.map(findingLine);
export const found = (kind, ...sessions) =>
  findings(...sessions).filter((line) => line.kind === kind);
export const advised = (kind, ...sessions) =>
  found(kind, ...sessions).filter(({ action }) => action).map(({ settings }) =>
    settings
  );
export const costOf = (turns) => readTurns(turns).run.cost_usd;

export const long = (fields) =>
  conversation({ system: prose(40_000), ...fields });
export const forAnHour = (bodies) =>
  JSON.parse(
    JSON.stringify(bodies).replaceAll('"ephemeral"', '"ephemeral","ttl":"1h"'),
  );
export const asAgent = (agent, turns, more) =>
  turns.map((turn) => ({ ...turn, agent, ...more }));
