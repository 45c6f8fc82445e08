/** Finds the turns that paid again for what was cached, and why. */
import { CACHE_MISS } from "../../limits.ts";
import { elapsed } from "../base/time.ts";
import { zeroAmount } from "../pricing/amount.ts";
import {
  type Bill,
  LIFE_MS,
  neverRead,
  promptTokens,
  writtenTokens,
} from "../pricing/bill.ts";
import { BILLING_CHANGED, type CacheMiss } from "./summary.ts";
import type { BilledTurn } from "./priced_turn.ts";
import type { UniquePart } from "./unique_parts.ts";
import { dollarsFor, type Rates, WEIGHTS } from "../pricing/prices.ts";
import { type Area, AREAS } from "./request_paths.ts";
import { difference, type IndexedRequest } from "./indexed_request.ts";
import { type Node, tails } from "./prompt_tree.ts";

type Cause = Pick<
  CacheMiss,
  "cause" | "alsoChanged" | "path" | "name" | "owner" | "was" | "now"
>;

/** The API's own reasons that name a cause. */
const REASONS = new Map<unknown, CacheMiss["cause"]>([
  ["model_changed", "model"],
  ["tools_changed", "tools"],
  ["system_changed", "system"],
  ["messages_changed", "messages"],
]);

export function missesOf(turns: BilledTurn[]): Map<BilledTurn, CacheMiss> {
  const unread = neverRead(turns.map((turn) => turn.passes[0]));
  const misses = new Map<BilledTurn, CacheMiss>();
  /** Only a turn that wrote to the cache says for how long. */
  const lives = new Map<BilledTurn | undefined, number>();
  turns.forEach((turn, at) => {
    const { cache_write_1h, cache_write_5m } = turn.passes.at(-1)!;
    const life = cache_write_5m
      ? LIFE_MS["5m"]
      : cache_write_1h
      ? LIFE_MS["1h"]
      : lives.get(turn.before);
    lives.set(turn, life ?? LIFE_MS["5m"]);
    const before = turn.before ??
      (unread && at && alike(turn, turns[at - 1]) ? turns[at - 1] : undefined);
    const miss = before && missOf(turn, before, lives.get(before)!, unread);
    // Requests that share no conversation are meant to differ in their messages.
    if (miss && (turn.before || miss.cause !== "messages")) {
      misses.set(turn, miss);
    }
  });
  return misses;
}

/** The miss of a turn, if it read much less than the turn before left cached. */
function missOf(
  turn: BilledTurn,
  before: BilledTurn,
  lifeMs: number,
  unread: boolean,
): CacheMiss | undefined {
  const [was, now] = [before.passes.at(-1)!, turn.passes[0]];
  const cached = Math.min(
    was.cache_read + writtenTokens(was),
    promptTokens(now),
  );
  const tokens = cached - now.cache_read;
  if (tokens < Math.max(CACHE_MISS.tokens, CACHE_MISS.share * cached)) {
    return undefined;
  }

  const pauseMs = elapsed(before.reply.started, turn.reply.started);
  const found = causeOf(turn, before, unread);
  // Once the cache has expired, keeping the prompt as it was would have saved nothing.
  const cause: Cause = (pauseMs ?? 0) > lifeMs
    ? { cause: "expired", path: null, alsoChanged: found.cause !== "unknown" }
    : found;
  const extra = (rates?: Rates) =>
    rates ? dollarsFor(tokens, rewriteRate(now, rates) - rates.cache_read) : 0;
  return {
    request: turn.request,
    ...cause,
    reason: turn.reply.missReason,
    partial: Boolean(turn.indexed.origin?.partial),
    pauseMs,
    amount: {
      ...zeroAmount(),
      tokens,
      cost: extra(turn.rates),
      weight: extra(WEIGHTS),
      unpriced: !turn.rates,
    },
  };
}

/** The API's own reason goes before what the requests show. */
function causeOf(turn: BilledTurn, before: BilledTurn, unread: boolean): Cause {
  const told = REASONS.get(turn.reply.missReason);
  const found = causeInRequests(turn.indexed, before.indexed, unread);
  return told && told !== found.cause ? { cause: told, path: null } : found;
}

function causeInRequests(
  now: IndexedRequest,
  before: IndexedRequest,
  unread: boolean,
): Cause {
  if (now.model !== before.model) return { cause: "model", path: null };
  for (const area of AREAS) {
    const change = changeIn(area, now, before);
    if (change) return change;
  }
  if (now.settings !== before.settings) {
    return { cause: "settings", path: null };
  }
  // The API drops this block, but a gateway may pass it on as text.
  if (unread && now.billing !== before.billing) {
    return { cause: "system", path: "/system/0", name: BILLING_CHANGED };
  }
  if (now.breakpoint < before.breakpoint) {
    return { cause: "breakpoint", path: null };
  }
  // Loading a tool with ToolSearch can change the start of the prompt. The
  // cause has no owner, since nothing in the user's setup changed.
  const loaded = difference(before, now).added
    .find(({ part }) => part.trait === "loaded");
  return loaded
    ? { cause: "tools", path: null, name: loaded.part.name, now: loaded.id }
    : { cause: "unknown", path: null };
}

function changeIn(
  cause: Area,
  indexed: IndexedRequest,
  before: IndexedRequest,
): Cause | undefined {
  const [old, now] = tails(before[cause], indexed[cause]).map(blocksOf);
  // Messages are meant to grow; anything added to the others is a change.
  const longer = cause !== "messages" && now.length > old.length ? now : old;
  const at = longer.findIndex((_, index) =>
    old[index]?.key !== now[index]?.key
  );
  if (at < 0) return undefined;

  const { left, added } = difference(before, indexed);
  const among = (changed: UniquePart[], block?: Block) => {
    const ids = new Set(changed);
    return block?.node.uniqueParts.find((unique) =>
      ids.has(unique) && blockIndex(unique) === block.index
    );
  };
  const [was, is] = [among(left, old[at]), among(added, now[at])];
  const removed = cause === "tools" && was &&
    !added.some(({ part }) => part.name === was.part.name);
  // What only moved into this place is not what changed.
  const { name, owner } = (removed ? was : is)?.part ?? {};
  return {
    cause,
    path: pathOf(cause, indexed, now[at]),
    name,
    owner,
    was: was?.id,
    now: is?.id,
  };
}

interface Block {
  node: Node;
  /** Its place in the node's message. */
  index: number;
  key: number;
}

function blocksOf(nodes: Node[]): Block[] {
  return nodes.flatMap((node) =>
    node.uniqueMessage.blocks.map((key, index) => ({ node, index, key }))
  );
}

function blockIndex({ part }: UniquePart): number {
  return Number(/^\/messages\/\d+\/content\/(\d+)/.exec(part.path)?.[1] ?? 0);
}

/** A JSON Pointer to the block, or to the end of the area if there is none. */
function pathOf(area: Area, indexed: IndexedRequest, block?: Block): string {
  let index = block ? block.node.depth - 1 : indexed[area].depth;
  if (area === "messages") {
    if (!block) return `/messages/${index}`;
    const inList = Array.isArray(block.node.json.content);
    return `/messages/${index}/content${inList ? `/${block.index}` : ""}`;
  }
  if (area === "system") {
    return block && indexed.systemIsText
      ? "/system"
      : `/system/${index + (indexed.billing ? 1 : 0)}`;
  }
  for (const skipped of indexed.deferred.keys()) if (skipped <= index) index++;
  return `/tools/${index}`;
}

/** Whether two requests of different conversations could have shared a cache. */
function alike(turn: BilledTurn, other: BilledTurn): boolean {
  const [a, b] = [turn, other].map(({ passes }) => writtenTokens(passes[0]));
  return turn.model === other.model &&
    turn.indexed.tools.depth === other.indexed.tools.depth &&
    Math.abs(a - b) <= CACHE_MISS.share * a;
}

function rewriteRate(bill: Bill, rates: Rates): number {
  if (bill.cache_write_1h > bill.cache_write_5m) return rates.cache_write_1h;
  return bill.cache_write_5m ? rates.cache_write_5m : rates.input;
}
