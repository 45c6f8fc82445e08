import { diffReports } from "../sizing/diff.ts";
import { EXIT } from "../base/exit.ts";
import type { DiffArgs } from "../cli/args.ts";
import { print, warn } from "../cli/terminal.ts";
import { diffTable } from "../terminal/diff_table.ts";
import { keepOnly, need } from "../sandbox/grants.ts";
import { missingServerGroups, type Report } from "../sizing/report.ts";
import { readReportFile, withFileName } from "../runs/files.ts";
import { toJsonLines } from "../base/json_lines.ts";
import { firstReport } from "../runs/lookup.ts";
import { chooseRun } from "../runs/runs.ts";

/** Compares two reports: files, or those of the latest runs in two folders. */
export async function diff({ files, json }: DiffArgs): Promise<number> {
  keepOnly("read");
  const reports = [];
  for (const path of files) {
    const report = await withFileName(path, () => reportAt(path));
    if (report.summary.full === null) {
      warn(`${path} has no counts, and estimates are not compared`);
    }
    for (const { servers, why } of missingServerGroups(report.summary)) {
      warn(
        `${path} lacks MCP servers that ${why}, so they may show as a change: ${
          servers.join(", ")
        }`,
      );
    }
    reports.push(report);
  }
  keepOnly();
  const [before, after] = reports;
  if (before.summary.model !== after.summary.model) {
    warn(
      "the reports are for different models, which may count the same text differently",
    );
  }
  const changes = diffReports(before, after);
  const { summary, parts, groups } = changes;
  print(
    json
      ? await toJsonLines([summary, ...parts, ...groups])
      : diffTable(changes, [...before.parts, ...after.parts]),
  );
  return EXIT.done;
}

async function reportAt(path: string): Promise<Report> {
  if (path !== "-") need("read", path);
  const info = path === "-" ? null : await Deno.stat(path).catch(() => null);
  return info?.isDirectory
    ? firstReport(path, await chooseRun(path))
    : readReportFile(path);
}
