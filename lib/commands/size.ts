import { STOP_MS } from "../../limits.ts";
import { toJsonLines } from "../base/json_lines.ts";
import type { HeaderList } from "../proxy/headers.ts";
import { requestTable } from "../terminal/request_table.ts";
import { reportLines, reportWarnings } from "../sizing/report.ts";
import type { SizeArgs } from "../cli/args.ts";
import { enforce } from "./budget.ts";
import { EXIT, Failure } from "../base/exit.ts";
import { readRequestFile, withFileName } from "../runs/files.ts";
import { variable } from "../sandbox/grants.ts";
import { chooseUpstream } from "../cli/places.ts";
import { dropPermissions, startJob } from "./start_job.ts";
import { interrupted } from "../cli/signals.ts";
import { print, warn } from "../cli/terminal.ts";

/** Sizes the request in a file. */
export async function size(
  { file, budgets, json, ...args }: SizeArgs,
): Promise<number> {
  const upstream = chooseUpstream(args.upstream);
  const credentials = [
    ...credential("ANTHROPIC_API_KEY", "x-api-key", ""),
    ...credential("ANTHROPIC_AUTH_TOKEN", "authorization", "Bearer "),
  ];
  const body = await withFileName(file, () => readRequestFile(file));

  const net = credentials.length ? [upstream.address] : [];
  const job = startJob("size", { body, upstream, credentials }, { net });
  interrupted(budgets.length ? EXIT.cannotRun : EXIT.done)
    .then(() => setTimeout(() => job.order("abort"), STOP_MS));
  job.on(
    "ready",
    () => net.length ? dropPermissions("net") : dropPermissions(),
  );
  const { report, failure } = (await job.next("sized")).sizing;

  if (failure?.why === "credential") {
    throw new Failure(
      `the upstream refused the credential: ${failure.error}\n` +
        "Check ANTHROPIC_API_KEY and ANTHROPIC_AUTH_TOKEN, or unset both for estimates",
    );
  }
  reportWarnings(report).forEach(warn);
  print(json ? await toJsonLines(reportLines(report)) : requestTable(report));
  // Where the upstream cannot count at all, estimates are the expected result.
  const { full, estimate } = report.summary;
  const failed = full === null && estimate === undefined &&
    failure?.why !== "stopped";
  return enforce(budgets, report) || (failed ? EXIT.cannotRun : EXIT.done);
}

function credential(name: string, header: string, scheme: string): HeaderList {
  const value = variable(name)?.trim();
  if (!value) return [];
  if (/^[ -~]+$/.test(value)) return [[header, scheme + value]];
  throw new Failure(
    `${name} has a character that no header can carry. Set it again`,
  );
}
