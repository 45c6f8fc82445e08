import { COPY_TOKENS, FEW_ROWS } from "../../limits.ts";
import { largestFirst, sum, sumOrNull } from "../base/numbers.ts";
import { formatInteger, plural } from "../base/text.ts";
import type { GroupLine, PartLine, Report } from "../sizing/report.ts";
import { bar, columns, fit, folded, paragraphs, wrap } from "./columns.ts";
import { percent, tokenFigure } from "../format/figures.ts";
import { groupLabel, type PartName, partNamer } from "./part_names.ts";

type Figure = Pick<PartLine, "tokens" | "estimate">;
type NameOf = (part: PartLine) => PartName;

/** One request's report, for a terminal. */
export function requestTable({ summary, parts, groups }: Report): string {
  const { full, rest, estimate, fixes } = summary;
  const model = summary.model ?? "unknown model";
  if (full === null && estimate === undefined) {
    return paragraphs(wrap(`${model}: not counted: ${summary.error}`));
  }
  const whole = full ?? estimate!;
  const nameOf = partNamer(parts);

  /** The tokens, share and bar of some lines together. */
  function cells(lines: Figure[], largest?: Figure[]): string[] {
    const total = {
      tokens: sumOrNull(lines.map((line) => line.tokens)),
      estimate: sumOrNull(lines.map((line) => line.estimate)) ?? undefined,
    };
    const figure = tokenFigure(total.tokens, total.estimate);
    if (figure === "-") return [figure, "", ""];
    const size = sizeOf(total);
    return [
      figure,
      percent(size, whole),
      largest ? bar(size / sum(largest.map(sizeOf))) : "",
    ];
  }

  const sized = parts.filter((part) =>
    part.tokens !== null || part.estimate !== undefined
  );
  const rows = largestFirst(
    withCopies(sized, nameOf),
    (copies) => sum(copies.map(sizeOf)),
  );
  const partRows = folded(
    rows,
    (copies) => {
      const { kind, stem, label } = nameOf(copies[0]);
      const shown = copies.length > 1
        ? `${stem} ×${formatInteger(copies.length)}`
        : label;
      return [...cells(copies, rows[0]), kind, shown];
    },
    (tail) => [
      ...cells(tail.flat()),
      "",
      `${formatInteger(tail.flat().length)} smaller parts`,
    ],
  );
  const left = full === null
    ? { tokens: null, estimate: whole - sum(parts.map(sizeOf)) }
    : { tokens: rest };
  partRows.push([
    ...cells([left]),
    "",
    "rest: tool preamble, wrappers, uncounted",
  ]);
  const groupRows = folded(
    groups,
    (group) => [
      ...cells([group], [groups[0]]),
      formatInteger(group.parts),
      groupCell(group),
    ],
    (tail) => [
      ...cells(tail),
      "",
      `${formatInteger(tail.length)} smaller groups`,
    ],
  );
  return paragraphs(
    [
      fit(
        full === null
          ? `${model}: ~${
            formatInteger(whole)
          } tokens (~ marks an estimate; nothing was counted)`
          : `${model}: ${plural(full, "token")}`,
      ),
      ...fixes.length ? [`counted with fixes: ${fixes.join(", ")}`] : [],
    ],
    columns("rrll", [["tokens", "share", "", "kind", "part"], ...partRows]),
    columns("rrlr", [["tokens", "share", "", "parts", "group"], ...groupRows]),
    full === null ? [] : footnotes(parts, nameOf),
  );
}

function sizeOf(line: Figure): number {
  return line.tokens ?? line.estimate ?? 0;
}

/** Puts each part together with its copies. `parts` must be in order of size. */
function withCopies(parts: PartLine[], nameOf: NameOf): PartLine[][] {
  const latest = new Map<string, PartLine[]>();
  return parts.flatMap((part) => {
    const key = `${part.owner ?? part.group} ${nameOf(part).stem}`;
    const copies = latest.get(key);
    if (copies && Math.abs(sizeOf(copies[0]) - sizeOf(part)) <= COPY_TOKENS) {
      copies.push(part);
      return [];
    }
    return [latest.set(key, [part]).get(key)!];
  });
}

function groupCell({ name, not_counted, parts }: GroupLine): string {
  return not_counted && not_counted < parts
    ? `${groupLabel(name)} (${not_counted} not counted)`
    : groupLabel(name);
}

/** The notes that change how a figure reads, each once. */
function footnotes(parts: PartLine[], nameOf: NameOf): string[] {
  const noted = parts.filter((part) =>
    part.tokens === null || part.note?.includes("preamble")
  );
  const notes = [...Map.groupBy(noted, (part) => part.note)].map(
    ([note, some]) => {
      const names = some.slice(0, FEW_ROWS).map((part) => nameOf(part).label)
        .join(", ");
      const more = some.length > FEW_ROWS
        ? ` and ${formatInteger(some.length - FEW_ROWS)} more`
        : "";
      return `${names}${more}: ${note}${
        some[0].estimate === undefined ? "" : " (~ marks an estimate)"
      }`;
    },
  );
  return folded(
    notes,
    (note) => wrap(note),
    (tail) => [`and ${tail.length} more reasons`],
    FEW_ROWS,
  ).flat();
}
