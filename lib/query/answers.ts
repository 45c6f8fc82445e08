/** What a history says beside its usage report: limits, a comparison, and where a session stands. */
import type { Period } from "../base/time.ts";
import type { SessionSummary } from "../ledger/summary.ts";
import {
  type Comparison,
  comparisonOf,
  type PeriodSummaries,
} from "./comparison.ts";
import { type Now, nowOf } from "./now.ts";
import type { UsageLimit } from "./usage_limits.ts";
import { type UsageReport, usageReportOf } from "./usage_report.ts";

/** All that was read to answer one command line. */
export interface Loaded {
  summaries: SessionSummary[];
  /** Only a history has one. */
  context?: ReportContext;
  /** What could not be read, and what else the reader should know. */
  warnings: string[];
}

/** What a history reads beside the summaries of its period. */
export interface ReportContext {
  /** The period that was asked for. It ends now at the latest. */
  period: Period;
  /** When the question was asked. */
  asked: number;
  limits: UsageLimit[];
  /** Under `--last-limit`, the limit whose window is the period. */
  lastLimit?: UsageLimit;
  /** Under `--compare`, the period before. */
  earlier?: PeriodSummaries;
  /** Where `--session` matches one session, its summary with any turns after the period. */
  session?: SessionSummary;
}

export interface AnsweredReport extends UsageReport, Partial<ReportContext> {
  comparison?: Comparison;
  now?: Now;
}

export function answeredReportOf(
  { summaries, context, warnings }: Loaded,
): AnsweredReport {
  const report = usageReportOf(summaries);
  // A copy of the report would have to work out its findings.
  return Object.assign(report, {
    ...context,
    comparison: context?.earlier &&
      comparisonOf(context.earlier, { ...context.period, summaries }),
    now: context?.session && nowOf(context.session),
    warnings: [...report.warnings, ...warnings],
  });
}
