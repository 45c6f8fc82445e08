import { largestFirst } from "../base/numbers.ts";
import type { Report } from "./report.ts";

export interface SizeChange {
  type: "summary" | "part" | "group";
  name?: string;
  group?: string;
  /** An absent side is 0, an uncounted one null. */
  before: number | null;
  after: number | null;
  change: number | null;
}

export interface Diff {
  summary: SizeChange;
  parts: SizeChange[];
  groups: SizeChange[];
}

interface SizedLine {
  name: string;
  group?: string;
  tokens: number | null;
}

/** What changed between two reports, largest change first. */
export function diffReports(before: Report, after: Report): Diff {
  return {
    summary: {
      type: "summary",
      ...compareSizes(before.summary.full, after.summary.full),
    },
    parts: changes("part", before.parts, after.parts),
    groups: changes("group", before.groups, after.groups),
  };
}

function changes(
  type: SizeChange["type"],
  before: SizedLine[],
  after: SizedLine[],
): SizeChange[] {
  const index = (lines: SizedLine[]) =>
    new Map(
      lines.map((line) => [JSON.stringify([line.group, line.name]), line]),
    );
  const [old, now] = [index(before), index(after)];
  const figure = (line?: SizedLine) => line ? line.tokens : 0;
  const all = [...new Map([...old, ...now])].map(([key, { name, group }]) => ({
    type,
    name,
    group,
    ...compareSizes(figure(old.get(key)), figure(now.get(key))),
  }));
  return largestFirst(
    all.filter((line) => line.before !== line.after),
    ({ change }) => change && Math.abs(change),
  );
}

function compareSizes(
  before: number | null,
  after: number | null,
): Omit<SizeChange, "type"> {
  const change = before === null || after === null ? null : after - before;
  return { before, after, change };
}
