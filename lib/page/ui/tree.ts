/** The bill as a tree: kinds of owner, then owners, then parts. */
import { largestFirst, sum } from "../../base/numbers.ts";
import { dollars, plural } from "../../base/text.ts";
import { KIND_LABELS } from "../../format/labels.ts";
import { totalOf } from "../data/spent.ts";
import {
  type Kind,
  type OwnerItem,
  type PartItem,
  type Spent,
  UNSIZED,
} from "../data/types.ts";
import { href } from "./route.ts";
import { opening, type Scope } from "./scope.ts";
import { lastName, partLabel } from "./words.ts";

export interface Branch extends Spent {
  /** Unique in the tree, and the same when the data grows. */
  key: string;
  /** Short, for a tile. */
  label: string;
  /** In full, where that says more. */
  name?: string;
  kind: Kind;
  owner?: OwnerItem;
  part?: PartItem;
  /** Of an owner or a kind: its cost in `--json`. */
  jsonCost?: number;
  children: Branch[];
}

/** The kinds, largest first, as is each level below. */
export function treeOf(
  { summary, measure }: Scope,
  parts: PartItem[],
): Branch[] {
  const ranked = (some: Branch[]) => largestFirst(some, (one) => one[measure]);
  const partsOf = Map.groupBy(parts, ({ kind, owner }) => `${kind}:${owner}`);

  function ownerBranch(owner: OwnerItem): Branch {
    const { kind, name, folded } = owner;
    const key = `${kind}:${folded ? "" : name}`;
    const own = partsOf.get(key) ?? [];
    const children = ranked(own.map((part) => partBranch(part)));
    const listed = totalOf(own);
    const rest = {
      tokens: owner.tokens - listed.tokens,
      cost: owner.cost - listed.cost,
      unpriced: owner.unpriced,
    };
    // Less than this is rounding.
    if (own.length && rest.tokens > own.length + owner.tokens / 1000) {
      children.push({
        key: `${key} rest`,
        label: "Smaller items",
        kind,
        ...rest,
        children: [],
      });
    }
    const isPath = kind === "file" || kind === "memory";
    return {
      key,
      kind,
      owner,
      ...totalOf([owner]),
      jsonCost: owner.jsonCost ?? owner.cost,
      label: folded
        ? plural(folded, "smaller one")
        : name && isPath
        ? lastName(name)
        : name ?? KIND_LABELS[kind],
      name,
      children,
    };
  }

  return ranked(
    [...Map.groupBy(summary.owners, ({ kind }) => kind).values()].map(
      (some) => {
        const [{ kind, name }] = some;
        const owners = ranked(some.map(ownerBranch));
        // A kind such as `user` is its own and only owner.
        return name === undefined && some.length === 1 ? owners[0] : {
          key: kind,
          kind,
          label: KIND_LABELS[kind],
          ...totalOf(some),
          jsonCost: sum(owners.map(({ jsonCost }) => jsonCost)),
          children: owners,
        };
      },
    ),
  );
}

export function partBranch(part: PartItem): Branch {
  const { book: session, id, kind, name } = part;
  return {
    key: `${session} ${id}`,
    label: partLabel(part),
    name,
    kind,
    part,
    ...totalOf([part]),
    children: [],
  };
}

/** A tool, server, skill or agent that was offered and never called. */
export function isUnused({ kind, owner }: Branch): boolean {
  return owner?.uses === 0 && ["tool", "mcp", "skill", "agent"].includes(kind);
}

/** Whether its cost would read otherwise without the estimates that are in it. */
export function hasEstimates(
  { cost, jsonCost = cost }: Branch | OwnerItem,
): boolean {
  return dollars(cost) !== dollars(jsonCost);
}

/** Whether its figures get a `~`. What is left untraced depends on the estimates of the rest. */
export function isMarked({ summary }: Scope, branch: Branch): boolean {
  const { kind, part, owner } = branch;
  if (kind === "output") return summary.unreportedOutput > 0;
  if (kind === "unrecorded") return false;
  if (kind === "unsized") {
    return summary.owners.some((one) =>
      !UNSIZED.includes(one.kind) && hasEstimates(one)
    );
  }
  return (part ?? owner)?.basis === "estimated" || hasEstimates(branch);
}

/** What goes before its cost or its tokens. A cost that is not known gets no `~`. */
export function markOf(
  scope: Scope,
  branch: Branch,
  measure: Scope["measure"],
): string {
  const isKnown = !branch.unpriced || measure === "tokens";
  return isKnown && isMarked(scope, branch) ? "~" : "";
}

/** The address of a kind's or an owner's map. */
export function zoomTo(
  { session, route }: Scope,
  kind?: string,
  owner?: string,
): string {
  return href({ view: "explore", session, by: route.by, kind, owner });
}

/** Where a click on a branch leads. An owner of one part has no more to show than that part. */
export function linkTo(scope: Scope, branch: Branch): string | undefined {
  const { kind, owner, children } = branch;
  const part = branch.part ??
    (owner?.name && children.length === 1 ? children[0].part : undefined);
  if (part) return href(opening(scope, part.book, "part", part.id));
  return owner?.folded || !owner && !children.length
    ? undefined
    : zoomTo(scope, kind, owner?.name);
}
