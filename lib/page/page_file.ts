/** Writes the page to a file, for `--html`. */
import { fileTrouble } from "../base/text.ts";
import type { SessionAnalysis, SessionSummary } from "../ledger/summary.ts";
import type { OnProgress, Source } from "../query/source.ts";
import type { UsageReport } from "../query/usage_report.ts";
import { type Destination, replaceFile } from "../runs/replace_file.ts";
import { dataEmbedder } from "./data/embedded_data.ts";
import { type Mode, pageIndexOf } from "./data/page_index.ts";
import { keepLargest, type RankedPart, rankedParts } from "./data/parts.ts";
import { htmlOf } from "./html.ts";

export interface PageFile {
  /** Takes a session that was read for the report anyway. */
  add(analysis: SessionAnalysis): void;
  /** Reads the parts of the report's other sessions, and writes the page. */
  write(
    report: UsageReport,
    source: Source,
    onProgress: OnProgress,
  ): Promise<void>;
}

export function pageFile(destination: Destination, mode: Mode): PageFile {
  const embedder = dataEmbedder(mode.noText);
  const largest = new Map<string, RankedPart[]>();
  const added = new Map<string, SessionSummary>();

  function add(analysis: SessionAnalysis): void {
    const parts = rankedParts(analysis);
    embedder.add(analysis, parts);
    largest.set(analysis.summary.id, keepLargest(parts));
  }

  return {
    add(analysis) {
      add(analysis);
      added.set(analysis.summary.id, analysis.summary);
    },
    async write(report, source, onProgress) {
      const missing = report.summaries.filter((one) =>
        added.get(one.id) !== one
      );
      for (const [done, { id }] of missing.entries()) {
        onProgress(done, missing.length);
        add((await source.analysis(id))!);
      }
      const index = pageIndexOf(mode, report, largest);
      await writePage(destination, await htmlOf(index, embedder.close(index)));
    },
  };
}

/** Replaces an earlier page, but no other file, and never writes through a link. */
async function writePage(
  destination: Destination,
  html: string,
): Promise<void> {
  const { path } = destination;
  try {
    const old = await Deno.lstat(path).catch(() => null);
    if (old && !old.isFile) throw new Error("it is a link or no plain file");
    if (old?.size && !/\.html?$/i.test(path)) {
      throw new Error("it exists and is not named .html");
    }
    await replaceFile(destination, new TextEncoder().encode(html));
  } catch (error) {
    throw new Error(
      `cannot write ${path}: ${fileTrouble(error)}. Give --html another path`,
    );
  }
}
