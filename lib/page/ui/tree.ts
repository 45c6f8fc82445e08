/** The bill as a tree: kinds of owner, then owners, then parts. */
import { lastName } from "../../base/paths.ts";
import { plural } from "../../base/text.ts";
import { KIND_LABELS } from "../../format/labels.ts";
import type { CostKind } from "../../ledger/cost_row.ts";
import { rankBy } from "../../query/group.ts";
import type { OwnerItem, PartItem } from "../data/types.ts";
import { add, type Amount, sumOf } from "../../pricing/amount.ts";
import { href } from "./route.ts";
import { drawerRoute, type PageState } from "./page_state.ts";
import { partLabel } from "./words.ts";

export interface Branch extends Amount {
  /** Unique in the tree, and the same when the data grows. */
  key: string;
  /** A short name, which fits a tile. */
  label: string;
  /** The full name, such as a whole path. */
  name?: string;
  kind: CostKind;
  owner?: OwnerItem;
  part?: PartItem;
  children: Branch[];
}

/** Returns the kinds. Every level of the tree is ranked largest first. */
export function treeOf(
  { summary, measure }: PageState,
  parts: PartItem[],
): Branch[] {
  const partsOf = Map.groupBy(parts, ({ kind, owner }) => `${kind}:${owner}`);

  function ownerBranch(owner: OwnerItem): Branch {
    const { kind, name, folded } = owner;
    const key = `${kind}:${folded ? "" : name}`;
    const own = partsOf.get(key) ?? [];
    const children = rankBy(measure, own.map(partBranch));
    const rest = add(sumOf([owner]), sumOf(own), -1);
    // A smaller remainder comes only from rounding.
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
      ...sumOf([owner]),
      label: folded
        ? plural(folded, "smaller one")
        : name && isPath
        ? lastName(name)
        : name ?? KIND_LABELS[kind],
      name,
      children,
    };
  }

  function kindBranch(owners: OwnerItem[]): Branch {
    const [{ kind, name }] = owners;
    const children = rankBy(measure, owners.map(ownerBranch));
    // A kind such as `user` is its own and only owner.
    if (name === undefined && owners.length === 1) return children[0];
    const label = KIND_LABELS[kind];
    return { key: kind, kind, label, ...sumOf(owners), children };
  }

  const byKind = Map.groupBy(summary.owners, ({ kind }) => kind);
  return rankBy(measure, [...byKind.values()].map(kindBranch));
}

export function partBranch(part: PartItem): Branch {
  const { session, id, kind, name } = part;
  return {
    key: `${session} ${id}`,
    label: partLabel(part),
    name,
    kind,
    part,
    ...sumOf([part]),
    children: [],
  };
}

/** Whether a row adds up several items, which a flat list can also show by themselves. */
export function isTotal({ owner, children }: Branch): boolean {
  return Boolean(owner) && children.length > 1;
}

/** Whether it is a tool, server, skill or agent that was offered and never called. */
export function isUnused({ kind, owner }: Branch): boolean {
  return owner?.uses === 0 && ["tool", "mcp", "skill", "agent"].includes(kind);
}

/** Returns the address of a kind's or an owner's map. */
export function zoomTo(
  { session, route }: PageState,
  kind?: string,
  owner?: string,
): string {
  return href({ view: "explore", session, by: route.by, kind, owner });
}

/** Returns where a click on a branch leads. An owner with one part leads straight to that part. */
export function linkTo(page: PageState, branch: Branch): string | undefined {
  const { kind, owner, children } = branch;
  const part = branch.part ??
    (owner?.name && children.length === 1 ? children[0].part : undefined);
  if (part) return href(drawerRoute(page, part.session, "part", part.id));
  return owner?.folded || !owner && !children.length
    ? undefined
    : zoomTo(page, kind, owner?.name);
}
