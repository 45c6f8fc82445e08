/** Making and adding up the evidence for findings. */
import { BAD_CASE_SHARE, NAMED_PARTS } from "../../limits.ts";
import { largestFirst } from "../base/numbers.ts";
import { type Owner, ownerName } from "../base/owner.ts";
import type { TurnRow } from "../ledger/cost_row.ts";
import type { PartFacts, TurnFacts } from "../ledger/facts.ts";
import { figureOf } from "../ledger/owner_table.ts";
import type { NamedPart, SessionSummary } from "../ledger/summary.ts";
import { add, type Amount, amountOf, zeroAmount } from "../pricing/amount.ts";
import { type Bill, writtenTokens } from "../pricing/bill.ts";
import type { Evidence } from "./rule.ts";

export function noEvidence(option?: Evidence["option"]): Evidence {
  return { option, amount: zeroAmount(), cases: 0, largest: [] };
}

/** Evidence about one part, to which `amount` came. */
export function evidenceOf(
  summary: string,
  { id, name, owner, tokens }: PartFacts,
  amount: Amount,
  cases = 1,
): Evidence {
  const named = { name, tokens, weight: amount.weight, part: id, summary };
  return { owner, amount, cases, largest: [named] };
}

/** Adds what a turn would have saved, had these been its bills. */
export function addReplay(
  { amount }: Evidence,
  { bill, rates }: Pick<TurnFacts, "bill" | "rates">,
  ...replayed: Bill[]
): void {
  add(amount, amountOf(bill, rates));
  for (const each of replayed) add(amount, amountOf(each, rates), -1);
}

/** Dollars, or weighted tokens where there is no price. */
export function worthOf({ amount }: { amount: Amount }): number {
  return amount.unpriced ? amount.weight : amount.cost;
}

export function pays(saving: { amount: Amount }): boolean {
  // Equal bills can differ by the noise of adding floats.
  return worthOf(saving) > 1e-9;
}

/** Whether a change pays, and keeps enough of that saving if Claude reacts badly. */
export function holdsInBadCase(usual: Evidence, bad: Evidence): boolean {
  return pays(usual) && worthOf(bad) >= BAD_CASE_SHARE * worthOf(usual);
}

/** The rate at which a turn pays for text that was not cached. */
export function rateOfNewText(bill: Bill): keyof Bill {
  if (bill.cache_write_1h) return "cache_write_1h";
  return writtenTokens(bill) ? "cache_write_5m" : "input";
}

/** A session's billed turns in conversations of these kinds. */
export function turnsIn(
  { turns, conversations }: SessionSummary,
  kinds: string[],
): TurnRow[] {
  return turns.filter(({ usage, conversation }) =>
    usage && conversation &&
    kinds.includes(conversations[conversation - 1].kind)
  );
}

/** How many of a session's turns held an owner. */
export function turnsWith({ costs }: SessionSummary, owner: Owner): number {
  return figureOf(costs, owner, "turns");
}

/** An owner's tokens in a session, summed over the turns that held it. */
export function tokensOf({ costs }: SessionSummary, owner: Owner): number {
  return figureOf(costs, owner, "tokens");
}

/** Equal for the evidence that adds up to one finding. */
export function subjectOf({ owner, option, program }: Evidence): string {
  return `${option} ${program} ${owner && ownerName(owner)}`;
}

/** Adds up some evidence, which keeps the subject of the first. */
export function merged(some: Evidence[]): Evidence {
  const all = { ...some[0], amount: zeroAmount(), cases: 0 };
  const byName = new Map<string, NamedPart>();
  for (const { amount, cases, largest, isFollowed } of some) {
    add(all.amount, amount);
    all.cases += cases;
    if (isFollowed !== undefined) all.isFollowed ||= isFollowed;
    for (const part of largest) {
      const before = byName.get(part.name);
      const larger = before && before.tokens >= part.tokens ? before : part;
      const weight = part.weight + (before?.weight ?? 0);
      byName.set(part.name, { ...larger, weight });
    }
  }
  const dearest = largestFirst([...byName.values()], (part) => part.weight);
  const largest = largestFirst(dearest, (part) => part.tokens);
  return { ...all, largest: largest.slice(0, NAMED_PARTS) };
}
