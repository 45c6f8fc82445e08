/** Adds up what was spread over the tree, by part, owner and group. */
import { ownerName } from "../base/owner.ts";
import { shownText } from "../prompt/shown_text.ts";
import { add, type Amount, zeroAmount } from "../pricing/amount.ts";
import type { GroupRow, OwnerRow, PartRow, Totals } from "./summary.ts";
import { canRepeat, type UniquePart } from "./unique_parts.ts";
import { type Size, tokensUnder } from "./sizes.ts";
import type { Allocation } from "./allocate_cost.ts";
import type { Node } from "./prompt_tree.ts";

export interface Aggregate {
  /** By the id of a unique part. */
  parts: PartRow[];
  owners: OwnerRow[];
  groups: GroupRow[];
  /** What came to the copies of a text that their prompt had further up. */
  repeats: Map<UniquePart, { amount: Amount; copies: number }>;
  /** The share of `unsized` that is the start of prompts which the client did not record. */
  unrecordedStart: Amount;
}

export const UNSIZED = "unsized";

export function aggregate(
  nodes: Node[],
  uniqueParts: UniquePart[],
  sizes: Size[],
  allocation: Allocation,
): Aggregate {
  const parts = uniqueParts.map(({ id, part, request }): PartRow => ({
    name: part.name,
    group: part.group,
    owner: part.owner,
    tokens: sizes[id].tokens,
    basis: sizes[id].basis,
    amount: add(
      zeroAmount(),
      allocation.boundaryCost.get(uniqueParts[id]) ?? zeroAmount(),
    ),
    entered: request,
    turns: 0,
    copies: 0,
    text: () => shownText(part),
  }));
  const names = parts.map(({ owner }) => ownerName(owner));
  const repeats: Aggregate["repeats"] = new Map();
  /** By owner. An owner can be in several areas of one turn, so each is kept apart. */
  const turnsByArea = new Map<string, Map<string, number>>();

  for (const root of nodes.filter((node) => !node.parent)) {
    const turnsOf = turnsByArea.getOrInsert(String(root.json.area), new Map());
    /** How often the path so far holds each part, owner and wording. */
    const held = new Map<unknown, number>();
    const hold = (key: unknown, by: number) =>
      held.set(key, (held.get(key) ?? 0) + by).get(key)!;
    walk(root, (node, by) => {
      const [rate, turns] = [
        allocation.perToken[node.id],
        allocation.turns[node.id],
      ];
      for (const unique of turns ? node.uniqueParts : []) {
        const [row, name] = [parts[unique.id], names[unique.id]];
        const [copies, ofOwner] = [hold(unique, by), hold(name, by)];
        const alike = !canRepeat(unique)
          ? 1
          : unique.wording === undefined
          ? copies
          : hold(unique.wording, by);
        if (by < 0) continue;
        const tokens = tokensUnder(sizes[unique.id], node.model);
        add(row.amount, rate, tokens);
        row.copies = Math.max(row.copies, copies);
        if (copies === 1) row.turns += turns;
        if (ofOwner === 1) turnsOf.set(name, (turnsOf.get(name) ?? 0) + turns);
        if (alike === 1) continue;
        const repeat = repeats.getOrInsert(unique, {
          amount: zeroAmount(),
          copies: 0,
        });
        add(repeat.amount, rate, tokens);
        const boundaryCost = allocation.boundaryCost.get(unique);
        const isOnlyRepeat = repeat.copies === 0 && copies === 1;
        if (boundaryCost && isOnlyRepeat) add(repeat.amount, boundaryCost);
        repeat.copies++;
      }
    });
  }

  const rest = add(zeroAmount(), allocation.total);
  const owners = new Map<string, OwnerRow>();
  const groups = new Map<string, GroupRow>();
  let carry = 0;
  for (const { id, part } of uniqueParts) {
    const row = parts[id];
    // Scaling down leaves fractions. Carrying them on keeps the sum exact.
    const exact = row.amount.tokens + (row.basis === "estimated" ? 0 : carry);
    row.amount.tokens = Math.max(0, Math.round(exact));
    if (row.basis !== "estimated") {
      carry = exact - row.amount.tokens;
      add(rest, row.amount, -1);
    }
    const offPath = part.trait === "deferred" || part.refused;
    if (!row.turns && !offPath) continue;
    const owner = owners.getOrInsertComputed(names[id], (name) => ({
      ...noTotals(),
      owner: row.owner,
      turns: Math.max(
        0,
        ...turnsByArea.values().map((turns) => turns.get(name) ?? 0),
      ),
    }));
    if (row.owner.plugin ?? row.owner.alias) owner.owner = row.owner;
    const group = groups.getOrInsertComputed(
      row.group,
      (name) => ({ ...noTotals(), name }),
    );
    for (const totals of [owner, group]) addPart(totals, row);
  }
  for (const field of ["tokens", "cost", "weight"] as const) {
    rest[field] = Math.max(0, rest[field]);
  }
  const unsized = { ...noTotals(), sent: rest, sized: true };
  return {
    parts,
    owners: [...owners.values(), {
      ...unsized,
      owner: { kind: UNSIZED },
      turns: 0,
    }],
    groups: [...groups.values(), { ...unsized, name: UNSIZED }],
    repeats,
    unrecordedStart: atMost(allocation.unrecordedStart, rest),
  };
}

/** Rounding must not leave a share above its whole. */
function atMost(share: Amount, whole: Amount): Amount {
  return {
    tokens: Math.min(Math.round(share.tokens), whole.tokens),
    cost: Math.min(share.cost, whole.cost),
    readCost: Math.min(share.readCost, whole.readCost),
    weight: Math.min(share.weight, whole.weight),
    unpriced: share.unpriced,
  };
}

export function noTotals(): Totals {
  return {
    sent: zeroAmount(),
    counted: 0,
    estimated: zeroAmount(),
    sized: false,
  };
}

function addPart(totals: Totals, { basis, amount, turns }: PartRow): void {
  add(basis === "estimated" ? totals.estimated : totals.sent, amount);
  totals.sized ||= basis !== "estimated" && turns > 0;
  if (basis === "counted") totals.counted += amount.tokens;
}

/** Visits each node with 1 on the way down, and with -1 on the way back. */
function walk(root: Node, visit: (node: Node, by: 1 | -1) => void): void {
  const stack: [Node, 1 | -1][] = [[root, 1]];
  for (let top; (top = stack.pop());) {
    const [node, by] = top;
    visit(node, by);
    if (by < 0) continue;
    stack.push([node, -1]);
    for (const child of node.children?.values() ?? []) stack.push([child, 1]);
  }
}
