/** Finding the runs in a folder. */
import { FEW_ROWS, USAGE_TAIL_BYTES } from "../../limits.ts";
import { Failure } from "../base/exit.ts";
import { asJson } from "../base/json.ts";
import { fileTrouble } from "../base/text.ts";
import { need } from "../sandbox/grants.ts";
import { join } from "../system/paths.ts";
import { readRequestFile } from "./files.ts";
import { followLog } from "./records.ts";
import {
  type FileKind,
  fileName,
  isRunName,
  parseFileName,
  type RunFile,
} from "./run_files.ts";
import { readReply } from "./schemas.ts";
import { Unreadable } from "./unreadable.ts";

export interface DatedRun {
  run: string;
  /** When its latest request was sent, in milliseconds since 1970. */
  latest: number;
}

/** The runs in a folder, the one with the latest request last. */
export async function listRuns(dir: string): Promise<DatedRun[]> {
  const runs: DatedRun[] = [];
  for (const [run, files] of Map.groupBy(filesIn(dir), (file) => file.run)) {
    const latest = await latestRequestTime(dir, files);
    if (latest !== undefined) runs.push({ run, latest });
  }
  return runs.sort((a, b) => a.latest - b.latest || (a.run < b.run ? -1 : 1));
}

/** The run named `wanted`, or else the latest. Throws a `Failure` if there is none. */
export async function chooseRun(dir: string, wanted?: string): Promise<string> {
  const names = (await listRuns(dir)).map(({ run }) => run);
  const run = wanted ?? names.at(-1);
  if (run === undefined) {
    throw new Failure(
      `${dir} holds no run. Name the folder that the proxy wrote to`,
    );
  }
  if (names.includes(run)) return run;
  const latest = names.slice(-FEW_ROWS).join(", ") || "none";
  throw new Failure(`${dir} holds no run ${run}. Its latest: ${latest}`);
}

/** Lists one run's files, in order of their numbers. */
export function filesOfRun(dir: string, run: string): RunFile[] {
  return filesIn(dir).filter((file) => file.run === run);
}

/** Lists the files that are named like a run's, in order of their numbers. */
function filesIn(dir: string): RunFile[] {
  need("read", dir);
  try {
    return [...Deno.readDirSync(dir)].filter((entry) => !entry.isDirectory)
      .flatMap(({ name }) => parseFileName(name) ?? [])
      .sort((a, b) => a.n - b.n);
  } catch (error) {
    throw new Failure(
      `cannot read the folder ${dir}: ${
        fileTrouble(error)
      }. Name the one that the proxy wrote to`,
    );
  }
}

/** Returns when a run's latest request was sent, or undefined if the files are not really a run's. */
async function latestRequestTime(
  dir: string,
  files: RunFile[],
): Promise<number | undefined> {
  const pathOf = (file: RunFile) => join(dir, fileName(file));
  const last = (kind: FileKind) => files.findLast((file) => file.kind === kind);
  const modifiedAt = async (file: RunFile) =>
    (await Deno.stat(pathOf(file)).catch(() => null))?.mtime?.getTime() ?? 0;

  const [usage, pack] = [last("usage"), last("pack")];
  const saved = last("request") ?? last("lost") ??
    (pack && await mayBePack(pathOf(pack)) ? pack : undefined);
  const times = usage ? await lastStartTimes(pathOf(usage)) : [];
  const known = times.filter((time) => time !== undefined);
  if (!usage || !known.length) {
    const file = saved ?? (times.length ? usage : undefined);
    if (file?.kind === "request" && !times.length && !isRunName(file.run)) {
      const first = files.find(({ kind }) => kind === "request")!;
      if (!await mayBeRequest(pathOf(first))) return undefined;
    }
    return file && await modifiedAt(file);
  }
  // A request that has no reply yet is dated by its file. Only the gap between
  // two files' dates is used, since copying a folder changes the dates themselves.
  const gap = saved?.kind === "request"
    ? await modifiedAt(saved) - await modifiedAt(usage)
    : 0;
  return Math.max(...known) + Math.max(0, gap);
}

/** When the last requests in a usage file were sent, with undefined where it does not say. */
async function lastStartTimes(path: string): Promise<(number | undefined)[]> {
  const times: (number | undefined)[] = [];
  try {
    const from = Math.max(0, (await Deno.stat(path)).size - USAGE_TAIL_BYTES);
    for await (const record of followLog(path, from).added()) {
      if (asJson(record).type !== "usage") continue;
      const reply = readReply(record);
      if (reply) times.push(reply.started);
    }
  } catch {
    // It stays a run, and opening it will say why it cannot be read.
    times.push(undefined);
  }
  return times;
}

function mayBeRequest(path: string): Promise<boolean> {
  return readRequestFile(path).then(
    () => true,
    (error) => error instanceof Unreadable,
  );
}

async function mayBePack(path: string): Promise<boolean> {
  try {
    for await (const record of followLog(path).added()) {
      return asJson(record).type === "pack";
    }
  } catch {
    // Opening the run will say why it cannot be read.
  }
  // It may be cut off in its first line.
  return true;
}
