/** Takes the turns of one run or session, and can be read at any point. */
import type { Json } from "../base/json.ts";
import { type Owner, withCanonicalPath } from "../base/owner.ts";
import { maskOwner } from "../base/secrets.ts";
import type { Heading, SessionAnalysis } from "./summary.ts";
import { parentFinder } from "./conversations.ts";
import { applyCounts } from "./counts.ts";
import { textForgetter } from "./forget_text.ts";
import type { SavingsFinder } from "./facts.ts";
import { type PricedTurn, priceTurn } from "./priced_turn.ts";
import { blockOf } from "./unique_parts.ts";
import type { Prices } from "../pricing/prices.ts";
import { analysisOf } from "./analysis.ts";
import { createPromptTree } from "./request_paths.ts";
import { indexRequest, reassignParts } from "./indexed_request.ts";
import type { Turn } from "./turn.ts";
import { countUses, type Used } from "./uses.ts";

export interface Ledger {
  add(turn: Turn): void;
  /**
   * Sizes, costs and conversations as they stand. Later turns can change them.
   * A transcript says what was used. In a run, the bodies are searched for that.
   * A part takes its size from the first turn that has it, by the `order` of all requests.
   */
  read(heading: Heading, used?: Used, order?: number[]): SessionAnalysis;
  /** What the last `read` found a turn's reply not to have reported, also for a foreign turn. */
  unreportedOutput(request: number): number;
}

export interface LedgerOptions {
  prices?: Prices;
  /** Gives a file in a worktree the owner that it has in the repository. */
  rename?: (owner: Owner) => Owner;
  /** If set, the parts' text is forgotten each time that this many more tokens have been sized. */
  keptTokens?: number;
}

export function createLedger(
  savingsIn: SavingsFinder,
  { prices = new Map(), rename = (owner) => owner, keptTokens }: LedgerOptions =
    {},
): Ledger {
  const shownAs = (owner: Owner) => maskOwner(rename(withCanonicalPath(owner)));
  const tree = createPromptTree(shownAs);
  const forgetTextIfMuch = keptTokens === undefined
    ? undefined
    : textForgetter(tree, keptTokens);
  const findParent = parentFinder();
  const requests = new Map<
    number,
    Pick<PricedTurn, "request" | "indexed" | "reply">
  >();
  const preambleTokensByModel = new Map<string, number>();
  /** In a run's bodies: the blocks that may use something. */
  const blocks: Json[] = [];

  function add({ request, body, reply, counts, origin }: Turn): void {
    const known = requests.getOrInsert(request, { request });
    known.reply = reply ?? known.reply;
    if (body) {
      const seen = tree.nodes.length;
      const indexed = indexRequest(tree, request, body, origin);
      if (known.indexed) {
        Object.assign(known.indexed, indexed, { parent: known.indexed.parent });
      } else {
        indexed.parent = findParent(indexed);
        known.indexed = indexed;
      }
      if (!origin) collectBlocks(seen);
      forgetTextIfMuch?.();
    }
    const { indexed } = known;
    if (!counts || !indexed) return;
    applyCounts(counts.parts, indexed, tree);
    const { rest } = counts.summary;
    if (indexed.preamble && rest !== null) {
      preambleTokensByModel.set(
        indexed.model,
        Math.min(
          Math.max(0, rest),
          preambleTokensByModel.get(indexed.model) ?? Infinity,
        ),
      );
    }
  }

  /** Messages that were searched, by their place and content. */
  const searched = new Set<number>();

  function collectBlocks(firstNode: number): void {
    for (const { key, depth, uniqueMessage } of tree.nodes.slice(firstNode)) {
      if (searched.has(key + depth)) continue;
      searched.add(key + depth);
      new Set(uniqueMessage.uniqueParts.map(({ part }) => blockOf(part)))
        .forEach((block) => blocks.push(block));
    }
  }

  let pricedTurns = new Map<number, PricedTurn>();
  return {
    add,
    read(heading, used = { blocks, uncalled: [] }, order) {
      const inOrder = order?.map((request) => requests.get(request)!) ??
        [...requests.values()];
      if (order?.some((request, at) => request < order[at - 1])) {
        reassignParts(inOrder.flatMap(({ indexed }) => indexed ?? []));
      }
      pricedTurns = new Map(
        inOrder.map((known) => [known.request, priceTurn(known, prices)]),
      );
      return analysisOf(heading, {
        pricedTurns: [...pricedTurns.values()],
        tree,
        preambleTokensByModel,
        prices,
        savingsIn,
        uses: countUses(used, shownAs),
      });
    },
    unreportedOutput: (request) =>
      pricedTurns.get(request)?.output.estimatedTokens ?? 0,
  };
}
