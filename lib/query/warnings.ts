/** What a report's figures are known to lack. */
import { FEW_ROWS } from "../../limits.ts";
import { sum } from "../base/numbers.ts";
import { plural } from "../base/text.ts";
import { shortId } from "../format/figures.ts";
import type { TurnRow } from "../ledger/cost_row.ts";
import type { SessionSummary } from "../ledger/summary.ts";

export function warningsOf(
  summaries: SessionSummary[],
  turns: TurnRow[],
): string[] {
  return [
    ...new Set(ownWarnings(summaries)),
    ...missingSubagents(summaries.filter((one) => one.missingSubagents)),
    ...lowUsage(summaries.filter((one) => one.hasLowUsage)),
    ...missingPrices(turns),
  ];
}

/** A warning that starts with a number of requests is about one run, so among several it names its run. */
function ownWarnings(summaries: SessionSummary[]): string[] {
  return summaries.flatMap(({ id, warnings }) =>
    warnings.map((text) =>
      summaries.length > 1 && /^\d/.test(text) ? `${id}: ${text}` : text
    )
  );
}

function missingPrices(turns: TurnRow[]): string[] {
  const models = new Set(
    turns.filter(({ unpriced }) => unpriced)
      .map(({ labels }) => labels.model ?? "a reply with no model"),
  );
  if (!models.size) return [];
  const names = [...models].sort().join(", ");
  return [`no price is known for ${names}; use --prices FILE to see costs`];
}

function missingSubagents(summaries: SessionSummary[]): string[] {
  if (!summaries.length) return [];
  const count = sum(summaries.map((one) => one.missingSubagents));
  const subagents = plural(count, "subagent");
  return [
    `the total is too low: the transcript of ${subagents} is missing, in ${
      listed(summaries)
    }`,
  ];
}

function lowUsage(summaries: SessionSummary[]): string[] {
  if (!summaries.length) return [];
  return [
    `the total is too low: in ${
      listed(summaries)
    }, the usage is far below the text that was sent. ` +
    "A relay may report a placeholder",
  ];
}

/** Writes `session 1a2b3c4d`, or `7 sessions (1a2b3c4d, …)`. */
function listed(summaries: SessionSummary[]): string {
  const [{ kind }] = summaries;
  const ids = summaries.slice(0, FEW_ROWS)
    .map(({ id }) => shortId(id, kind)).join(", ");
  if (summaries.length === 1) return `${kind} ${ids}`;
  const more = summaries.length > FEW_ROWS ? ", …" : "";
  return `${plural(summaries.length, kind)} (${ids}${more})`;
}
