/** Finding one request or report of a run, in its own file or in the pack. */
import { Failure } from "../base/exit.ts";
import { BadInput, parseJson } from "../base/json.ts";
import { buildReport, type Report } from "../sizing/report.ts";
import { join } from "../system/paths.ts";
import { readReportFile, readText, withFileName } from "./files.ts";
import { readPack } from "./pack/reader.ts";
import { fileName, type RunFile } from "./run_files.ts";
import { filesIn } from "./runs.ts";

/** Request `n` as its own file would hold it. Throws a `Failure` if it is not there whole. */
export async function requestText(
  dir: string,
  run: string,
  n: number,
): Promise<string> {
  const { pathOf, numbersOf } = filesOf(dir, run);
  const numbers = numbersOf("request");
  if (numbers.includes(n)) {
    return withFileName(pathOf("request", n), async () => {
      const text = await readText(pathOf("request", n));
      parseJson(text);
      return text;
    });
  }
  const text = numbersOf("pack").length &&
    await withFileName(pathOf("pack"), async () => {
      const pack = readPack(pathOf("pack"));
      for await (const packed of pack.added()) {
        if (packed.type !== "request") continue;
        if (packed.request === n) return `${packed.text()}\n`;
        numbers.push(packed.request);
      }
      const fault = pack.fault();
      if (fault) throw new BadInput(`${fault}, and ${lacks(n, numbers)}`);
    });
  if (text) return text;
  throw new Failure(`run ${run} ${lacks(n, numbers)}`);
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

/** How much use a report is, from least to most. */
const RANK = { noTools: 0, noCount: 1, partlyCounted: 2, whole: 3 };

function rank({ summary, parts }: Report): number {
  if (!parts.some((part) => part.kind === "tool")) return RANK.noTools;
  if (summary.full === null) return RANK.noCount;
  const uncounted = parts.filter((part) => part.tokens === null).length;
  return uncounted > (summary.left_out ?? 0) ? RANK.partlyCounted : RANK.whole;
}

async function* reportsOf(dir: string, run: string): AsyncGenerator<Report> {
  const { pathOf, numbersOf } = filesOf(dir, run);
  for (const n of numbersOf("report")) {
    const path = pathOf("report", n);
    yield withFileName(path, () => readReportFile(path));
  }
  // A run with a pack has its first request with tools in a file, if it had one.
  if (numbersOf("report").length) return;
  const first = await withFileName(pathOf("pack"), async () => {
    for await (const packed of readPack(pathOf("pack")).added()) {
      if (packed.type === "counts") return packed.counts(false);
    }
  });
  if (first) {
    yield {
      ...buildReport(first.summary, first.parts),
      summary: first.summary,
    };
  }
}

function filesOf(dir: string, run: string) {
  const files = filesIn(dir).filter((file) => file.run === run);
  return {
    pathOf: (kind: RunFile["kind"], n = 0) =>
      join(dir, fileName({ kind, run, n })),
    numbersOf: (kind: RunFile["kind"]) =>
      files.filter((file) => file.kind === kind).map(({ n }) => n),
  };
}

function lacks(n: number, numbers: number[]): string {
  const range = numbers.length
    ? `Its first is ${numbers[0]} and its last ${numbers.at(-1)}`
    : "It has none at all";
  return `has no request ${n}. ${range}`;
}
