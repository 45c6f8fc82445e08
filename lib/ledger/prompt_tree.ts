/**
 * Prompts as paths through a tree. A node is one item: a tool, a block of `system`
 * or a message. Turns share the nodes of what they start with,
 * so the work for a turn grows with what is new in it.
 */
import type { Json } from "../base/json.ts";
import type { UniqueMessage, UniquePart } from "./unique_parts.ts";

export interface Node {
  /** Its place among all nodes. A parent's is lower. */
  id: number;
  parent?: Node;
  /** How many items the path to it has. 0 for a root. */
  depth: number;
  /** Each model has a tree of its own, since a part can have another size there. */
  model: string;
  uniqueMessage: UniqueMessage;
  /** The item's, and the deferred tools that it is the first to load. */
  uniqueParts: UniquePart[];
  /** How many things user and model have said, up to its end. */
  dialogueLength: number;
  /** Whether the model has spoken, up to its end. */
  answered: boolean;
  /** The fingerprint of its item. */
  key: number;
  /** The JSON that it was last seen as. */
  json: Json;
  /** Its children by key. Most nodes have only one, which is then `next` alone. */
  children?: Map<number, Node>;
  /** The child that was taken last, and so is tried first. */
  next?: Node;
}

/** How to add what a path does not have yet. */
export interface ItemReader {
  /** Reads item number `index`, which follows `parent`. */
  (json: Json, index: number, parent: Node): {
    key: number;
    contents(): Pick<Node, "uniqueMessage" | "uniqueParts">;
  };
}

const EMPTY: UniqueMessage = {
  uniqueParts: [],
  parts: [],
  blocks: [],
  dialogueHashes: [],
  references: [],
};

/** The start of every path in one area. */
export function addRoot(nodes: Node[], area: string, model: string): Node {
  const contents = { uniqueMessage: EMPTY, uniqueParts: [] };
  return Object.assign(addNode(nodes, undefined, 0, { area }, contents), {
    model,
  });
}

/** The end of the path that `list` spells, which is grown as needed. `from` is a node on it. */
export function follow(
  nodes: Node[],
  from: Node,
  list: Json[],
  read: ItemReader,
): Node {
  let node = from;
  for (let index = from.depth; index < list.length; index++) {
    const json = list[index];
    if (!node.next || !isSame(node.next.json, json)) {
      const { key, contents } = read(json, index, node);
      node.next = childWith(node, key) ??
        addNode(nodes, node, key, json, contents());
      node.next.json = json;
    }
    node = node.next;
  }
  return node;
}

export function childrenOf({ children, next }: Node): Node[] {
  return children ? [...children.values()] : next ? [next] : [];
}

function childWith({ children, next }: Node, key: number): Node | undefined {
  return next?.key === key ? next : children?.get(key);
}

/** What each of two paths has after the last node that they share, in order. */
export function tails(
  a: Node | undefined,
  b: Node | undefined,
): [Node[], Node[]] {
  const [ofA, ofB]: Node[][] = [[], []];
  while (a !== b && (a?.depth || b?.depth)) {
    if ((a?.depth ?? 0) >= (b?.depth ?? 0)) {
      ofA.push(a!);
      a = a!.parent;
    } else {
      ofB.push(b!);
      b = b!.parent;
    }
  }
  return [ofA.reverse(), ofB.reverse()];
}

/** The nodes of a path, in order. */
export function pathTo(end: Node): Node[] {
  return tails(end, undefined)[0];
}

/** Returns, for each node, the sum of `own` over the path to it. */
export function runningTotals(
  nodes: Node[],
  own: (node: Node) => number,
): number[] {
  const totals: number[] = [];
  for (const node of nodes) {
    totals.push(own(node) + (node.parent ? totals[node.parent.id] : 0));
  }
  return totals;
}

function addNode(
  nodes: Node[],
  parent: Node | undefined,
  key: number,
  json: Json,
  { uniqueMessage, uniqueParts }: Pick<Node, "uniqueMessage" | "uniqueParts">,
): Node {
  const node = {
    id: nodes.length,
    parent,
    depth: parent ? parent.depth + 1 : 0,
    model: parent?.model ?? "",
    uniqueMessage,
    uniqueParts,
    dialogueLength: (parent?.dialogueLength ?? 0) +
      uniqueMessage.dialogueHashes.length,
    answered: parent?.answered || json.role === "assistant",
    key,
    json,
    children: undefined,
    next: undefined,
  };
  nodes.push(node);
  if (parent?.next) {
    (parent.children ??= new Map([[parent.next.key, parent.next]])).set(
      key,
      node,
    );
  }
  return node;
}

/** Deep equality of JSON. It is on the hottest path, so it allocates nothing. */
function isSame(a: unknown, b: unknown): boolean {
  if (a === b) return true;
  if (typeof a !== "object" || typeof b !== "object" || !a || !b) return false;
  if (Array.isArray(a) || Array.isArray(b)) {
    if (!Array.isArray(a) || !Array.isArray(b) || a.length !== b.length) {
      return false;
    }
    for (let at = 0; at < a.length; at++) {
      if (!isSame(a[at], b[at])) return false;
    }
    return true;
  }
  let keys = 0;
  for (const key in a) {
    if (!isSame((a as Json)[key], (b as Json)[key])) return false;
    keys++;
  }
  for (const _ in b) keys--;
  return keys === 0;
}
