/** The findings that have an action, as the steps that a table and a page show. */
import { NAMED_PARTS } from "../../limits.ts";
import { largestFirst } from "../base/numbers.ts";
import { formatInteger } from "../base/text.ts";
import { type Finding, runTrim } from "../findings/findings.ts";
import { inWords } from "../findings/words.ts";
import { sumOf } from "../pricing/amount.ts";
import { measureOf } from "./overview.ts";
import type { UsageReport } from "./usage_report.ts";

/** Largest first. */
export function thingsToDo(report: UsageReport): Finding[] {
  const measure = measureOf(report);
  return largestFirst(
    withUnusedTogether(report.findings.filter(({ action }) => action)),
    ({ amount }) => amount[measure],
  );
}

/** One command cuts these. They are apart from each other, so their savings do add up. */
function withUnusedTogether(findings: Finding[]): Finding[] {
  const isCut = ({ kind, canApply }: Finding) => kind === "unused" && canApply;
  const cuts = findings.filter(isCut);
  if (cuts.length < 2) return findings;
  const named = cuts.slice(0, NAMED_PARTS).map(({ owner }) => inWords(owner!));
  const more = cuts.length > named.length
    ? ` and ${formatInteger(cuts.length - named.length)} more`
    : "";
  const evidence = "They were never used.";
  const givesUp =
    "Claude can no longer use them. Without --write, it only lists them.";
  return [...findings.filter((finding) => !isCut(finding)), {
    ...cuts[0],
    owner: undefined,
    settings: null,
    amount: sumOf(cuts.map(({ amount }) => amount)),
    action: `Turn off ${named.join(", ")}${more}: ${runTrim(cuts)}.`,
    advice: `${evidence} Downside: ${givesUp}`,
    evidence,
    givesUp,
  }];
}
