/** The names of a run's files. */
import { join } from "../system/paths.ts";

const KINDS = ["request", "report", "usage", "pack", "lost"] as const;

export type FileKind = typeof KINDS[number];

export interface RunFile {
  kind: FileKind;
  run: string;
  /**
   * The request's number, or in a `lost` file how many could not be saved.
   * It is 0 for the usage file and the pack, which are the whole run's.
   */
  n: number;
}

/** Names a run so that names sort by time and are valid on Windows. `salt` keeps them unique. */
export function runName(started: Date, salt: string): string {
  return `${started.toISOString().replace(/\W/g, "")}-${salt}`;
}

/** Whether `runName` could have made it. */
export function isRunName(name: string): boolean {
  return /^\d{8}T\d{9}Z-\w+$/.test(name);
}

export function fileName({ kind, run, n }: RunFile): string {
  return n ? `${kind}-${run}-${n}.jsonl` : `${kind}-${run}.jsonl`;
}

/** Returns a function that gives the path of each of a run's files. */
export function runPaths(dir: string, run: string) {
  return (kind: FileKind, n = 0) => join(dir, fileName({ kind, run, n }));
}

export function numbersOf(files: RunFile[], kind: FileKind): number[] {
  return files.filter((file) => file.kind === kind).map(({ n }) => n);
}

export function parseFileName(name: string): RunFile | undefined {
  const [, prefix, run, n = 0] = /^(usage|pack)-(.+)\.jsonl$/.exec(name) ??
    /^(request|report|lost)-(.+)-([1-9]\d{0,14})\.jsonl$/.exec(name) ?? [];
  const kind = KINDS.find((kind) => kind === prefix);
  return kind && { kind, run, n: Number(n) };
}
