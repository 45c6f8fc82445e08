/** What each owner cost over some sessions, and how often it was used. */
import { sum } from "../base/numbers.ts";
import { type Owner, ownerName } from "../base/owner.ts";
import { withPlugin } from "../claude_code/names.ts";
import type { OwnerRow } from "../ledger/cost_row.ts";
import { rowsIn } from "../ledger/owner_table.ts";
import {
  type Basis,
  type SessionSummary,
  UNKNOWN_AGENT,
} from "../ledger/summary.ts";
import { add } from "../pricing/amount.ts";
import { type CostGroup, groupCosts } from "./group.ts";

export interface OwnerTotal extends CostGroup<OwnerRow> {
  owner: Owner;
  /** Null for an owner that cannot be used, or an agent whose use cannot be told. */
  uses: number | null;
  /** How many turns, and how many runs or sessions, carried it. */
  turns: number;
  sessions: number;
}

/** The kinds of thing that the client offers, and that the model or the user may then use. */
export const USABLE = ["tool", "mcp", "skill", "agent"];

/**
 * Lists the owner rows of some sessions, with all that have one key added into one row.
 * That row has the labels of the first. Only these sums are ever held in memory.
 */
export function ownerRowsOf(
  summaries: SessionSummary[],
  keyOf: (row: OwnerRow) => string = ownerAndGroup,
): OwnerRow[] {
  const sums = new Map<string, OwnerRow>();
  for (const { costs } of summaries) {
    for (const row of rowsIn(costs)) {
      const sum = sums.getOrInsert(keyOf(row), row);
      if (sum === row) continue;
      add(sum, row).countedTokens += row.countedTokens;
      sum.turns += row.turns;
      sum.sessions += row.sessions;
      sum.wasSent ||= row.wasSent;
      if (!namesSource(sum) && namesSource(row)) sum.owner = row.owner;
    }
  }
  return [...sums.values()];
}

function ownerAndGroup({ kind, owner, group }: OwnerRow): string {
  return `${kind}\n${owner?.name}\n${group}`;
}

/** Only some of an owner's rows say which plugin it is from, or what else it is called. */
function namesSource({ owner }: OwnerRow): boolean {
  return Boolean(owner?.plugin ?? owner?.alias);
}

/** Adds up `rows` by owner. The returned `uses` are by the owner's name, and by `plugin:<name>`. */
export function ownerTotals(
  rows: OwnerRow[],
  summaries: SessionSummary[],
): { owners: OwnerTotal[]; uses: Map<string, number> } {
  const owned = rows.filter(({ owner }) => owner);
  const byOwner = groupCosts(owned, ({ owner }) => ownerName(owner!));
  const plugins = new Set(owned.flatMap(({ owner }) => owner!.plugin ?? []));
  const uses = new Map<string, number>();
  for (const summary of summaries) {
    for (const [name, count] of summary.uses) increase(uses, name, count);
  }
  const usesOf = usesFinder(uses, byOwner);
  const owners = [...byOwner.values()].map((group): OwnerTotal => {
    const fullest = group.rows.find(namesSource);
    const owner = withPlugin((fullest ?? group.rows[0]).owner!, plugins);
    return {
      ...group,
      owner,
      uses: usesOf(owner),
      turns: sum(group.rows.map((row) => row.turns)),
      sessions: sum(group.rows.map((row) => row.sessions)),
    };
  });
  for (const { owner, uses: count } of owners) {
    if (count && USABLE.includes(owner.kind)) uses.set(ownerName(owner), count);
    if (count && owner.plugin) increase(uses, `plugin:${owner.plugin}`, count);
  }
  return { owners, uses };
}

/** Says how the size of most of a group's tokens is known. */
export function basisOf(group: CostGroup<OwnerRow>): Basis {
  const { rows, tokens, estimatedTokens } = group;
  const counted = sum(rows.map((row) => row.countedTokens));
  const billed = tokens - estimatedTokens - counted;
  if (!wasSent(group) || estimatedTokens > Math.max(counted, billed)) {
    return "estimated";
  }
  return counted >= billed ? "counted" : "billed";
}

/** Whether any prompt held a part of the group. If none did, it has no size. */
export function wasSent({ rows }: CostGroup<OwnerRow>): boolean {
  return rows.some((row) => row.wasSent);
}

function increase(counts: Map<string, number>, name: string, by: number): void {
  counts.set(name, (counts.get(name) ?? 0) + by);
}

/**
 * Returns a function that counts an owner's uses. The client also accepts a name
 * in another case, and a plugin's skill or agent without the plugin's name.
 */
function usesFinder(
  uses: Map<string, number>,
  owners: Map<string, unknown>,
): (owner: Owner) => number | null {
  const unmatched = Map.groupBy(
    [...uses].filter(([name]) => !owners.has(name)),
    ([name]) => name.toLowerCase(),
  );
  return (owner) => {
    if (owner.kind === "result" || owner.kind === "call") {
      return uses.get(`call:${owner.name}`) ?? 0;
    }
    if (owner.kind === "file") return uses.get(ownerName(owner)) ?? null;
    if (!USABLE.includes(owner.kind)) return null;
    const name = ownerName(owner);
    const others = [name, name.replace(`:${owner.plugin}:`, ":")].map((each) =>
      each.toLowerCase()
    );
    const alike = [...new Set(others)].flatMap((spelling) =>
      unmatched.get(spelling) ?? []
    );
    const byAlias = owner.alias ? uses.get(`${owner.kind}:${owner.alias}`) : 0;
    const count = sum([
      uses.get(name),
      byAlias,
      ...alike.map(([, count]) => count),
    ]);
    return count ||
      (owner.kind === "agent" && uses.has(UNKNOWN_AGENT) ? null : 0);
  };
}
