import { pooledMap } from "@std/async/pool";
import {
  CHECKED_BYTES,
  COUNTS_AT_ONCE,
  DRIFT,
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
  failureStreak,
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
  spent: number;
}

export interface MeasureOptions {
  count: Count;
  onProgress?: (done: number, total: number) => void;
  /** The upload past which parts are counted in small requests. */
  uploadBytes?: number;
  /** Past that limit, also skip what needs the whole request: sizing its thinking, and checking small counts. */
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
  let spent = 0;
  let baseCount: Promise<Counted> | undefined;
  const failures = failureStreak();

  function countWhole(side: Prompt): Promise<Counted> | Counted {
    if (side === prompt) return full;
    if (side === base && baseCount) return baseCount;
    spent += bytes;
    const counted = count(toWire(side));
    if (side === base) baseCount = counted;
    return counted;
  }

  async function difference(
    sides: () => Pair,
    countSide: (side: Prompt) => Promise<Counted> | Counted,
  ): Promise<Counted> {
    const reasonToStop = failures.reasonToStop();
    if (reasonToStop) return reasonToStop;
    const [withPart, withoutPart] = sides();
    const high = await countSide(withPart);
    const low = isUncounted(high) ? high : await countSide(withoutPart);
    failures.note(low);
    return isUncounted(low) ? low : (high as number) - low;
  }

  const inWhole = (part: Part) =>
    difference(
      () =>
        part.trait === "thinking" ? [prompt, base] : pairFor(base, part.spans),
      countWhole,
    );

  // Many parts leave the same small request behind, which is counted once.
  const seen = new Map<number, Promise<Counted>>();
  function countSmall(side: Prompt): Promise<Counted> {
    const body = toWire(side);
    const key = fingerprint(body);
    if (!seen.has(key)) seen.set(key, count(body));
    return seen.get(key)!;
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
  const isolated = (part: Part) =>
    isolate !== null && part.trait !== "thinking";

  function sizeOf(part: Part): Promise<Counted> | Counted {
    if (isolated(part)) {
      return difference(() => isolate!(part.spans), countSmall);
    }
    return frugal && bytes > uploadBytes ? TOO_COSTLY : inWhole(part);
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
  await inPool(largest.filter((part) => !isLarge(part)), measureOne);

  const tokens = (part: Part) => sizes.get(part) as number;
  const counted = parts.filter((part) =>
    !frugal && isolated(part) && !isUncounted(sizes.get(part)!)
  );
  const kinds = Map.groupBy(largestFirst(counted, tokens), (part) => part.kind);
  const warnings: string[] = [];
  const largestOfEachKind = [...kinds.values()].map(([part]) => part);
  for (const part of bytes > CHECKED_BYTES ? [] : largestOfEachKind) {
    warnings.push(...driftWarning(part, tokens(part), await inWhole(part)));
  }
  return { sizes, warnings, spent };
}

/** About how many bytes a part has, without copying its text. */
export function lengthOf({ spans }: Part): number {
  return sum(
    spans.map(({ item, range }) =>
      range ? range[1] - range[0] : bytesIn(item.block)
    ),
  );
}

function inPool<T, R>(items: T[], job: (item: T) => Promise<R>): Promise<R[]> {
  return Array.fromAsync(pooledMap(COUNTS_AT_ONCE, items, job));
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
