/** A report, cut down to what the page shows. */
import { SMALL_FINDING } from "../../../limits.ts";
import type { SessionSummary } from "../../ledger/summary.ts";
import type { UsageReport } from "../../query/usage_report.ts";
import { sum } from "../../base/numbers.ts";
import { adviceOf } from "./advice.ts";
import { costsOf } from "./costs.ts";
import { ownerItems } from "./owners.ts";
import { billedIn } from "./spent.ts";
import type { SessionItem, Summary } from "./types.ts";

export function summaryOf(report: UsageReport): Summary {
  const { summaries: sessions, total, usage } = report;
  const dryRun = sessions.length > 0 &&
    sessions.every((session) => session.dryRun);
  return {
    cost: total.cost,
    unpriced: total.unpriced,
    dryRun,
    turns: report.requests,
    prompt: sum(Object.values(usage)) - usage.output_tokens,
    cached: usage.cache_read_input_tokens,
    output: usage.output_tokens,
    unreportedOutput: report.unreported_output_tokens,
    partialSessions: sessions.filter(({ partial }) => partial).length,
    conversations: byKindOfConversation(sessions),
    unrecorded: report.unrecorded_cost_usd,
    owners: ownerItems(report, dryRun),
    advice: adviceOf(report),
    smallShare: SMALL_FINDING,
    warnings: report.warnings,
  };
}

export function sessionItem(session: SessionSummary): SessionItem {
  const { id, project, repository, conversations, dryRun } = session;
  const { total, costs } = costsOf(session);
  return {
    id,
    project,
    repository,
    title: conversations.find((row) => row.kind === "main" && row.title)
      ?.title ?? null,
    started: session.started || null,
    misses: session.misses.length,
    dryRun,
    ...total,
    costs,
  };
}

function byKindOfConversation(
  sessions: SessionSummary[],
): Summary["conversations"] {
  const rows = sessions.flatMap((session) => costsOf(session).conversations);
  return Object.fromEntries(
    Map.groupBy(rows, ({ kind }) => kind).entries().map((
      [kind, some],
    ) => [kind, billedIn(some)]),
  );
}
