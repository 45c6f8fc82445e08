/** The confined job behind `report` and `history`: it reads, adds up and renders. */
import type { ViewArgs } from "../cli/args.ts";
import type { Source } from "../ledger/source.ts";
import type { SessionSummary } from "../ledger/summary.ts";
import type { Mode } from "../page/data/page_index.ts";
import type { PageFile } from "../page/page_file.ts";
import type { Prices } from "../pricing/prices.ts";
import { answeredReportOf } from "../query/answers.ts";
import { type Format, outputOf } from "../terminal/output.ts";
import type { Destination } from "../runs/replace_file.ts";
import type { Link } from "../sandbox/link.ts";
import { type OnProgress, openInput, type Subject } from "./view_input.ts";
import { withoutText } from "./view_no_text.ts";

export interface ViewOptions extends Pick<ViewArgs, "noText" | "live"> {
  subject: Subject;
  prices: Prices;
  format: Format;
  /** Where `--html` writes. */
  page?: Destination;
  /** To a second thread that reads a history. */
  helper?: MessagePort;
}

export type ViewNotice =
  // It has all that it needs of the main thread. `isLarge` asks for a second thread.
  | { type: "opened"; isLarge: boolean }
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
  const opened = await openInput(subject, {
    ...options,
    follow: mode.live,
    onOpened: (isLarge) => link.say({ type: "opened", isLarge }),
    onProgress,
  });

  if (live !== undefined) {
    const { serveLive } = await import("./view_live.ts");
    const address = await serveLive(opened, mode, live, onProgress);
    return link.say({ type: "output", text: `${address}\n` });
  }
  {
    using input = noText ? withoutText(opened) : opened;
    const page = options.page &&
      (await import("../page/page_file.ts")).pageFile(options.page, mode);
    const summaries = !page && await input.summaries?.() ||
      await readAll(await input.source(), page, onProgress);
    if (!summaries.length) {
      throw new Error([input.whyEmpty(), ...input.warnings()].join(". "));
    }
    const report = answeredReportOf(summaries, await input.background?.());
    report.warnings.push(...input.warnings());
    await page?.write(report);
    for await (const text of outputOf(report, options.format)) {
      link.say({ type: "output", text });
    }
    report.warnings.forEach(link.warn);
  }
  link.say({ type: "finished" });
}

async function readAll(
  source: Source,
  page: PageFile | undefined,
  onProgress: OnProgress,
): Promise<SessionSummary[]> {
  const summaries = new Map<string, SessionSummary>();
  for await (const analysis of source.changed(onProgress)) {
    summaries.set(analysis.summary.id, structuredClone(analysis.summary));
    page?.add(analysis);
  }
  return (source.ids?.() ?? [...summaries.keys()]).map((id) =>
    summaries.get(id)!
  );
}
