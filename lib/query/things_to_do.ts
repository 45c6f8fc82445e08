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
  const { measure } = report;
  const steps = Map.groupBy(
    report.findings.filter(({ action }) => action),
    (one) => one.kind === "unused" && one.canApply ? one.saving : one,
  );
  return largestFirst(
    [...steps.values()].map((some) =>
      some.length > 1 ? asOneCut(some) : some[0]
    ),
    ({ amount, saving }) =>
      amount[measure] * (saving === "ceiling" ? CEILING_RANK : 1),
  );
}

/** Whether an amount is a large enough share of the bill to be shown. */
export function matters(amount: Amount, report: UsageReport): boolean {
  const { measure } = report;
  return amount[measure] > 0 &&
    amount[measure] >= SMALL_FINDING * report.total[measure];
}

/** One command makes these cuts. They do not overlap, so their figures add up. */
function asOneCut(cuts: Finding[]): Finding {
  const names = cuts.slice(0, NAMED_PARTS).map(({ owner }) => inWords(owner!));
  if (cuts.length > names.length) {
    names.push(`${formatInteger(cuts.length - names.length)} more`);
  }
  const title = `Turn off ${joined(names)}`;
  const needsClient = cuts.find((cut) => cut.needsClient)?.needsClient;
  const evidence = "They were never called.";
  const givesUp =
    "Claude can no longer use them. Without --write, it only lists them.";
  return {
    ...cuts[0],
    owner: undefined,
    settings: null,
    amount: sumOf(cuts.map(({ amount }) => amount)),
    title,
    action: afterUpdate(needsClient, `${title}: ${runTrim(cuts)}.`),
    advice: `${evidence} Downside: ${givesUp}`,
    evidence,
    givesUp,
  };
}

/** A sentence for each change whose gain or loss is known, largest first. Cuts share one. */
export function outcomesOf(report: UsageReport): string[] {
  const { measure } = report;
  const groups = Map.groupBy(
    report.findings.filter(({ change }) => change?.outcome),
    (one) => one.kind === "unused" ? one.change!.isEverywhere : one,
  );
  const changes = [...groups.values()].map((some) =>
    asOneChange(some.map(({ change }) => change!))
  );
  const sizeOf = ({ outcome }: Change) => Math.abs(outcome!.saved[measure]);
  return largestFirst(changes, sizeOf)
    .map((change) => outcomeInWords(change.outcome!, change));
}

function asOneChange(cuts: Change[]): Change {
  if (cuts.length === 1) return cuts[0];
  return {
    ...cuts[0],
    since: Math.min(...cuts.map(({ since }) => since)),
    outcome: {
      name: `Turning off ${plural(cuts.length, "unused thing")}`,
      saved: sumOf(cuts.map(({ outcome }) => outcome!.saved)),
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
