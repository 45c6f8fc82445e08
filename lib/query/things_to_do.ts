/** Sorts the findings as a table and a page show them: steps to take, changes that were made, and the rest. */
import { CEILING_RANK, NAMED_PARTS, SMALL_FINDING } from "../../limits.ts";
import { largestFirst } from "../base/numbers.ts";
import { formatInteger, plural } from "../base/text.ts";
import { afterUpdate, type Finding, runTrim } from "../findings/findings.ts";
import type { Change } from "../findings/rule.ts";
import { inWords, joined, outcomeInWords } from "../findings/words.ts";
import { type Amount, sumOf } from "../pricing/amount.ts";
import type { UsageReport } from "./usage_report.ts";

/** Why a finding has no action, in words that follow "It". */
const REASONS = {
  stopped: "has stopped",
  covered: "is covered by another step",
  uncontrolled: "is not in your hands, or is best left as it is",
};

export interface ReasonGroup {
  /** Words that follow "It", such as "has stopped". */
  reason: string;
  findings: Finding[];
  /** Findings with one reason hardly overlap, so this is their sum. */
  amount: Amount;
}

/** Best first. A ceiling ranks below a sure saving of the same size. */
export function thingsToDo(report: UsageReport): Finding[] {
  const steps = Map.groupBy(
    report.findings.filter(({ action }) => action),
    (one) => one.kind === "unused" && one.canApply ? one.saving : one,
  );
  return ranked(
    [...steps.values()].map((some) =>
      some.length > 1 ? asOneCut(some) : some[0]
    ),
    report,
  );
}

function ranked(steps: Finding[], { measure }: UsageReport): Finding[] {
  return largestFirst(
    steps,
    ({ amount, saving }) =>
      amount[measure] * (saving === "ceiling" ? CEILING_RANK : 1),
  );
}

/** The steps that are worth a place on a screen, with one for each topic. Small cuts can be worth one together. */
export function stepsForScreen(report: UsageReport): Finding[] {
  const all = thingsToDo(report);
  const small = all.filter(({ kind, canApply, amount }) =>
    kind === "unused" && !canApply && !matters(amount, report)
  );
  const steps = small.length > 1
    ? ranked([...all, asSmallCuts(small)], report)
    : all;
  const byTopic = Map.groupBy(steps, (step) => step.topic ?? step);
  return [...byTopic.values()].map(([best]) => best)
    .filter(({ amount }) => matters(amount, report));
}

/** Whether an amount is a large enough share of the bill to be shown. */
export function matters(amount: Amount, report: UsageReport): boolean {
  const { measure } = report;
  return amount[measure] > 0 &&
    amount[measure] >= SMALL_FINDING * report.total[measure];
}

/** One command makes these cuts. */
function asOneCut(cuts: Finding[]): Finding {
  return together(
    cuts,
    `Turn off ${namesOf(cuts)}`,
    runTrim(cuts),
    "Claude can no longer use them. Without --write, it only lists them.",
  );
}

/** Each of these has a setting of its own. */
function asSmallCuts(cuts: Finding[]): Finding {
  const step = together(
    cuts,
    `Unless other work needs them, turn off ${namesOf(cuts)}`,
    "`--html FILE` says how for each",
    "Claude can no longer use them.",
  );
  return { ...step, saving: "ceiling" };
}

function namesOf(cuts: Finding[]): string {
  const names = cuts.slice(0, NAMED_PARTS).map(({ owner }) => inWords(owner!));
  const more = cuts.length - names.length;
  return joined(more ? [...names, `${formatInteger(more)} more`] : names);
}

/** Makes one step of several cuts. They do not overlap, so their figures add up. */
function together(
  cuts: Finding[],
  title: string,
  how: string,
  givesUp: string,
): Finding {
  const needsClient = cuts.find((cut) => cut.needsClient)?.needsClient;
  const evidence = "They were never called.";
  return {
    ...cuts[0],
    owner: undefined,
    settings: null,
    amount: sumOf(cuts.map(({ amount }) => amount)),
    title,
    action: afterUpdate(needsClient, `${title}: ${how}.`),
    advice: `${evidence} Downside: ${givesUp}`,
    evidence,
    givesUp,
  };
}

/** A sentence for each change that the sessions show, the largest gain or loss first. Cuts share one. */
export function outcomesOf(report: UsageReport): string[] {
  const { measure } = report;
  const groups = Map.groupBy(
    // A client that lacks the setting made any such change by itself.
    report.findings.filter((one) => one.change?.outcome && !one.needsClient),
    (one) => one.kind === "unused" ? one.change!.isEverywhere : one,
  );
  const changes = [...groups.values()].map((some) =>
    asOneChange(some.map(({ change }) => change!))
  );
  const sizeOf = ({ outcome }: Change) =>
    Math.abs(outcome!.saved?.[measure] ?? 0);
  return largestFirst(changes, sizeOf)
    .map((change) => outcomeInWords(change.outcome!, change));
}

function asOneChange(cuts: Change[]): Change {
  if (cuts.length === 1) return cuts[0];
  return {
    ...cuts[0],
    since: largestFirst(cuts, ({ since }) => since).at(-1)!.since,
    outcome: {
      name: `Turning off ${plural(cuts.length, "unused thing")}`,
      saved: sumOf(cuts.map(({ outcome }) => outcome!.saved!)),
    },
  };
}

/** The findings that have no action, grouped by why. */
export function withoutAction({ findings }: UsageReport): ReasonGroup[] {
  const handled = new Set(
    findings.filter(({ action, change }) => action || change?.isEverywhere)
      .flatMap(({ topic }) => topic ?? []),
  );
  const byReason = Map.groupBy(
    findings.filter(({ action }) => !action),
    ({ change, topic }) =>
      change?.isEverywhere
        ? REASONS.stopped
        : handled.has(topic!)
        ? REASONS.covered
        : REASONS.uncontrolled,
  );
  return Object.values(REASONS).flatMap((reason) => {
    const some = byReason.get(reason);
    if (!some) return [];
    const amount = sumOf(some.map((finding) => finding.amount));
    return { reason, findings: some, amount };
  });
}
