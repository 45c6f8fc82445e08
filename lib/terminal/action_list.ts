/** The things to do, for a terminal: each with how, its figure and its downside. Then what earlier changes saved. */
import { NAMED_PARTS, SMALL_FINDING } from "../../limits.ts";
import { formatInteger } from "../base/text.ts";
import { type Finding, trimCommand, whereToRun } from "../findings/findings.ts";
import {
  amountInWords,
  figureInWords,
  inMidSentence,
  joined,
} from "../findings/words.ts";
import { percent } from "../format/figures.ts";
import type { Amount } from "../pricing/amount.ts";
import {
  matters,
  outcomesOf,
  stepsForScreen,
  withoutAction,
} from "../query/things_to_do.ts";
import type { UsageReport } from "../query/usage_report.ts";
import { fit, widthOf, wrap } from "./columns.ts";

export interface Length {
  actions: number;
  withEvidence: boolean;
}

export function actionList(
  report: UsageReport,
  width: number,
): (length: Length) => string[] {
  if (!report.total.weight) return () => [];
  const toDo = stepsForScreen(report);
  const paragraph = (text: string, indent = "") =>
    wrap(withShortWords(text, width - indent.length), indent, width);
  const indented = (text: string) =>
    wrap(withShortWords(text, width - 3), "", width - 3).map((line) =>
      `   ${line}`
    );
  const outcomes = outcomesOf(report);
  const others = paragraph(otherCosts(report));
  const ending = [
    ...outcomes.length ? ["Did earlier changes pay?"] : [],
    ...outcomes.slice(0, NAMED_PARTS).flatMap(indented),
    ...outcomes.length > NAMED_PARTS
      ? indented("`--html FILE` has the others.")
      : [],
  ];

  return ({ actions, withEvidence }) => {
    const shown = toDo.slice(0, actions);
    const items = shown.flatMap((finding, at) => {
      const { action, amount, evidence, givesUp } = finding;
      const why = [
        `${figureInWords(finding)} (${shareOf(amount, report)}).`,
        withEvidence ? evidence : "",
        `Downside: ${givesUp}`,
      ];
      return [
        ...paragraph(`${at + 1}. ${action}`, "   "),
        ...indented(why.join(" ")),
      ];
    });
    const heading = shown.length
      ? "What to do (figures are for this period, and overlap)"
      : `Nothing to do that is worth ${percent(SMALL_FINDING, 1)} of the bill.`;
    return [
      ...paragraph(heading),
      ...items,
      ...applyLines(shown, width),
      // The barest view is for a screen with no room for more.
      ...paragraph(furtherSteps(toDo.slice(actions), actions > 1)),
      ...actions > 1 ? others : [],
      ...ending,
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

function shareOf(amount: Amount, report: UsageReport): string {
  const { measure } = report;
  return percent(amount[measure], report.total[measure]);
}

/** Names the steps that there is no room for. */
function furtherSteps(steps: Finding[], withNames: boolean): string {
  if (!steps.length) return "";
  if (!withNames) {
    return `\`--html FILE\` has ${formatInteger(steps.length)} more to do.`;
  }
  const named = steps.slice(0, NAMED_PARTS).map((step) =>
    `${inMidSentence(step.title!)} (${inMidSentence(figureInWords(step))})`
  );
  if (steps.length > named.length) {
    named.push(`and ${formatInteger(steps.length - named.length)} more`);
  }
  return `Also: ${named.join("; ")}. \`--html FILE\` says how.`;
}

/** A sentence on the findings that have no action. */
function otherCosts(report: UsageReport): string {
  const groups = withoutAction(report)
    .filter(({ amount }) => matters(amount, report))
    .map(({ amount, reason }) =>
      `${amountInWords(amount)} (${shareOf(amount, report)}) ${reason}`
    );
  return groups.length ? `Of other costs, ${groups.join("; ")}.` : "";
}

/** The command that writes the settings, in lines that a shell joins. */
function applyLines(shown: Finding[], width: number): string[] {
  const some = shown.filter(({ kind, canApply }) =>
    canApply && kind !== "unused"
  );
  if (!some.length) return [];
  const numbers = joined(some.map((one) => `${shown.indexOf(one) + 1}`));
  const steps = `${some.length > 1 ? "steps" : "step"} ${numbers}`;
  const where = whereToRun(some[0]) ?? "";
  // A flag stays with its value.
  const command = trimCommand(some)!.replace(/(--\w+) (?!-)/g, "$1=");
  const lines = wrap(command, "  ", width - 5).map((line) =>
    line.replaceAll("=", " ")
  );
  return [
    ...wrap(
      withShortWords(
        `To have ${steps} done and checked for you, run this${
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
