/** Finding one request or report of a run, in its own file or in the pack. */
import { Failure } from "../base/exit.ts";
import { BadInput, parseJson } from "../base/json.ts";
import { buildReport, type Report } from "../sizing/report.ts";
import { readReportFile, readText, withFileName } from "./files.ts";
import { readPack } from "./pack/reader.ts";
import { numbersOf, runPaths } from "./run_files.ts";
import { filesOfRun } from "./runs.ts";

/** Returns request `n` as its own file would hold it. Throws a `Failure` if it is missing or cut off. */
export async function requestText(
  dir: string,
  run: string,
  n: number,
): Promise<string> {
  const pathOf = runPaths(dir, run);
  const files = filesOfRun(dir, run);
  const numbers = numbersOf(files, "request");
  if (numbers.includes(n)) {
    return withFileName(pathOf("request", n), async () => {
      const text = await readText(pathOf("request", n));
      parseJson(text);
      return text;
    });
  }
  const text = files.some(({ kind }) => kind === "pack") &&
    await withFileName(pathOf("pack"), async () => {
      const pack = readPack(pathOf("pack"));
      for await (const packed of pack.added()) {
        if (packed.type !== "request") continue;
        if (packed.request === n) return `${packed.text()}\n`;
        numbers.push(packed.request);
      }
      const fault = pack.fault();
      if (fault) {
        throw new BadInput(`${fault}, and ${describeMissing(n, numbers)}`);
      }
    });
  if (text) return text;
  throw new Failure(`run ${run} ${describeMissing(n, numbers)}`);
}

/**
 * The report of a run's first request with tools. If the upstream failed during
 * that one, it is the later one that took its place. Throws a `Failure` if there is none.
 */
export async function firstReport(dir: string, run: string): Promise<Report> {
  let best: Report | undefined;
  for await (const report of reportsOf(dir, run)) {
    if (rank(report) === RANK.whole) return report;
    if (!best || rank(report) > rank(best)) best = report;
  }
  if (best) return best;
  throw new Failure(
    `run ${run} in ${dir} has no report. It was made with --no-count, or no request had tools`,
  );
}

/** How useful a report is, from least to most. */
const RANK = { noTools: 0, noCount: 1, partlyCounted: 2, whole: 3 };

function rank({ summary, parts }: Report): number {
  if (!parts.some((part) => part.kind === "tool")) return RANK.noTools;
  if (summary.full === null) return RANK.noCount;
  const uncounted = parts.filter((part) => part.tokens === null).length;
  return uncounted > (summary.left_out ?? 0) ? RANK.partlyCounted : RANK.whole;
}

async function* reportsOf(dir: string, run: string): AsyncGenerator<Report> {
  const pathOf = runPaths(dir, run);
  const numbers = numbersOf(filesOfRun(dir, run), "report");
  for (const n of numbers) {
    const path = pathOf("report", n);
    yield withFileName(path, () => readReportFile(path));
  }
  // Even with a pack, the report of the first request with tools is a file.
  if (numbers.length) return;
  const first = await withFileName(pathOf("pack"), async () => {
    for await (const packed of readPack(pathOf("pack")).added()) {
      if (packed.type === "counts") return packed.counts(false);
    }
  });
  if (!first) return;
  yield { ...buildReport(first.summary, first.parts), summary: first.summary };
}

function describeMissing(n: number, numbers: number[]): string {
  const range = numbers.length
    ? `Its first is ${numbers[0]} and its last ${numbers.at(-1)}`
    : "It has none at all";
  return `has no request ${n}. ${range}`;
}
