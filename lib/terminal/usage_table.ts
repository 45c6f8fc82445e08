/** The default view of a usage report: what it cost, where that went, and what to do. */
import { COLUMNS, FEW_ROWS, SCREEN } from "../../limits.ts";
import type { UsageReport } from "../query/usage_report.ts";
import { actionList, type Length } from "./action_list.ts";
import { paragraphs } from "./columns.ts";
import { headline, largestShares } from "./headline.ts";
import { overviewTable } from "./overview_table.ts";

export interface ViewLayout {
  columns?: number;
  /** Lines to put above it, which share its screen. */
  before?: string[];
}

/** From the fullest view to the barest. The first that fits the screen is shown. */
const LENGTHS: (Length & { kinds: number })[] = [
  ...countdown(2 * SCREEN.kinds, SCREEN.kinds)
    .map((kinds) => ({ kinds, actions: FEW_ROWS, withEvidence: true })),
  ...countdown(2 * SCREEN.kinds, SCREEN.fewestKinds)
    .map((kinds) => ({ kinds, actions: FEW_ROWS, withEvidence: false })),
  ...countdown(FEW_ROWS - 1, 1).map((actions) => ({
    kinds: SCREEN.fewestKinds,
    actions,
    withEvidence: false,
  })),
];

export function usageTable(
  report: UsageReport,
  { columns: width = COLUMNS, before = [] }: ViewLayout = {},
): string {
  const top = [...headline(report, width), ...largestShares(report, width)];
  const overview = overviewTable(report, width);
  const actions = actionList(report, width);
  let view = "";
  for (const length of LENGTHS) {
    view = paragraphs(before, top, overview(length.kinds), actions(length));
    if (view.split("\n").length <= SCREEN.lines) break;
  }
  return view;
}

function countdown(from: number, to: number): number[] {
  return Array.from({ length: from - to + 1 }, (_, at) => from - at);
}
