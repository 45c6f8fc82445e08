import { asText, isJson, type Json } from "../base/json.ts";
import { UNITS, unitsOf } from "../base/units.ts";
import { isResult } from "./blocks.ts";
import type { Part } from "./part.ts";
import type { Item } from "./prompt.ts";

/** Hashes a JSON value to 52 bits, so that it can be compared without keeping a copy. */
export function fingerprint(value: unknown, seed = 0): number {
  if (typeof value === "string") return hash(value, seed);
  // An integer is mostly another fingerprint, which would be slow to turn into text.
  if (Number.isSafeInteger(value)) {
    return hash("#", hash("#", seed) + (value as number) % 2 ** 52);
  }
  if (Array.isArray(value)) {
    for (const inner of value) seed = fingerprint(inner, seed);
    return hash("]", seed + value.length);
  }
  if (!isJson(value)) return hash(String(value), seed + 1);
  for (const key in value) seed = fingerprint(value[key], hash(key, seed));
  return hash("}", seed);
}

/** Two items have the same fingerprint if the model reads them alike. */
export function itemFingerprint(item: Item): number {
  return item.digest ??= blockFingerprint(item.block, 0);
}

/** Two parts with the same fingerprint have the same size, in any request. */
export function partFingerprint(part: Part, model: unknown): number {
  const { group, trait = "", loadedBy = [] } = part;
  let print = hash(asText(model), hash(group, hash(trait, loadedBy.length)));
  for (const { item, range } of part.spans) {
    print = range
      ? hash(asText(item.block.text).slice(...range), print)
      : hash("+", print + itemFingerprint(item));
  }
  return print;
}

/** Ignores `cache_control`, and whether a result's content is a string or a block. */
function blockFingerprint(block: Json, seed: number): number {
  for (const key of Object.keys(block).sort()) {
    if (key === "cache_control") continue;
    const value = block[key];
    seed = hash(key, seed);
    if (key !== "content" || !isResult(block)) seed = fingerprint(value, seed);
    else {
      for (const inner of Array.isArray(value) ? value : [value]) {
        const one = isJson(inner) ? inner : { type: "text", text: inner };
        seed = blockFingerprint(one, seed);
      }
    }
  }
  return seed;
}

/**
 * Hashes in two multiply-and-shift lanes. A request has thousands of short strings,
 * and a call into the runtime's digests for each would double `report`'s time.
 */
function hash(text: string, seed: number): number {
  let low = seed | 0;
  let high = (seed / 2 ** 32) ^ Math.imul(low + text.length, 0x27d4eb2f);
  for (let start = 0; start < text.length; start += UNITS) {
    const piece = text.slice(start, start + UNITS);
    const units = unitsOf(piece);
    for (let at = 0, { length } = piece; at < length; at += 2) {
      const pair = units[at] | (at + 1 < length ? units[at + 1] << 16 : 0);
      low = Math.imul(low ^ low >>> 15 ^ pair, 0x9e3779b1);
      high = Math.imul(high ^ high >>> 13 ^ pair, 0x85ebca6b);
    }
  }
  return (high >>> 12) * 2 ** 32 + ((low ^ high) >>> 0);
}
