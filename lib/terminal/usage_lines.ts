/** A usage report as the lines of `--json`. */
import { findingLine } from "./finding_line.ts";
import { dollarsOf, zeroAmount } from "../pricing/amount.ts";
import type { SessionSummary } from "../ledger/summary.ts";
import { rounded } from "../pricing/prices.ts";
import { billRows } from "../query/bill_rows.ts";
import { overviewOf } from "../query/overview.ts";
import {
  type Figures,
  spendingOf,
  type UsageReport,
} from "../query/usage_report.ts";
import { ownerName } from "../base/owner.ts";
import { isoTime } from "../base/time.ts";
import { PLACEHOLDER_TOOL } from "../claude_code/layout.ts";
import { FORMAT } from "../sizing/report.ts";

/** `together` is for a history or all runs, whose lines name their session or run. */
export function usageLines(
  report: UsageReport,
  together: boolean,
): object[] {
  const { summaries, owners, groups, findings } = report;
  const isHistory = summaries[0].kind === "session";
  const each = (lines: (summary: SessionSummary) => object[]) =>
    summaries.flatMap((summary) =>
      lines(summary).map((line) =>
        together ? { ...line, [summary.kind]: summary.id } : line
      )
    );
  const dryRun = summaries.every((summary) => summary.dryRun);
  const unused = dryRun
    ? []
    : owners.filter(({ owner: { kind, name }, uses }) =>
      !uses && (kind === "mcp" || kind === "tool" && name !== PLACEHOLDER_TOOL)
    );
  const notRecorded = overviewOf(report).find(({ kind }) =>
    kind === "unrecorded"
  );
  const shown = new Map(billRows(report).map((row) => [row.owner, row.amount]));
  return [
    runLine(report, together),
    ...isHistory ? summaries.map(sessionLine) : [],
    ...each((summary) =>
      summary.turns.map((turn) => ({
        type: "turn",
        request: turn.request,
        conversation: turn.conversation,
        model: turn.model,
        started: isoTime(turn.started),
        usage: turn.usage,
        unreported_output_tokens: turn.unreportedOutput,
        cost_usd: turn.cost_usd,
      }))
    ),
    ...groups.map((group) => ({
      type: "group",
      name: group.name,
      ...figures(group),
    })),
    ...unused.map((total) => ({
      type: "unused",
      name: ownerName(total.owner),
      ...figures(total),
    })),
    ...each((summary) =>
      summary.misses.map((
        { request, cause, path, name, reason, pauseMs, amount },
      ) => ({
        type: "cache_miss",
        request,
        cause,
        path,
        name,
        cache_miss_reason: reason,
        pause_ms: pauseMs >= 0 ? pauseMs : null,
        tokens: amount.tokens,
        cost_usd: dollarsOf(amount),
      }))
    ),
    ...owners.map((total) => ({
      type: "owner",
      name: ownerName(total.owner),
      ...figures(total),
      cost_with_estimates_usd:
        total.cost_usd === null && report.cost_usd === null
          ? null
          : dollarsOf(shown.get(total.owner) ?? total.sent),
      not_recorded_cost_usd: total.owner.kind === "unsized"
        ? dollarsOf(notRecorded?.amount ?? zeroAmount())
        : undefined,
      uses: total.uses,
      plugin: total.owner.plugin ?? null,
    })),
    ...each(conversationLines),
    ...findings.map(findingLine),
  ];
}

export function runLine(report: UsageReport, together: boolean): object {
  const { summaries, requests, usage, cost_usd } = report;
  return {
    type: "run",
    format: FORMAT,
    run: together ? null : summaries[0].id,
    requests,
    usage,
    unreported_output_tokens: report.unreported_output_tokens,
    cost_usd,
    output_cost_usd: cost_usd === null ? null : dollarsOf(report.output),
    extra_cost_usd: cost_usd === null ? null : dollarsOf(report.extras),
    ...summaries[0].kind === "session"
      ? { unrecorded_cost_usd: report.unrecorded_cost_usd }
      : { dry_run: summaries.every((summary) => summary.dryRun) },
  };
}

function figures({ tokens_sent, cost_usd, basis, estimated }: Figures): object {
  return {
    tokens_sent,
    cost_usd,
    basis,
    estimate: estimated.tokens || undefined,
  };
}

function sessionLine(
  { id, project, repository, started, turns, unrecorded }: SessionSummary,
): object {
  const { requests, ...spent } = spendingOf(turns);
  return {
    type: "session",
    id,
    project: project ?? null,
    repository: repository ?? null,
    started: isoTime(started),
    turns: requests,
    ...spent,
    unrecorded_cost_usd: rounded(unrecorded ?? null),
  };
}

function conversationLines({ conversations, turns }: SessionSummary): object[] {
  const byId = Map.groupBy(turns, (turn) => turn.conversation);
  return conversations.map(({ id, kind, title }) => {
    const { requests, ...spent } = spendingOf(byId.get(id)!);
    return { type: "conversation", id, kind, title, turns: requests, ...spent };
  });
}
