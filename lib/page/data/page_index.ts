/** Makes the data that the page opens with. */
import { PAGE_PROMPTS } from "../../../limits.ts";
import { sumOf } from "../../pricing/amount.ts";
import type { AnsweredReport } from "../../query/answers.ts";
import { largestFirst, sum } from "../../base/numbers.ts";
import { plural } from "../../base/text.ts";
import { answerItems } from "./answers.ts";
import { costsOf } from "./costs.ts";
import { largestOfAll, type RankedPart } from "./parts.ts";
import { sessionItem, summaryOf } from "./summary.ts";
import { utcOffsets } from "./time_zone.ts";
import type { PageIndex } from "./types.ts";

export type Mode = Pick<PageIndex, "of" | "live" | "noText">;

/** `parts` has each session's largest parts, by its id. */
export function pageIndexOf(
  mode: Mode,
  report: AnsweredReport,
  parts: Map<string, RankedPart[]>,
): PageIndex {
  const summary = summaryOf(report);
  const folded = sum(summary.owners.map((owner) => owner.folded));
  // Beside real runs, a dry run is in no total.
  const counted = report.summaries.filter((session) =>
    !session.dryRun || summary.dryRun
  );
  const isMany = report.summaries.length > 1;
  const prompts = largestFirst(
    isMany ? counted.flatMap((session) => costsOf(session).prompts) : [],
    ({ costs }) => sumOf(costs)[report.measure],
  );
  const unlisted = prompts.length - PAGE_PROMPTS;
  const leftOut = [
    folded &&
    `the ${plural(folded, "cheapest name")} of files, tools and the like`,
    unlisted > 0 &&
    `across sessions, the ${plural(unlisted, "cheapest prompt")}`,
  ].filter((phrase) => typeof phrase === "string");
  const times = [
    Date.now(),
    report.comparison?.before.since,
    ...report.summaries.map(({ started }) => started),
  ].filter((time) => time !== undefined).sort((a, b) => a - b);
  return {
    ...mode,
    timeZone: utcOffsets(times[0], times.at(-1)!),
    sessions: report.summaries.map(sessionItem),
    summary,
    parts: isMany
      ? largestOfAll(counted.flatMap(({ id }) => parts.get(id) ?? []))
      : [],
    prompts: prompts.slice(0, PAGE_PROMPTS),
    ...answerItems(report),
    leftOut,
  };
}
