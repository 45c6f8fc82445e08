/** Works out how many turns carried each part and owner, and which texts a prompt held twice. */
import { ownerName } from "../base/owner.ts";
import { add, type Amount, zeroAmount } from "../pricing/amount.ts";
import type { Allocation } from "./allocate_cost.ts";
import { childrenOf, type Node } from "./prompt_tree.ts";
import { type Size, tokensUnder } from "./sizes.ts";
import { canRepeat, type UniquePart } from "./unique_parts.ts";

export interface Presence {
  /** By a part's id, how many turns carried it. */
  turns: number[];
  /** By a part's id, the most times that one prompt held it. */
  copies: number[];
  turnsByOwner: Map<string, number>;
  /** The cost of the copies of a text that their prompt also had further up. */
  repeats: Map<UniquePart, { amount: Amount; copies: number }>;
}

export function presenceOf(
  nodes: Node[],
  uniqueParts: UniquePart[],
  sizes: Size[],
  allocation: Allocation,
): Presence {
  const names = uniqueParts.map(({ part }) => ownerName(part.owner));
  const presence: Presence = {
    turns: uniqueParts.map(() => 0),
    copies: uniqueParts.map(() => 0),
    turnsByOwner: new Map(),
    repeats: new Map(),
  };
  /** An owner can be in several areas of one turn, so each area is counted apart. */
  const turnsByArea = new Map<unknown, Map<string, number>>();

  function addRepeat(unique: UniquePart, node: Node, copies: number): void {
    const repeat = presence.repeats.getOrInsert(unique, {
      amount: zeroAmount(),
      copies: 0,
    });
    const tokens = tokensUnder(sizes[unique.id], node.model);
    add(repeat.amount, allocation.perToken[node.id]!, tokens);
    const boundaryCost = allocation.boundaryCost.get(unique);
    const isOnlyRepeat = repeat.copies === 0 && copies === 1;
    if (boundaryCost && isOnlyRepeat) add(repeat.amount, boundaryCost);
    repeat.copies++;
  }

  for (const root of nodes.filter((node) => !node.parent)) {
    const turnsOf = turnsByArea.getOrInsert(root.json.area, new Map());
    /** How often the path so far holds each part, owner and wording. */
    const held = new Map<unknown, number>();
    const hold = (key: unknown, by: number) =>
      held.set(key, (held.get(key) ?? 0) + by).get(key)!;
    walk(root, (node, by) => {
      const turns = allocation.turns[node.id];
      for (const unique of turns ? node.uniqueParts : []) {
        const { id, wording } = unique;
        const name = names[id];
        const [copies, ofOwner] = [hold(unique, by), hold(name, by)];
        const alike = wording === undefined ? copies : hold(wording, by);
        if (by < 0) continue;
        presence.copies[id] = Math.max(presence.copies[id], copies);
        if (copies === 1) presence.turns[id] += turns;
        if (ofOwner === 1) turnsOf.set(name, (turnsOf.get(name) ?? 0) + turns);
        if (alike > 1 && canRepeat(unique)) addRepeat(unique, node, copies);
      }
    });
  }
  const { turnsByOwner } = presence;
  for (const [name, turns] of turnsByArea.values().flatMap((some) => some)) {
    turnsByOwner.set(name, Math.max(turns, turnsByOwner.get(name) ?? 0));
  }
  return presence;
}

/** Visits each node with 1 on the way down, and with -1 on the way back. */
function walk(root: Node, visit: (node: Node, by: 1 | -1) => void): void {
  const stack: [Node, 1 | -1][] = [[root, 1]];
  for (let top; (top = stack.pop());) {
    const [node, by] = top;
    visit(node, by);
    if (by < 0) continue;
    stack.push([node, -1]);
    for (const child of childrenOf(node)) stack.push([child, 1]);
  }
}
