/** A summary as it passes between threads and lies in the cache: in a form that is quick to load. */
import { SHARED_VALUES } from "../../limits.ts";
import type { TurnRow } from "../ledger/cost_row.ts";
import type { Opening, SessionSummary } from "../ledger/summary.ts";

export type PackedSummary = ReturnType<typeof packSummary>;

/** Values that many sessions have in common, by their JSON. */
const shared = new Map<string, unknown>();

export function packSummary(summary: SessionSummary) {
  const { turns, costs, uses, opening, ...rest } = summary;
  const asJson = (value: object) => JSON.stringify(value);
  return {
    turns: turns.map(turnAsList),
    usages: asJson(turns.map(({ usage }) => usage)),
    costs: { ...costs, subjects: costs.subjects.map(asJson) },
    uses,
    openingOwners: opening?.owners.map(asJson) ?? [],
    rest: asJson({ ...rest, opening: opening && { ...opening, owners: [] } }),
  };
}

export function unpackSummary(packed: PackedSummary): SessionSummary {
  const { labels, subjects, figures } = packed.costs;
  const rest: SessionSummary = JSON.parse(packed.rest);
  const usages: TurnRow["usage"][] = JSON.parse(packed.usages);
  if (rest.opening) {
    rest.opening.owners = packed.openingOwners.map(
      parseOnce<Opening["owners"][0]>,
    );
  }
  return Object.assign(rest, {
    turns: packed.turns.map((list, at) => turnFromList(list, usages[at])),
    costs: {
      labels,
      subjects: subjects.map(parseOnce),
      // Without a copy, they would hold all the bytes that they were loaded from.
      figures: figures.slice(),
    },
    uses: packed.uses,
  });
}

/** A summary is mostly its turns. As objects, each with its field names, they load half as fast. */
function turnAsList(turn: TurnRow) {
  return [
    turn.labels,
    turn.request,
    turn.conversation,
    turn.started,
    turn.replied,
    turn.isAnswered,
    turn.rates,
    turn.previousPrompt,
    turn.tokens,
    turn.cost,
    turn.readCost,
    turn.weight,
    turn.unpriced,
    turn.estimatedTokens,
    turn.estimatedCost,
  ] as const;
}

function turnFromList(
  list: ReturnType<typeof turnAsList>,
  usage: TurnRow["usage"],
): TurnRow {
  return {
    labels: list[0],
    request: list[1],
    conversation: list[2],
    started: list[3],
    replied: list[4],
    usage,
    isAnswered: list[5],
    rates: list[6],
    previousPrompt: list[7],
    tokens: list[8],
    cost: list[9],
    readCost: list[10],
    weight: list[11],
    unpriced: list[12],
    estimatedTokens: list[13],
    estimatedCost: list[14],
  };
}

/** Gives equal texts one value. A script's thousands of sessions have the same owners. */
function parseOnce<Value>(json: string): Value {
  if (shared.size > SHARED_VALUES) shared.clear();
  return shared.getOrInsertComputed(json, JSON.parse) as Value;
}
