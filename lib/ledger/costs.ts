/** Makes a session's cost rows, and the amount of each of its parts. */
import { dayOf } from "../base/time.ts";
import { add, type Amount, zeroAmount } from "../pricing/amount.ts";
import { isRejected, promptTokens } from "../pricing/bill.ts";
import { costAllocator } from "./allocate_cost.ts";
import type { Labels, OwnerRow, TurnRow } from "./cost_row.ts";
import { noteTurns, ownerRows, unsentRows } from "./owner_rows.ts";
import { promptAmounts } from "./part_amounts.ts";
import { type Presence, presenceOf } from "./part_presence.ts";
import type { PricedTurn } from "./priced_turn.ts";
import type { PromptTree } from "./request_paths.ts";
import type { Size } from "./sizes.ts";
import type { Heading } from "./summary.ts";
import type { ReplyLabels } from "./turn.ts";

export interface PromptCosts extends Presence {
  rows: OwnerRow[];
  /** By a part's id, what it cost over all its copies and turns. */
  amounts: Amount[];
}

/** Only the `own` turns are charged. The others of `all` tell where things lie in a prompt. */
export function promptCosts(
  heading: Heading,
  { nodes, catalog: { uniqueParts } }: PromptTree,
  sizes: Size[],
  all: PricedTurn[],
  own: PricedTurn[],
): PromptCosts {
  const allocate = costAllocator(nodes, sizes, all);
  const whole = allocate(own);
  const presence = presenceOf(nodes, uniqueParts, sizes, whole);
  const amounts = uniqueParts.map(zeroAmount);
  const byDayAndModel = Map.groupBy(own, dayAndModelOf);
  const rows = [...byDayAndModel.values()].flatMap((turns, at) => {
    const labels = labelsOf(heading, turns[0]);
    const allocation = byDayAndModel.size > 1 ? allocate(turns) : whole;
    const some = promptAmounts(nodes, sizes, allocation);
    for (const [{ id }, amount] of some.parts) add(amounts[id], amount);
    return [
      ...ownerRows(labels, turns, some, sizes),
      ...at === 0 ? unsentRows(labels, uniqueParts) : [],
    ];
  });
  noteTurns(rows, presence.turnsByOwner);
  return { ...presence, rows, amounts };
}

/** Returns a function that makes a turn's row. Give it the turns in order, so that they share their labels. */
export function turnRowMaker(
  heading: Heading,
): (turn: PricedTurn, request: number, conversation?: number) => TurnRow {
  let last: { key: string; ofReply?: ReplyLabels; labels: Labels } | undefined;
  return (turn, request, conversation) => {
    const { reply, total, rates, before } = turn;
    const [key, ofReply] = [dayAndModelOf(turn), reply?.labels];
    if (last?.key !== key || last.ofReply !== ofReply) {
      const labels = { ...labelsOf(heading, turn), ...ofReply };
      last = { key, ofReply, labels };
    }
    return {
      labels: last.labels,
      request,
      conversation: conversation ?? null,
      started: reply?.started,
      replied: repliedAt(turn),
      usage: reply?.usage ?? null,
      isAnswered: Boolean(reply?.usage) || isRejected(reply),
      rates,
      previousPrompt: before ? promptTokens(before.passes[0]) : 0,
      ...total,
    };
  };
}

function labelsOf({ id, repository }: Heading, turn: PricedTurn): Labels {
  return {
    session: id,
    project: repository ?? null,
    day: dayOf(repliedAt(turn)),
    model: turn.model || null,
  };
}

function dayAndModelOf(turn: PricedTurn): string {
  return `${dayOf(repliedAt(turn))} ${turn.model}`;
}

function repliedAt({ reply }: PricedTurn): number | undefined {
  return reply?.replied ?? reply?.started;
}
