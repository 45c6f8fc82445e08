/** Splits the bill of some turns into a cost row for each owner. */
import { type Owner, ownerName } from "../base/owner.ts";
import { add, type Amount, sumOf, zeroAmount } from "../pricing/amount.ts";
import type { CostKind, Labels, OwnerRow } from "./cost_row.ts";
import type { PromptAmounts } from "./part_amounts.ts";
import type { PricedTurn } from "./priced_turn.ts";
import type { Size } from "./sizes.ts";
import type { UniquePart } from "./unique_parts.ts";

const UNSIZED = { owner: { kind: "unsized" }, group: "unsized" } as const;

/** The turns share a day and a model, which `labels` names. `amounts` are those of their prompts. */
export function ownerRows(
  labels: Labels,
  turns: PricedTurn[],
  amounts: PromptAmounts,
  sizes: Size[],
): OwnerRow[] {
  const rows = new Map<string, OwnerRow>();
  for (const [{ id, part }, amount] of amounts.parts) {
    const row = rows.getOrInsertComputed(
      `${ownerName(part.owner)}\n${part.group}`,
      () => emptyRow(labels, part.owner.kind as CostKind, part),
    );
    add(row, amount);
    // Only some of an owner's parts say which plugin it is from.
    if (part.owner.plugin ?? part.owner.alias) row.owner = part.owner;
    if (sizes[id].basis === "counted") row.countedTokens += amount.tokens;
  }
  const total = (amountOf: (turn: PricedTurn) => Amount) =>
    sumOf(turns.map(amountOf));
  const others = [
    add(emptyRow(labels, "unrecorded", UNSIZED), amounts.unrecorded),
    add(emptyRow(labels, "output"), total((turn) => turn.output)),
    add(emptyRow(labels, "extras"), total((turn) => turn.extras)),
  ];
  return [
    ...rows.values(),
    add(emptyRow(labels, "unsized", UNSIZED), amounts.unsized),
    ...others.filter(({ tokens, cost }) => tokens || cost),
  ];
}

/** Gives an empty row to each owner that was offered and never sent, as a deferred tool's may be. */
export function unsentRows(labels: Labels, parts: UniquePart[]): OwnerRow[] {
  const unsent = parts.map(({ part }) => part)
    .filter(({ trait, refused }) => trait === "deferred" || refused);
  const byOwner = Map.groupBy(unsent, ({ owner }) => ownerName(owner));
  return [...byOwner.values()].map(([part]) => ({
    ...emptyRow(labels, part.owner.kind as CostKind, part),
    wasSent: false,
  }));
}

/** Notes in each owner's first row how many turns carried that owner. */
export function noteTurns(
  rows: OwnerRow[],
  turnsByOwner: Map<string, number>,
): void {
  const byOwner = Map.groupBy(rows, ({ owner }) => owner && ownerName(owner));
  for (const [name, turns] of turnsByOwner) {
    Object.assign(byOwner.get(name)![0], { turns, sessions: 1 });
  }
}

function emptyRow(
  labels: Labels,
  kind: CostKind,
  { owner, group }: { owner?: Owner; group?: string } = {},
): OwnerRow {
  return {
    labels,
    kind,
    owner,
    group,
    countedTokens: 0,
    turns: 0,
    sessions: 0,
    wasSent: true,
    ...zeroAmount(),
  };
}
