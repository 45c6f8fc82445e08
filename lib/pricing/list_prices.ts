/** The published prices. The library is slow to load, so only what reads turns imports this. */
import { calcPrice, type ModelPrice } from "@pydantic/genai-prices";
import type { Json } from "../base/json.ts";
import { DAY_MS } from "../base/time.ts";
import {
  bareModel,
  ownPrice,
  type Prices,
  RATES,
  type Rates,
  withCacheRates,
} from "./prices.ts";

// From Anthropic's price list.
const FAST_MODE = { usual: 2, earlyOpus: 6 };
const US_INFERENCE = 1.1;
const REGIONAL_BEDROCK = 1.1;
export const DOLLARS_A_SEARCH = 0.01;

/**
 * Models that the price library lacks, as of December 2026: input, output and
 * cache read. The 5.6 prices are worked out from Claude Code's own totals.
 */
const UNLISTED = new Map([
  ["claude-opus-5-6", [4, 20, 0.2]],
  ["claude-sonnet-5-6", [2, 10, 0.1]],
  ["claude-fable-5-2", [8, 40, 0.2]],
  ["claude-mythos-5-2", [8, 40, 0.2]],
  ["claude-mythos-5-1", [10, 50, 0.25]],
  ["claude-mythos-5", [10, 50, 1]],
]);

/** The library's look-up is slow, and its prices change by the day at most. */
const listed = new Map<string, ModelPrice | undefined>();

/** Equal rates are one object, so that the turns of a summary share it. */
const distinct = new Map<string, Rates>();

/** What a prompt of this size was billed at, or undefined for a model with no known price. */
export function ratesFor(
  model: string,
  usage: Json,
  prompt: number,
  started: number | undefined,
  prices: Prices,
): Rates | undefined {
  const base = ownPrice(model, prices) ??
    listRates(bareModel(model), prompt, started);
  if (!base) return undefined;
  const factor = (usage.speed === "fast" ? fastModeFactor(model) : 1) *
    (usage.inference_geo === "us" ? US_INFERENCE : 1) *
    // A price that was given for this very id has the region in it.
    (isRegional(model) && !prices.has(model) ? REGIONAL_BEDROCK : 1);
  const rates = RATES.map((rate) => [rate, base[rate] * factor]);
  return distinct.getOrInsertComputed(
    rates.join(),
    () => Object.fromEntries(rates),
  );
}

function fastModeFactor(model: string): number {
  const isEarly = /^claude-opus-4-[67]\b/.test(bareModel(model));
  return isEarly ? FAST_MODE.earlyOpus : FAST_MODE.usual;
}

/** Bedrock's replies name only the model, so its region is taken from the id in the request. */
export function billedModel(replied: string, requested = ""): string {
  const [region] = /^.*anthropic\.(?=claude-)/.exec(requested) ?? [];
  if (!region || !replied.startsWith("claude-")) return replied;
  return bareModel(requested) === replied ? requested : region + replied;
}

/** Whether it is a Bedrock id of one region, for a model from 4.5 on. */
function isRegional(model: string): boolean {
  const [, region, major, minor = 0] =
    /(?:^|\/)([a-z-]+)\.anthropic\.claude-[a-z]+-(\d+)(?:-(\d)\b)?/.exec(
      model,
    ) ?? [];
  return region !== "global" && Number(`${major}.${minor}`) >= 4.5;
}

function listRates(
  model: string,
  prompt: number,
  started: number | undefined,
): Rates | undefined {
  const own = UNLISTED.get(model.replace(/-\d{8}$/, ""));
  if (own) {
    return withCacheRates({
      input: own[0],
      output: own[1],
      cache_read: own[2],
    });
  }
  const day = Math.floor((started ?? 0) / DAY_MS);
  const list = listed.getOrInsertComputed(
    `${day} ${model}`,
    () =>
      calcPrice({}, model, {
        providerId: "anthropic",
        timestamp: new Date(day * DAY_MS),
      })?.model_price,
  );
  const rate = (price: ModelPrice[string]) =>
    typeof price === "object"
      ? price.tiers.findLast(({ start }) => prompt > start)?.price ?? price.base
      : price;
  const [input, output] = [rate(list?.input_mtok), rate(list?.output_mtok)];
  if (!list || input === undefined || output === undefined) return undefined;
  return withCacheRates({
    input,
    output,
    cache_read: rate(list.cache_read_mtok),
    cache_write_5m: rate(list.cache_write_mtok),
    cache_write_1h: rate(list.cache_write_1h_mtok),
  });
}
