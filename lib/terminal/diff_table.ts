import type { Diff, SizeChange } from "../sizing/diff.ts";
import { sumOrNull } from "../base/numbers.ts";
import { formatInteger } from "../base/text.ts";
import { columns, folded, paragraphs } from "./columns.ts";
import { tokenFigure } from "../format/figures.ts";
import type { PartLine } from "../sizing/report.ts";
import { groupLabel, partNamer } from "./part_names.ts";

/** The changes between two reports, for a terminal. `allParts` has the parts of both. */
export function diffTable(
  { summary, parts, groups }: Diff,
  allParts: PartLine[],
): string {
  const { before, after, change } = summary;
  const nameOf = partNamer(allParts);
  const partCells = (part: SizeChange) => {
    const { kind, label } = nameOf(part);
    return [kind, label];
  };
  return paragraphs(
    [`${tokenFigure(before)} -> ${tokenFigure(after)} tokens (${
      signed(change)
    })`],
    parts.length
      ? table(parts, ["kind", "part"], partCells)
      : ["No counted part changed."],
    groups.length
      ? table(groups, ["group"], ({ name }) => [groupLabel(name!)])
      : [],
  );
}

/** After the figures come the columns that `headings` names and `cellsOf` fills. */
function table(
  changes: SizeChange[],
  headings: string[],
  cellsOf: (change: SizeChange) => string[],
): string[] {
  const figures = (some: SizeChange[]) => [
    signed(sumOrNull(some.map((line) => line.change))),
    tokenFigure(sumOrNull(some.map((line) => line.before))),
    tokenFigure(sumOrNull(some.map((line) => line.after))),
  ];
  const blanks = headings.slice(1).fill("");
  return columns("rrr" + "l".repeat(blanks.length), [
    ["change", "before", "after", ...headings],
    ...folded(
      changes,
      (line) => [...figures([line]), ...cellsOf(line)],
      (
        tail,
      ) => [
        ...figures(tail),
        ...blanks,
        `${formatInteger(tail.length)} smaller changes`,
      ],
    ),
  ]);
}

function signed(change: number | null): string {
  return change === null
    ? "unknown"
    : `${change > 0 ? "+" : ""}${formatInteger(change)}`;
}
