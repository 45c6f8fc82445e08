/** What came, left or changed at the start of a repository's prompts, from one session to the next. */
import { SETUP_CHANGE } from "../../limits.ts";
import { sum } from "../base/numbers.ts";
import { type Owner, ownerName } from "../base/owner.ts";
import type { TurnRow } from "../ledger/cost_row.ts";
import type { Opening, SessionSummary } from "../ledger/summary.ts";
import { promptTokens } from "../pricing/bill.ts";
import { costOf, dollarsFor, rounded } from "../pricing/prices.ts";
import { billFor } from "./turn_tokens.ts";

export interface SetupChange {
  project: string | null;
  /** When the first session with it began. */
  at: number;
  /** The client's version, if that changed with it, and the one before. */
  version: string | null;
  previousVersion: string | null;
  owner: Owner;
  /** Negative where the prompt shrank. */
  tokens: number;
  how: "came" | "left" | "changed";
  /** In the main conversations since, for as long as it held. */
  cost_usd: number | null;
}

interface Setup {
  opening: Opening;
  owners: Map<string, Opening["owners"][number]>;
  /** What one token at the start of its prompts cost in all. Null with no price. */
  tokenCost: number | null;
}

/** What clients before 2.1.293 never record, and what is left of the bill in its place. */
const SELDOM_RECORDED = ["tool", "mcp", "client"];
const UNRECORDED: Owner = { kind: "unsized" };

/** Lists the changes in order of time. A session that two periods share may come twice, with the turns of each. */
export function setupChanges(summaries: SessionSummary[]): SetupChange[] {
  const known = summaries.filter(({ opening }) => opening?.started);
  // Headless sessions have another prompt, so they are compared only with each other.
  const alike = Map.groupBy(
    known,
    ({ repository, headless }) => `${Boolean(headless)} ${repository}`,
  );
  return [...alike.values()].flatMap((some) => {
    const setups = [...Map.groupBy(some, ({ id }) => id).values()].map(setupOf)
      .sort((a, b) => a.opening.started! - b.opening.started!);
    return setups.slice(1).flatMap((_, at) =>
      changesAfter(setups, at, some[0].repository ?? null)
    );
  }).sort((a, b) => a.at - b.at || Math.abs(b.tokens) - Math.abs(a.tokens));
}

function changesAfter(
  setups: Setup[],
  at: number,
  project: string | null,
): SetupChange[] {
  const [was, is] = [setups[at], setups[at + 1]];
  const isUpgrade = was.opening.client !== is.opening.client;
  const owners = new Map([...was.owners, ...is.owners]).values().map((
    { owner },
  ) => owner);
  return [...owners, UNRECORDED].flatMap((owner) => {
    const tokens = Math.round(growthOf(owner, was, is));
    const least = owner === UNRECORDED
      ? SETUP_CHANGE.billedTokens
      : SETUP_CHANGE.tokens;
    // The client's own text holds the state of git, which is no change of the setup.
    const wobbles = (owner.kind === "client" || owner === UNRECORDED) &&
      !isUpgrade;
    if (Math.abs(tokens) < least || wobbles) return [];
    const name = ownerName(owner);
    return {
      project,
      at: is.opening.started!,
      version: isUpgrade && is.opening.client || null,
      previousVersion: isUpgrade && was.opening.client || null,
      owner,
      tokens,
      how: was.owners.has(name) === is.owners.has(name)
        ? "changed"
        : tokens > 0
        ? "came"
        : "left",
      cost_usd: costSince(owner, tokens, setups, at),
    };
  });
}

/** Adds up what a change cost, until a session in which most of it was taken back. */
function costSince(
  owner: Owner,
  tokens: number,
  setups: Setup[],
  at: number,
): number | null {
  let cost = 0;
  for (let later = at + 1; later < setups.length; later++) {
    const { tokenCost } = setups[later];
    if (growthOf(owner, setups[at], setups[later]) / tokens < 0.5) break;
    if (tokenCost === null) return null;
    cost += tokens * tokenCost;
  }
  return rounded(cost);
}

/**
 * Returns how many tokens an owner grew by, or 0 where the two cannot be compared.
 * It goes by the length of the texts, as an owner's share of a bill varies by chance.
 */
function growthOf(owner: Owner, was: Setup, is: Setup): number {
  if (owner === UNRECORDED) {
    // With no text on either side, an upgrade cannot be told from a server that failed to start.
    const isTelling = was.opening.partial !== is.opening.partial &&
      was.opening.model === is.opening.model;
    const rest = ({ opening }: Setup) =>
      opening.tokens -
      sum(
        opening.owners.filter(({ owner }) => bothRecord(owner, was, is)).map((
          { tokens },
        ) => tokens),
      );
    return isTelling ? rest(is) - rest(was) : 0;
  }
  if (!bothRecord(owner, was, is)) return 0;
  const [before, after] = [was, is].map(({ owners }) =>
    owners.get(ownerName(owner)) ?? { tokens: 0, chars: 0 }
  );
  const larger = after.chars > before.chars ? after : before;
  return (after.chars - before.chars) * larger.tokens / (larger.chars || 1);
}

/** An older client's transcript holds only some kinds of owner, and which depends on its version. */
function bothRecord({ kind }: Owner, ...setups: Setup[]): boolean {
  const [a, b] = setups.map(({ opening }) => opening);
  if (a.partial === b.partial && (!a.partial || a.client === b.client)) {
    return true;
  }
  return !SELDOM_RECORDED.includes(kind) &&
    [a, b].every(({ partial, owners }) =>
      !partial || owners.some(({ owner }) => owner.kind === kind)
    );
}

function setupOf(parts: SessionSummary[]): Setup {
  const opening = parts[0].opening!;
  const costs = parts.flatMap(({ conversations, turns }) =>
    turns.filter(({ conversation }) =>
      conversations[conversation! - 1]?.kind === "main"
    )
      .map((turn) => startTokenCost(turn, opening.tokens))
  );
  return {
    opening,
    owners: new Map(opening.owners.map((row) => [ownerName(row.owner), row])),
    tokenCost: costs.includes(null) ? null : sum(costs),
  };
}

/** The average cost of a token among the first `length` of a turn's prompt. */
function startTokenCost(turn: TurnRow, length: number): number | null {
  if (!turn.rates) return turn.unpriced || !turn.isAnswered ? null : 0;
  const bill = billFor(turn);
  const shareRead = Math.min(1, bill.cache_read / (length || 1));
  const fresh = { ...bill, cache_read: 0, output: 0 };
  return shareRead * dollarsFor(1, turn.rates.cache_read) +
    (1 - shareRead) * costOf(fresh, turn.rates) / (promptTokens(fresh) || 1);
}
