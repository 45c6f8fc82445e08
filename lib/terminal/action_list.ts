/** The things to do, for a terminal: each with how, what it would have saved, and what is given up. */
import { SMALL_FINDING } from "../../limits.ts";
import { formatInteger } from "../base/text.ts";
import { newestOf } from "../claude_code/versions.ts";
import {
  type Finding,
  savingInWords,
  trimCommand,
  whereToRun,
} from "../findings/findings.ts";
import type { Amount } from "../pricing/amount.ts";
import { fit, widthOf, wrap } from "./columns.ts";
import { percent } from "../format/figures.ts";
import { measureOf, withoutAction } from "../query/overview.ts";
import { thingsToDo } from "../query/things_to_do.ts";
import type { UsageReport } from "../query/usage_report.ts";

export interface Length {
  actions: number;
  withEvidence: boolean;
}

export function actionList(
  report: UsageReport,
  width: number,
): (length: Length) => string[] {
  if (!report.total.weight) return () => [];
  const toDo = oneForEachTopic(thingsToDo(report)).filter(({ amount }) =>
    matters(amount, report)
  );
  const rest = otherWaste(report);

  return ({ actions, withEvidence }) => {
    const shown = toDo.slice(0, actions);
    const items = shown.flatMap((finding, at) => {
      const { action, amount, isUpperBound, evidence, givesUp } = finding;
      const why = [
        `Saves ${worth(amount, report, isUpperBound)}.`,
        withEvidence ? evidence : "",
        `Downside: ${givesUp}`,
      ];
      return [
        ...wrap(`${at + 1}. ${withShortWords(action!, width)}`, "   ", width),
        ...wrap(withShortWords(why.join(" "), width - 3), "", width - 3).map((
          line,
        ) => `   ${line}`),
      ];
    });
    const more = toDo.length - shown.length;
    const notes = [
      ...rest,
      more && `\`--html FILE\` has ${formatInteger(more)} more to do.`,
    ];
    return [
      ...wrap(
        shown.length
          ? "What to do, and what it would have saved (savings overlap)"
          : `Nothing to do that is worth ${
            percent(SMALL_FINDING, 1)
          } of the bill.`,
        "",
        width,
      ),
      ...items,
      ...applyLines(shown, width),
      ...wrap(notes.filter(Boolean).join(" "), "", width),
    ];
  };
}

/** A setting can be broken after a key and still be pasted. A path loses its middle. */
function withShortWords(text: string, width: number): string {
  return text.replace(/\S+/g, (word) => {
    if (widthOf(word) <= width) return word;
    return word.startsWith("{")
      ? word.replaceAll('":', '": ')
      : fit(word, width - 3);
  });
}

function matters(amount: Amount, report: UsageReport): boolean {
  const measure = measureOf(report);
  return amount[measure] > 0 &&
    amount[measure] >= SMALL_FINDING * report.total[measure];
}

/** `up to $1.20 (3.4%)`. */
function worth(
  amount: Amount,
  report: UsageReport,
  isUpperBound = false,
): string {
  const measure = measureOf(report);
  const share = percent(amount[measure], report.total[measure]);
  return `${savingInWords({ amount, isUpperBound })} (${share})`;
}

/** Sentences on the findings that have no action. The page has these too. */
export function otherWaste(report: UsageReport): string[] {
  const { findings } = report;
  const { uncontrolled, stopped } = withoutAction(findings);
  const blocked = findings.filter((one) =>
    one.needsClient && matters(one.amount, report)
  );
  const [best] = blocked;
  const version = newestOf(blocked.map(({ needsClient }) => needsClient!));
  return [
    blocked.length > 0 &&
    `Claude Code ${version} (\`claude update\`) has ${
      blocked.length > 1
        ? `${blocked.length} more settings; the best`
        : "a setting that"
    } would save ${worth(best.amount, report, best.isUpperBound)}.`,
    matters(stopped, report) &&
    `Waste that has since stopped cost ${worth(stopped, report)}.`,
    matters(uncontrolled, report) &&
    `Other waste, which you can do nothing about, cost ${
      worth(uncontrolled, report)
    }.`,
  ].filter((sentence) => sentence !== false);
}

function oneForEachTopic(findings: Finding[]): Finding[] {
  const byTopic = Map.groupBy(findings, (finding) => finding.topic ?? finding);
  return [...byTopic.values()].map(([largest]) => largest);
}

/** The command that writes the settings, in lines that a shell joins. */
function applyLines(shown: Finding[], width: number): string[] {
  const some = shown.filter(({ kind, canApply }) =>
    canApply && kind !== "unused"
  );
  if (!some.length) return [];
  const numbers = some.map((finding) => shown.indexOf(finding) + 1).join(", ")
    .replace(/, (?=\d+$)/, " and ");
  const where = whereToRun(some[0]) ?? "";
  // A flag stays with its value.
  const joined = trimCommand(some)!.replace(/(--\w+) (?!-)/g, "$1=");
  const lines = wrap(joined, "  ", width - 5).map((line) =>
    line.replaceAll("=", " ")
  );
  return [
    ...wrap(
      withShortWords(
        `To have ${numbers} done and checked for you, run this${
          where && ` ${where}`
        }:`,
        width,
      ),
      "",
      width,
    ),
    ...lines.map((line, at) =>
      `   ${line}${at < lines.length - 1 ? " \\" : ""}`
    ),
  ];
}
