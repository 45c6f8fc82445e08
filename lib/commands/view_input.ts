/** What `report` and `history` show, in one shape. Each loads only its own readers. */
import type { Question } from "../history/question.ts";
import type { CacheFolder } from "../history/cache/folder.ts";
import type { Source } from "../ledger/source.ts";
import type { SessionSummary } from "../ledger/summary.ts";
import type { Prices } from "../pricing/prices.ts";
import type { Background } from "../query/answers.ts";
import type { RunsOptions } from "../runs/run_summaries.ts";

/** What to read. */
export type Subject =
  | { of: "runs" } & Pick<RunsOptions, "dir" | "run" | "all">
  | {
    of: "history";
    places: string[];
    question: Question;
    cache?: CacheFolder;
  };

export type OnProgress = (done: number, total: number) => void;

export interface InputOptions {
  prices: Prices;
  /** The files are still being written. */
  follow: boolean;
  /** To a second thread that reads a history. */
  helper?: MessagePort;
  /** Called before anything is read whole. `isLarge` is whether a second thread could help. */
  onOpened: (isLarge: boolean) => void;
  onProgress: OnProgress;
}

export interface Input extends Disposable {
  /** The sessions or runs with their parts. */
  source(): Promise<Source>;
  /** A quicker way to the same summaries, if there is one. */
  summaries?(): Promise<SessionSummary[]>;
  background?(): Promise<Background>;
  warnings(): string[];
  whyEmpty(): string;
}

export async function openInput(
  subject: Subject,
  options: InputOptions,
): Promise<Input> {
  if (subject.of === "history") return historyInput(subject, options);
  options.onOpened(false);
  const { openRuns } = await import("../runs/run_summaries.ts");
  const source = openRuns({ ...subject, ...options });
  return {
    source: () => Promise.resolve(source),
    warnings: source.warnings,
    whyEmpty: () => `${subject.dir} holds no run`,
    [Symbol.dispose]() {},
  };
}

async function historyInput(
  subject: Subject & { of: "history" },
  options: InputOptions,
): Promise<Input> {
  const { openHistory } = await import("../history/history.ts");
  const { backgroundOf, resolved, warningsFor, whyEmpty } = await import(
    "../history/question.ts"
  );
  using opened = new DisposableStack();
  const history = opened.use(await openHistory({ ...subject, ...options }));
  options.onOpened(history.sessions.length > 1);
  const question = await resolved(history, subject.question);
  opened.move();
  return {
    source: async () =>
      (await import("../history/history_source.ts")).historySource(
        history,
        question,
        options.follow,
      ),
    summaries: () => history.summaries(question),
    background: () =>
      backgroundOf(
        history,
        options.follow ? { ...question, asked: Date.now() } : question,
      ),
    warnings: () => warningsFor(history, question),
    whyEmpty: () => whyEmpty(history, question),
    [Symbol.dispose]: history[Symbol.dispose],
  };
}
