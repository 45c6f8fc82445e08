/** A usage report as the lines of `--json`. */
import { ownerName } from "../base/owner.ts";
import { isoTime } from "../base/time.ts";
import { PLACEHOLDER_TOOL } from "../claude_code/layout.ts";
import type { CostKind, OwnerRow } from "../ledger/cost_row.ts";
import type { SessionSummary } from "../ledger/summary.ts";
import { dollarsOf, sumOf } from "../pricing/amount.ts";
import { rounded } from "../pricing/prices.ts";
import { type CostGroup, groupCosts, rankBy } from "../query/group.ts";
import { basisOf, wasSent } from "../query/owners.ts";
import type { UsageReport } from "../query/usage_report.ts";
import { FORMAT } from "../sizing/report.ts";
import { findingLine } from "./finding_line.ts";
import { shareFields, turnFields } from "./json_fields.ts";

/** Yields the lines after the `run` line. `together` is for a history or all runs, whose lines name their session or run. */
export function* usageLines(
  report: UsageReport,
  together: boolean,
): Generator<object> {
  const { summaries, turns, total, owners, findings, dryRun } = report;
  const isHistory = summaries[0].kind === "session";
  const each = (lines: (summary: SessionSummary) => object[]) =>
    summaries.values().flatMap((summary) =>
      lines(summary).map((line) =>
        together ? { ...line, [summary.kind]: summary.id } : line
      )
    );
  const unused = dryRun
    ? []
    : owners.filter(({ owner: { kind, name }, uses }) =>
      !uses && (kind === "mcp" || kind === "tool" && name !== PLACEHOLDER_TOOL)
    );
  const groups = groupCosts(
    total.rows.filter(({ group }) => group),
    ({ group }) => group,
  );
  const hasReplies = turns.some(({ usage }) => usage);
  const figures = (group: CostGroup<OwnerRow>) => ({
    ...shareFields(group, hasReplies && wasSent(group)),
    ...!wasSent(group) && { tokens_sent: null },
    basis: basisOf(group),
  });
  if (isHistory) yield* summaries.values().map(sessionLine);
  yield* each((summary) =>
    summary.turns.map((turn) => ({
      type: "turn",
      request: turn.request,
      conversation: turn.conversation,
      model: turn.labels.model,
      started: isoTime(turn.started),
      usage: turn.usage,
      unreported_output_tokens: turn.estimatedTokens,
      cost_usd: turn.isAnswered ? dollarsOf(turn) : null,
    }))
  );
  yield* rankBy("tokens", groups.values()).map((group) => ({
    type: "group",
    name: group.rows[0].group,
    ...figures(group),
  }));
  yield* unused.map((total) => ({
    type: "unused",
    name: ownerName(total.owner),
    ...figures(total),
  }));
  yield* each((summary) =>
    summary.misses.map((
      { request, cause, path, name, reason, pauseMs, amount },
    ) => ({
      type: "cache_miss",
      request,
      cause,
      path,
      name,
      cache_miss_reason: reason,
      pause_ms: pauseMs! >= 0 ? pauseMs : null,
      tokens: amount.tokens,
      cost_usd: dollarsOf(amount),
    }))
  );
  yield* owners.values().map((total) => ({
    type: "owner",
    name: ownerName(total.owner),
    ...figures(total),
    not_recorded_cost_usd: total.owner.kind === "unsized"
      ? dollarsOfKind(total.rows, "unrecorded")
      : undefined,
    uses: total.uses,
    plugin: total.owner.plugin ?? null,
  }));
  yield* each(conversationLines);
  yield* findings.map(findingLine);
}

export function runLine(report: UsageReport, together: boolean): object {
  const { summaries: [first], total, dryRun, beyondReplies } = report;
  const { turns: requests, ...fields } = turnFields(report.turns);
  const dollarsOfShare = (kind: CostKind) =>
    fields.cost_usd === null ? null : dollarsOfKind(total.rows, kind);
  return {
    type: "run",
    format: FORMAT,
    run: together ? null : first.id,
    requests,
    ...fields,
    output_cost_usd: dollarsOfShare("output"),
    extra_cost_usd: dollarsOfShare("extras"),
    ...first.kind === "session"
      ? { unrecorded_cost_usd: beyondReplies }
      : { dry_run: dryRun },
  };
}

function dollarsOfKind(rows: OwnerRow[], kind: CostKind): number | null {
  return dollarsOf(sumOf(rows.filter((row) => row.kind === kind)));
}

function sessionLine(
  { id, project, repository, started, turns, beyondReplies }: SessionSummary,
): object {
  return {
    type: "session",
    id,
    project: project ?? null,
    repository: repository ?? null,
    started: isoTime(started),
    ...turnFields(turns),
    unrecorded_cost_usd: rounded(beyondReplies ?? null),
  };
}

function conversationLines({ conversations, turns }: SessionSummary): object[] {
  const byId = Map.groupBy(turns, (turn) => turn.conversation);
  return conversations.map(({ id, kind, title }) => ({
    type: "conversation",
    id,
    kind,
    title,
    ...turnFields(byId.get(id)!),
  }));
}
