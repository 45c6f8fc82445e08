import { pooledMap } from "@std/async/pool";
import {
  CHECKED_BYTES,
  COUNTS_AT_ONCE,
  DRIFT,
  FAILURES_IN_A_ROW,
  LARGE_PART_BYTES,
  WHOLE_UPLOAD_BYTES,
} from "../../limits.ts";
import { largestFirst, sum } from "../base/numbers.ts";
import { formatInteger } from "../base/text.ts";
import { isThinking } from "../prompt/blocks.ts";
import { fingerprint } from "../prompt/fingerprint.ts";
import {
  type Count,
  type Counted,
  isUncounted,
  type Uncounted,
} from "./counting.ts";
import { withoutThinkingBlocks } from "./fixes.ts";
import { isolator } from "./isolate.ts";
import type { Part } from "../prompt/part.ts";
import { allItems, type Prompt } from "../prompt/prompt.ts";
import { type Pair, pairFor } from "./removal.ts";
import { bytesIn, toWire } from "./wire.ts";

export interface Measured {
  sizes: Map<Part, Counted>;
  warnings: string[];
  /** About how many bytes went into uploading the whole request again. */
  reuploadedBytes: number;
}

export interface MeasureOptions {
  count: Count;
  onProgress?: (done: number, total: number) => void;
  /** If counting each part in the whole request would upload more than this, small requests are used. */
  uploadBytes?: number;
  /** Saves uploads: small counts are not checked, and thinking is not sized in a request over `uploadBytes`. */
  frugal?: boolean;
}

const TOO_COSTLY: Uncounted = {
  why: "refused",
  error: "it would take another upload of the whole request",
};

/** Sizes each part by counting `prompt` without it. `full` is the count with all parts. */
export async function measure(
  prompt: Prompt,
  full: number,
  parts: Part[],
  options: MeasureOptions,
): Promise<Measured> {
  const { count, onProgress, uploadBytes = WHOLE_UPLOAD_BYTES, frugal } =
    options;
  const hasThinking = allItems(prompt).some(({ block }) => isThinking(block));
  const base = hasThinking ? withoutThinkingBlocks(prompt) : prompt;
  const bytes = bytesIn(toWire(prompt));
  let reuploadedBytes = 0;
  let baseCount: Promise<Counted> | undefined;
  let failuresInARow = 0;
  /** Set once counting has failed so often in a row that more is pointless. */
  let reasonToStop: Uncounted | undefined;

  function countWhole(side: Prompt): Promise<Counted> | Counted {
    if (side === prompt) return full;
    if (side === base && baseCount) return baseCount;
    reuploadedBytes += bytes;
    const counted = count(toWire(side));
    if (side === base) baseCount = counted;
    return counted;
  }

  async function difference(
    sides: () => Pair,
    countSide: (side: Prompt) => Promise<Counted> | Counted,
  ): Promise<Counted> {
    if (reasonToStop) return reasonToStop;
    const [withPart, withoutPart] = sides();
    const high = await countSide(withPart);
    const low = isUncounted(high) ? high : await countSide(withoutPart);
    if (!isUncounted(low) || low.why === "refused") failuresInARow = 0;
    else if (++failuresInARow >= FAILURES_IN_A_ROW) reasonToStop ??= low;
    return isUncounted(low) ? low : (high as number) - low;
  }

  const sizeInWhole = (part: Part) =>
    difference(
      () =>
        part.trait === "thinking" ? [prompt, base] : pairFor(base, part.spans),
      countWhole,
    );

  // Many parts leave the same small request behind, which is counted once.
  const smallCounts = new Map<number, Promise<Counted>>();
  function countSmall(side: Prompt): Promise<Counted> {
    const body = toWire(side);
    const key = fingerprint(body);
    if (!smallCounts.has(key)) smallCounts.set(key, count(body));
    return smallCounts.get(key)!;
  }

  // A part that is alone in its message needs a stub, and so two counts.
  const lone = new Set(
    base.messages.flatMap(({ items }) =>
      items.length === 1 ? items[0].path : []
    ),
  );
  const uploads = parts.length +
    parts.filter((part) => lone.has(part.path)).length;
  const isolate = uploads * bytes > uploadBytes ? isolator(base) : null;
  const isIsolated = (part: Part) =>
    isolate !== null && part.trait !== "thinking";

  function sizeOf(part: Part): Promise<Counted> | Counted {
    if (isIsolated(part)) {
      return difference(() => isolate!(part.spans), countSmall);
    }
    return frugal && bytes > uploadBytes ? TOO_COSTLY : sizeInWhole(part);
  }

  const sizes = new Map<Part, Counted>();
  const lengths = new Map(parts.map((part) => [part, lengthOf(part)]));
  const largest = largestFirst(parts, (part) => lengths.get(part));
  const isLarge = (part: Part) => lengths.get(part)! > LARGE_PART_BYTES;
  async function measureOne(part: Part): Promise<void> {
    sizes.set(part, await sizeOf(part));
    onProgress?.(sizes.size, parts.length);
  }
  for (const part of largest.filter(isLarge)) await measureOne(part);
  const smaller = largest.filter((part) => !isLarge(part));
  await Array.fromAsync(pooledMap(COUNTS_AT_ONCE, smaller, measureOne));

  // The largest part of each kind is counted in the whole request too, as a check.
  const tokens = (part: Part) => sizes.get(part) as number;
  const counted = parts.filter((part) =>
    !frugal && isIsolated(part) && !isUncounted(sizes.get(part)!)
  );
  const kinds = Map.groupBy(largestFirst(counted, tokens), (part) => part.kind);
  const warnings: string[] = [];
  const largestOfEachKind = [...kinds.values()].map(([part]) => part);
  for (const part of bytes > CHECKED_BYTES ? [] : largestOfEachKind) {
    warnings.push(...driftWarning(part, tokens(part), await sizeInWhole(part)));
  }
  return { sizes, warnings, reuploadedBytes };
}

/** About how many bytes a part has, without copying its text. */
export function lengthOf({ spans }: Part): number {
  return sum(
    spans.map(({ item, range }) =>
      range ? range[1] - range[0] : bytesIn(item.block)
    ),
  );
}

function driftWarning(part: Part, small: number, whole: Counted): string[] {
  if (isUncounted(whole)) {
    return [
      `${part.name} could not be checked in the whole request: ${whole.error}`,
    ];
  }
  const drift = Math.abs(whole - small);
  return drift > DRIFT.tokens && drift > DRIFT.share * whole
    ? [
      `${part.name} is ${formatInteger(small)} tokens in a small request but ` +
      `${
        formatInteger(whole)
      } in the whole one; each ${part.kind} may be off too`,
    ]
    : [];
}
