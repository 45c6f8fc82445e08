/** A history and a question, as the source of a table, a page or a live page. */
import type { SessionSummary } from "../ledger/summary.ts";
import type { Loaded } from "../query/answers.ts";
import type { Source } from "../query/source.ts";
import { type UsageReport, usageReportOf } from "../query/usage_report.ts";
import { type History, type HistoryOptions, openHistory } from "./history.ts";
import {
  contextOf,
  type Question,
  resolveQuestion,
  warningsFor,
  whyEmpty,
} from "./question.ts";
import type { Session, SessionFilter } from "./sessions.ts";
import { changeWatcher } from "./watch.ts";

/** With `follow`, each later `load` takes in what has changed. The source closes the history. */
export async function historySource(
  history: History,
  asked: Question,
  follow = false,
): Promise<Source> {
  const mayHaveChanged = follow ? changeWatcher(history.places) : undefined;
  const question = await resolveQuestion(history, asked);
  let last: { sessions: Session[]; loaded: Loaded } | undefined;
  let byId = new Map<string, SessionSummary>();

  return {
    async load(onRead) {
      if (last && mayHaveChanged?.()) history.lookAgain();
      const { sessions } = history;
      if (last?.sessions === sessions) return last.loaded;
      const summaries = await history.summaries(question, { onRead });
      const now = last ? { ...question, asked: Date.now() } : question;
      const context = await contextOf(history, now, summaries);
      const warnings = warningsFor(history, question);
      last = { sessions, loaded: { summaries, context, warnings } };
      byId = new Map(summaries.map((summary) => [summary.id, summary]));
      if (follow) history.startFollowing();
      return last.loaded;
    },
    analysis: async (id) =>
      byId.has(id) ? await history.analysis(byId.get(id)!) : undefined,
    whyEmpty: () => whyEmpty(history, question),
    [Symbol.dispose]: history[Symbol.dispose],
  };
}

/** Reads one folder into a report. With no transcripts, that has no summaries. */
export async function readHistory(
  options: Omit<HistoryOptions, "places"> & Partial<SessionFilter> & {
    dir: string;
  },
): Promise<UsageReport> {
  const { dir, since = 0, until = Infinity, project, worktrees, session } =
    options;
  const filter = { since, until, project, worktrees, session };
  using history = await openHistory({ ...options, places: [dir] });
  const report = usageReportOf(await history.summaries(filter));
  report.warnings.push(...history.warnings(filter));
  return report;
}
