/** What a history says beside its usage report. */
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

/** What was read beside the summaries of the period. */
export interface Background {
  /** It ends now at the latest. */
  period: Period;
  /** When the question was asked. */
  asked: number;
  limits: UsageLimit[];
  /** Under `--last-limit`: the limit whose window is the period. */
  lastLimit?: UsageLimit;
  /** Under `--compare`. */
  earlier?: PeriodSummaries;
  /** Under `--session`. */
  isOfSession: boolean;
  /** Under `--session` with a period that has ended: its summaries with their later turns. */
  whole?: SessionSummary[];
}

export interface Answers
  extends Pick<Background, "period" | "asked" | "limits" | "lastLimit"> {
  comparison?: Comparison;
  /** The summaries of the period before, with `comparison`. */
  earlier?: SessionSummary[];
  /** Where `--session` matches one session. */
  now?: Now;
}

export type AnsweredReport = UsageReport & Partial<Answers>;

export function answersOf(
  summaries: SessionSummary[],
  background: Background,
): Answers {
  const { period, asked, limits, lastLimit, earlier, isOfSession } = background;
  return {
    period,
    asked,
    limits,
    lastLimit,
    comparison: earlier && comparisonOf(earlier, { ...period, summaries }),
    earlier: earlier?.summaries,
    now: isOfSession && summaries.length === 1
      ? nowOf((background.whole ?? summaries)[0])
      : undefined,
  };
}

/** Runs have no background. */
export function answeredReportOf(
  summaries: SessionSummary[],
  background?: Background,
): AnsweredReport {
  return {
    ...usageReportOf(summaries),
    ...background && answersOf(summaries, background),
  };
}
