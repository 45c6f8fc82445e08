/** The findings of a report, cut down to what the page shows. */
import { type Finding, trimCommand } from "../../findings/findings.ts";
import { type Amount, sumOf } from "../../pricing/amount.ts";
import {
  matters,
  outcomesOf,
  thingsToDo,
  withoutAction,
} from "../../query/things_to_do.ts";
import type { UsageReport } from "../../query/usage_report.ts";
import { roundAmount } from "./amounts.ts";
import type { Advice, Figure, FindingItem } from "./types.ts";

export function adviceOf(report: UsageReport): Advice {
  const bySize = (findings: Finding[]) => ({
    large: findings.filter(({ amount }) => matters(amount, report)),
    small: findings.filter(({ amount }) => !matters(amount, report)),
  });
  const itemOf = (finding: Finding) => findingItem(finding, report);
  const steps = bySize(thingsToDo(report));
  return {
    steps: steps.large.map(itemOf),
    smallCuts: steps.small.filter(({ kind }) => kind === "unused").map(itemOf),
    outcomes: outcomesOf(report),
    withoutAction: withoutAction(report)
      .filter(({ amount }) => matters(amount, report))
      .map(({ reason, amount, findings }) => {
        const { large, small } = bySize(findings);
        const rest = sumOf(small.map((finding) => finding.amount));
        return {
          reason,
          ...figureOf(amount, report),
          findings: large.map(itemOf),
          smaller: { ...figureOf(rest, report), count: small.length },
        };
      }),
  };
}

function figureOf(amount: Amount, report: UsageReport): Figure {
  const { measure } = report;
  const share = amount[measure] / report.total[measure] || 0;
  return { ...roundAmount(amount), share: Number(share.toPrecision(4)) };
}

function findingItem(finding: Finding, report: UsageReport): FindingItem {
  const { kind, owner, action, advice, saving, scope } = finding;
  return {
    kind,
    owner,
    action,
    advice,
    scope,
    saving,
    command: trimCommand([finding]),
    ...figureOf(finding.amount, report),
    parts: finding.largest.map(({ name, summary, part }) => ({
      name,
      session: summary,
      part,
    })),
    turns: finding.turns.map(({ summary, request }) => ({
      session: summary,
      turn: request,
    })),
  };
}
