/** Replays the sessions since a cut with the thing put back, which tells what the cut has saved. */
import { CACHE_MISS } from "../../limits.ts";
import { sum } from "../base/numbers.ts";
import type { Owner } from "../base/owner.ts";
import type { ConversationRow, SessionSummary } from "../ledger/summary.ts";
import { add, type Amount, amountOf, zeroAmount } from "../pricing/amount.ts";
import { billOf, passesOf } from "../pricing/bill.ts";
import { rateOfNewText, tokensOf, turnsIn, turnsWith } from "./savings.ts";
import type { Split } from "./stopped.ts";

const TOOL_SEARCH: Owner = { kind: "tool", name: "ToolSearch" };

/** What an owner would have added to the sessions `after`, at the size that it last had `before`. */
export function costIfPutBack(
  owner: Owner,
  { before, after }: Split,
): Amount {
  const total = zeroAmount();
  const holders = before.filter((session) => turnsWith(session, owner));
  const last = holders.at(-1);
  if (!last) return total;
  const tokens = tokensOf(last, owner) / turnsWith(last, owner);
  // With tool search on, a server's tools are only named in a message.
  const isAmongTools = owner.kind === "tool" ||
    owner.kind === "mcp" && !turnsWith(last, TOOL_SEARCH);
  const share = shareOfSubagentTurns(owner, holders);
  for (const session of after) {
    add(total, costOfOneToken(session, "main", isAmongTools), tokens);
    add(
      total,
      costOfOneToken(session, "subagent", isAmongTools),
      tokens * share,
    );
  }
  return total;
}

/** Some subagents get fewer tools or no memory files, so earlier sessions tell how many carry an owner. */
function shareOfSubagentTurns(
  owner: Owner,
  holders: SessionSummary[],
): number {
  const countTurns = (kind: ConversationRow["kind"]) =>
    sum(holders.map((session) => turnsIn(session, [kind]).length));
  const carrying = sum(
    holders.map((session) => turnsWith(session, owner)),
  );
  const all = countTurns("subagent");
  return all && Math.max(0, Math.min(1, (carrying - countTurns("main")) / all));
}

/**
 * What one more token in the fixed start of the prompt costs. The tools come first, so any
 * read from the cache covers them. The rest is covered only by a later turn's read of the whole start.
 */
function costOfOneToken(
  session: SessionSummary,
  kind: ConversationRow["kind"],
  isAmongTools: boolean,
): Amount {
  const total = zeroAmount();
  for (const turn of turnsIn(session, [kind])) {
    const { usage, rates, conversation, previousPrompt } = turn;
    const [bill] = passesOf(usage!);
    const { fixed } = session.conversations[conversation! - 1];
    const readsWholeStart = previousPrompt > 0 &&
      bill.cache_read >= fixed - CACHE_MISS.tokens;
    const isRead = bill.cache_read > 0 && (isAmongTools || readsWholeStart);
    const rate = isRead ? "cache_read" : rateOfNewText(bill);
    add(total, amountOf({ ...billOf({}), [rate]: 1 }, rates));
  }
  return total;
}
