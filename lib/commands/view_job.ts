/** The confined job behind `report` and `history`: it reads, adds up and renders. */
import { maybeCollectGarbage } from "../base/garbage.ts";
import type { ViewArgs } from "../cli/args.ts";
import type { CacheFolder } from "../history/cache/folder.ts";
import type { Question } from "../history/question.ts";
import type { Mode } from "../page/data/page_index.ts";
import type { Prices } from "../pricing/prices.ts";
import { answeredReportOf } from "../query/answers.ts";
import { withoutText } from "../query/no_text.ts";
import type { OnProgress, Source } from "../query/source.ts";
import type { Destination } from "../runs/replace_file.ts";
import type { RunsOptions } from "../runs/run_summaries.ts";
import type { Link } from "../sandbox/link.ts";
import { type Format, outputOf } from "../terminal/output.ts";

/** What to read. */
export type Subject =
  | { of: "runs" } & Pick<RunsOptions, "dir" | "run" | "all">
  | {
    of: "history";
    places: string[];
    question: Question;
    cache?: CacheFolder;
  };

export interface ViewOptions extends Pick<ViewArgs, "noText" | "live"> {
  subject: Subject;
  prices: Prices;
  format: Format;
  /** Where `--html` writes. */
  page?: Destination;
  /** The port to a second thread that reads a history. */
  helper?: MessagePort;
}

export type ViewNotice =
  // It has all that it needs of the main thread. `isLarge` asks for a second thread.
  | { type: "opened"; isLarge: boolean }
  // It has no more use for a second thread.
  | { type: "loaded" }
  | { type: "output"; text: string }
  | { type: "finished" };

export async function run(
  options: ViewOptions,
  link: Link<ViewNotice>,
): Promise<void> {
  const { subject, noText, live } = options;
  const mode: Mode = {
    of: subject.of === "runs" ? "run" : "session",
    live: live !== undefined,
    noText,
  };
  const onProgress: OnProgress = (done, total) =>
    link.say({ type: "progress", done, total, of: `${mode.of}s` });
  const opened = await openSource(options, link, onProgress);
  const source = noText ? withoutText(opened) : opened;

  if (live !== undefined) {
    const { serveLive } = await import("../page/live.ts");
    const address = await serveLive(source, mode, live);
    link.say({ type: "loaded" });
    return link.say({ type: "output", text: `${address}\n` });
  }
  try {
    const page = options.page &&
      (await import("../page/page_file.ts")).pageFile(options.page, mode);
    const loaded = await source.load(page?.add);
    link.say({ type: "loaded" });
    if (!loaded.summaries.length) {
      throw new Error([source.whyEmpty(), ...loaded.warnings].join(". "));
    }
    const report = answeredReportOf(loaded);
    await page?.write(report, source, onProgress);
    for await (const text of outputOf(report, options.format)) {
      link.say({ type: "output", text });
      maybeCollectGarbage(text.length);
    }
    report.warnings.forEach(link.warn);
  } finally {
    source[Symbol.dispose]();
  }
  link.say({ type: "finished" });
}

/** Each command loads only its own readers. */
async function openSource(
  { subject, prices, helper, live }: ViewOptions,
  link: Link<ViewNotice>,
  onProgress: OnProgress,
): Promise<Source> {
  const follow = live !== undefined;
  if (subject.of === "runs") {
    link.say({ type: "opened", isLarge: false });
    const { openRuns } = await import("../runs/run_summaries.ts");
    return openRuns({ ...subject, prices, follow, onProgress });
  }
  const { openHistory } = await import("../history/history.ts");
  const { historySource } = await import("../history/history_source.ts");
  using stack = new DisposableStack();
  const history = stack.use(
    await openHistory({ ...subject, prices, helper, onProgress }),
  );
  link.say({ type: "opened", isLarge: history.sessions.length > 1 });
  const source = await historySource(history, subject.question, follow);
  stack.move();
  return source;
}
