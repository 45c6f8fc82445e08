/** A request with its reply, priced. */
import { asText, type Json } from "../base/json.ts";
import {
  add,
  type Amount,
  amountOf,
  asEstimate,
  zeroAmount,
} from "../pricing/amount.ts";
import {
  type Bill,
  billOf,
  extraIterations,
  passesOf,
  promptTokens,
  searchesIn,
} from "../pricing/bill.ts";
import {
  billedModel,
  DOLLARS_A_SEARCH,
  ratesFor,
} from "../pricing/list_prices.ts";
import type { Prices, Rates } from "../pricing/prices.ts";
import type { IndexedRequest } from "./indexed_request.ts";
import type { Reply } from "./turn.ts";

export interface PricedTurn {
  request: number;
  /** Unset if the body could not be read. */
  indexed?: IndexedRequest;
  reply?: Reply;
  model: string;
  /** A bill for each time that the model read the prompt. None if nothing was billed. */
  passes: Bill[];
  rates?: Rates;
  /** Its estimated share is the output that the reply did not report. */
  output: Amount;
  /** Web searches, and the iterations that the reply's totals leave out. */
  extras: Amount;
  /** The prompt, the output and the extras. */
  total: Amount;
  /** The latest turn of its conversation that was billed before it. */
  before?: BilledTurn;
}

/** A turn whose body is known and whose prompt was billed. */
export type BilledTurn = PricedTurn & { indexed: IndexedRequest; reply: Reply };

export function isBilled(turn: PricedTurn): turn is BilledTurn {
  return Boolean(turn.indexed && turn.passes.length);
}

export function priceTurn(
  { request, indexed, reply }: Pick<
    PricedTurn,
    "request" | "indexed" | "reply"
  >,
  prices: Prices,
): PricedTurn {
  const model = reply?.model || indexed?.model || "";
  const [output, extras, total] = [zeroAmount(), zeroAmount(), zeroAmount()];
  const turn: PricedTurn = {
    request,
    indexed,
    reply,
    model,
    passes: [],
    output,
    extras,
    total,
  };
  if (!reply?.usage || reply.dryRun) return turn;

  const { usage, started } = reply;
  // A price tier goes by the size of one prompt, not of all its passes.
  const ratesOn = (name: string, terms: Json, bill: Bill) =>
    ratesFor(
      billedModel(name, indexed?.model),
      terms,
      promptTokens(bill),
      started,
      prices,
    );
  for (const iteration of extraIterations(usage)) {
    const [own, by] = [billOf(iteration), asText(iteration.model) || model];
    const terms = by === model
      ? usage
      : { inference_geo: usage.inference_geo, speed: iteration.speed };
    add(extras, amountOf(own, ratesOn(by, terms, own))).tokens += own.output;
  }
  extras.cost += (searchesIn(usage) + (reply.searches ?? 0)) * DOLLARS_A_SEARCH;
  add(total, extras);
  if (reply.uncharged) return turn;

  const [bill, passes] = [billOf(usage), passesOf(usage)];
  const rates = ratesOn(model, usage, passes[0]);
  add(output, outputAmount(bill.output, rates));
  add(add(total, amountOf({ ...bill, output: 0 }, rates)), output);
  return { ...turn, rates, passes: promptTokens(bill) ? passes : [] };
}

/** Charges a turn for output that its reply did not report. */
export function addUnreportedOutput(turn: PricedTurn, tokens: number): void {
  const amount = asEstimate(outputAmount(tokens, turn.rates));
  add(turn.total, amount);
  add(turn.output, amount);
}

function outputAmount(tokens: number, rates?: Rates): Amount {
  return { ...amountOf({ ...billOf({}), output: tokens }, rates), tokens };
}
