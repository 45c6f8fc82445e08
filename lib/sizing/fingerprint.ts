import { hash } from "node:crypto";
import { asText } from "../base/json.ts";
import type { Part } from "./parts.ts";
import type { Item } from "./prompt.ts";

/** A 52-bit stand-in for a text, so that comparing needs no copy of it. */
export function fingerprint(text: string): number {
  // On a CPU without SHA instructions, this takes a third of SHA-1's time.
  return parseInt(hash("sha512", text, "hex").slice(0, 13), 16);
}

/** Equal for equal blocks, wherever their `cache_control` is. */
export function itemPrint(item: Item): number {
  const { block } = item;
  return item.digest ??= fingerprint(JSON.stringify(
    Object.keys(block).filter((key) => key !== "cache_control").sort()
      .map((key) => [key, block[key]]),
  ));
}

/** Equal for parts that have the same size under `model`, in any request. */
export function partPrint(part: Part, model: unknown): number {
  const content = part.cuts.map(({ item, range }) =>
    range ? asText(item.block.text).slice(...range) : itemPrint(item)
  );
  const { group, trait, loadedBy } = part;
  return fingerprint(
    [asText(model), group, trait, loadedBy?.length, ...content].join("\n"),
  );
}
