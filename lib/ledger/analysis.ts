/** Works out a summary from all that a ledger holds. */
import { HUGE_SESSION_TURNS } from "../../limits.ts";
import { sum } from "../base/numbers.ts";
import { versionIn } from "../claude_code/senders.ts";
import { layoutWarnings } from "../prompt/parts.ts";
import { promptTokens } from "../pricing/bill.ts";
import { ratesFor } from "../pricing/list_prices.ts";
import type { Prices } from "../pricing/prices.ts";
import { collectGarbage } from "../base/garbage.ts";
import {
  type Heading,
  type PartRow,
  type SessionAnalysis,
  UNKNOWN_AGENT,
} from "./summary.ts";
import { missesOf } from "./cache_miss.ts";
import { conversationNamer, splitConversations } from "./conversations.ts";
import { type BilledTurn, isBilled, type PricedTurn } from "./priced_turn.ts";
import { conversationFacts, partFacts, type SavingsFinder } from "./facts.ts";
import { gapsIn } from "./gaps.ts";
import { hasLowUsage } from "./low_usage.ts";
import { openingOf } from "./opening.ts";
import { tableOf } from "./owner_table.ts";
import { type Size, sizesOf } from "./sizes.ts";
import { promptCosts, turnRowMaker } from "./costs.ts";
import { shownText } from "../prompt/shown_text.ts";
import type { PromptTree } from "./request_paths.ts";
import { difference, type IndexedRequest, partsIn } from "./indexed_request.ts";
import { recoverOutput } from "./unreported_output.ts";

export interface LedgerContents {
  /** Each comes after the turn that it continues. */
  pricedTurns: PricedTurn[];
  tree: PromptTree;
  /** The most that the API can have added for tools, as the counts show. */
  preambleTokensByModel: Map<string, number>;
  uses: Map<string, number>;
  prices: Prices;
  savingsIn: SavingsFinder;
}

export function analysisOf(
  heading: Heading,
  { pricedTurns, tree, preambleTokensByModel, uses, prices, savingsIn }:
    LedgerContents,
): SessionAnalysis {
  const { uniqueParts } = tree.catalog;
  const byRequest = linkTurns(pricedTurns);
  const requests = [...byRequest.keys()];
  const billed = pricedTurns.filter(isBilled);
  recoverOutput(pricedTurns);
  const sizes = sizesOf(uniqueParts, billed, preambleTokensByModel);
  const own = inOrder(pricedTurns.filter(isOwn), heading);
  const isHuge = pricedTurns.length > HUGE_SESSION_TURNS;
  if (isHuge) collectGarbage();
  const costs = promptCosts(heading, tree, sizes, pricedTurns, own);
  if (isHuge) collectGarbage();
  const misses = missesOf(billed);

  // A session's threads are read one after another, and numbered here by time.
  const numbers = new Map(
    own.map((
      { request },
      at,
    ) => [request, heading.kind === "run" ? request : at + 1]),
  );
  const numberOf = (request: number) => numbers.get(request) ?? -request;
  const parts = uniqueParts.map(({ id, part, request }): PartRow => ({
    name: part.name,
    group: part.group,
    owner: part.owner,
    tokens: sizes[id].tokens,
    basis: sizes[id].basis,
    amount: costs.amounts[id],
    entered: numberOf(request),
    turns: costs.turns[id],
    copies: costs.copies[id],
    text: () => shownText(part),
  }));

  const nameOf = conversationNamer(requests, uniqueParts);
  const allConversations = splitConversations(requests).map((all) => {
    const turns = all.map((indexed) => byRequest.get(indexed)!);
    return {
      ...nameOf(all[0]),
      billed: turns.filter(isBilled),
      turns: turns.filter(isOwn),
    };
  });
  const firstMain = allConversations.find(({ kind, billed }) =>
    kind === "main" && billed.length
  );
  const conversations = allConversations
    .filter(({ turns }) => turns.length)
    .map((one) => ({ ...one, fixed: fixedTokens(one.billed[0], sizes) }))
    .sort((a, b) =>
      numberOf(a.turns[0].request) - numberOf(b.turns[0].request)
    );
  const conversationOf = new Map(
    conversations.flatMap(({ turns }, at) =>
      turns.map((turn) => [turn, at + 1])
    ),
  );
  // No call started it, so a skill did, and a request does not say with which agent.
  if (
    conversations.some(({ kind, hasTask }) => kind === "subagent" && !hasTask)
  ) uses.set(UNKNOWN_AGENT, 1);
  // A skill can run an agent with no call to it.
  for (const { reply } of own) {
    const agent = reply?.labels?.agent;
    if (agent && agent !== "main") uses.getOrInsert(`agent:${agent}`, 1);
  }
  const turnRow = turnRowMaker(heading);
  const client = own.map(({ indexed }) =>
    indexed?.origin?.client ?? versionIn(indexed?.billing ?? "")
  ).findLast(Boolean);

  return {
    summary: {
      ...heading,
      started: own.find(({ reply }) => reply?.started)?.reply?.started,
      dryRun: own.some(({ reply }) => reply?.dryRun) &&
        !own.some(({ passes }) => passes.length),
      client,
      partial: own.some(({ indexed }) => indexed?.origin?.partial),
      turns: own.map((turn) =>
        turnRow(turn, numberOf(turn.request), conversationOf.get(turn))
      ),
      conversations: conversations.map(({ kind, title, fixed }, at) => ({
        id: at + 1,
        kind,
        title,
        fixed,
      })),
      misses: own.flatMap((turn) => misses.get(turn as BilledTurn) ?? [])
        .map((miss) => ({ ...miss, request: numberOf(miss.request) })),
      costs: tableOf(costs.rows),
      opening: firstMain && openingOf(firstMain.billed, sizes),
      uses,
      hasLowUsage: hasLowUsage(own, tree.nodes),
      savings: savingsIn({
        id: heading.id,
        client,
        parts: partFacts(uniqueParts, parts, costs.repeats),
        conversations: conversations.map((one) =>
          conversationFacts(one, misses)
        ),
        ratesOn: (model, { bill, started }) =>
          ratesFor(model, {}, promptTokens(bill), started, prices),
      }),
      warnings: [
        ...gapsIn(own),
        ...layoutWarnings(uniqueParts.map(({ part }) => part)),
      ],
    },
    detail: {
      parts,
      steps() {
        return requests.map((indexed) => {
          const { left, added } = difference(indexed.parent, indexed);
          return {
            request: numberOf(indexed.request),
            from: indexed.parent && numberOf(indexed.parent.request),
            thread: indexed.origin?.thread,
            added: added.map(({ id }) => id),
            left: left.map(({ id }) => id),
          };
        });
      },
    },
  };
}

/** Sets each turn's `before`, and gives those that have a body by their request. */
function linkTurns(pricedTurns: PricedTurn[]): Map<IndexedRequest, PricedTurn> {
  const byRequest = new Map<IndexedRequest, PricedTurn>();
  for (const turn of pricedTurns) {
    if (!turn.indexed) continue;
    const parent = turn.indexed.parent && byRequest.get(turn.indexed.parent);
    turn.before = parent && (isBilled(parent) ? parent : parent.before);
    byRequest.set(turn.indexed, turn);
  }
  return byRequest;
}

function isOwn({ reply }: PricedTurn): boolean {
  return !reply?.foreign;
}

function inOrder(pricedTurns: PricedTurn[], { kind }: Heading): PricedTurn[] {
  const place = ({ request, reply }: PricedTurn) =>
    kind === "run" ? request : reply?.started || 0;
  return pricedTurns.toSorted((a, b) => place(a) - place(b));
}

/** A conversation's first prompt, less what was said in it. */
function fixedTokens(first: BilledTurn | undefined, sizes: Size[]): number {
  if (!first) return 0;
  const dialogue = partsIn(first.indexed).filter(({ part }) =>
    part.group === "conversation"
  );
  const dialogueTokens = sum(dialogue.map(({ id }) => sizes[id].tokens));
  return Math.max(0, promptTokens(first.passes[0]) - dialogueTokens);
}
