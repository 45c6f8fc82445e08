/** Cuts a report down to what the page shows. */
import type { SessionSummary } from "../../ledger/summary.ts";
import { sumOf } from "../../pricing/amount.ts";
import { unrecordedTokensATurn } from "../../query/overview.ts";
import type { UsageReport } from "../../query/usage_report.ts";
import { tokensSent, usageOf } from "../../query/turn_tokens.ts";
import { adviceOf } from "./advice.ts";
import { costsOf } from "./costs.ts";
import { ownerItems } from "./owners.ts";
import { roundAmount, sumOfTurns } from "./amounts.ts";
import type { SessionItem, Summary } from "./types.ts";

export function summaryOf(report: UsageReport): Summary {
  const { summaries: sessions, turns, total, dryRun } = report;
  const usage = usageOf(turns);
  return {
    ...roundAmount(total),
    dryRun,
    turns: turns.length,
    prompt: tokensSent(usage),
    cached: usage.cache_read_input_tokens,
    output: usage.output_tokens,
    unreportedOutput: sumOf(turns).estimatedTokens,
    partialSessions: sessions.filter(({ partial }) => partial).length,
    unrecordedTokensATurn: unrecordedTokensATurn(report),
    conversations: byKindOfConversation(sessions),
    beyondReplies: report.beyondReplies,
    owners: ownerItems(report),
    advice: adviceOf(report),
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
    started: session.started,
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
    ) => [kind, sumOfTurns(some)]),
  );
}
