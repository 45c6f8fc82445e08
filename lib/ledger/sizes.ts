/** A size for every part: its count, else its share of a bill, else an estimate. */
import { GROWTH, LOADED_TOOL_TOKENS } from "../../limits.ts";
import { sum } from "../base/numbers.ts";
import { promptTokens } from "../pricing/bill.ts";
import { generationOf } from "../sizing/estimate/models.ts";
import type { Basis } from "./summary.ts";
import type { BilledTurn } from "./priced_turn.ts";
import {
  estimateFor,
  framedEstimate,
  isFromModel,
  type UniquePart,
} from "./unique_parts.ts";
import { difference, partsIn } from "./indexed_request.ts";

export interface Size {
  /** Under `model`. */
  tokens: number;
  basis: Basis;
  model: string;
  /** Under other models, where a count or a bill gave that. */
  byModel?: Map<string, number>;
}

export function tokensUnder(size: Size, model: string): number {
  return size.byModel?.get(model) ?? size.tokens;
}

/**
 * Returns each part's size, by its id. `preambleTokensByModel` has the most that
 * the API can have added for tools, where counts show that.
 */
export function sizesOf(
  uniqueParts: UniquePart[],
  turns: BilledTurn[],
  preambleTokensByModel: Map<string, number>,
): Size[] {
  const sizes = uniqueParts.map(sizeBeforeBills);
  const isEstimated = ({ id }: UniquePart) => sizes[id].basis === "estimated";
  const tokensOf = (parts: UniquePart[], model: string) =>
    sum(parts.map(({ id }) => tokensUnder(sizes[id], model)));
  const withoutPreamble = ({ indexed, passes }: BilledTurn) =>
    promptTokens(passes[0]) -
    Math.min(
      indexed.preamble,
      preambleTokensByModel.get(indexed.model) ?? Infinity,
    );

  /** Whether its size is known, but only under another tokenizer. */
  function needsResizing(unique: UniquePart, model: string): boolean {
    const size = sizes[unique.id];
    return size.model !== model && size.basis !== "estimated" &&
      !size.byModel?.has(model) &&
      generationOf(size.model) !== generationOf(model);
  }

  /** Shares what a turn's prompt grew by among the parts that have no size for its model. */
  function shareGrowth(turn: BilledTurn): void {
    const { before, indexed, indexed: { model } } = turn;
    const earlierModel = before?.indexed.model ?? model;
    const { left, added } = difference(before?.indexed, indexed);
    // After a change of model, every part is weighed anew.
    const [leaving, arriving] = earlierModel === model
      ? [left, added]
      : [partsIn(before!.indexed), partsIn(indexed)];
    const fresh = added.filter(isEstimated);
    const resized = arriving.filter((unique) => needsResizing(unique, model));
    const open = [...fresh, ...resized];
    const known = tokensOf(arriving, model) - tokensOf(open, model);
    const staying = before
      ? withoutPreamble(before) - tokensOf(leaving, earlierModel)
      : 0;
    const growth = withoutPreamble(turn) - staying - known;

    const expected = new Map([
      ...hiddenThinking(added, before),
      ...indexed.origin?.partial ? unrecordedTools(fresh, growth) : [],
    ]);
    for (const unique of resized) {
      const tokens = sizes[unique.id].tokens;
      const ratio = estimateFor(unique, model) / (unique.estimate || 1);
      expected.set(unique, tokens * ratio);
    }
    const expectedOf = (unique: UniquePart) =>
      expected.get(unique) ?? unique.estimate;
    // What is in no part, such as a start that was not recorded, changes size with the rest.
    const ratio = generationOf(earlierModel) === generationOf(model)
      ? 0
      : sum(resized.map(expectedOf)) / tokensOf(resized, model);
    const estimate = sum(open.map(expectedOf));
    const tokens = ratio > 0
      ? (growth + staying) * estimate / (estimate + ratio * staying)
      : growth;

    const framed = estimate + sum(added.map((unique) => unique.framing));
    if (
      tokens < GROWTH.least * estimate ||
      tokens > GROWTH.most * framed + GROWTH.tokens
    ) return;
    for (const [unique, share] of shares(tokens, open, expectedOf)) {
      const size = sizes[unique.id];
      if (isEstimated(unique)) {
        sizes[unique.id] = { tokens: share, basis: "billed", model };
      } else (size.byModel ??= new Map()).set(model, share);
    }
  }

  for (const turn of turns) {
    // How much of this bill went to the start that was not recorded is unknown.
    if (turn.before || !turn.indexed.origin?.partial) shareGrowth(turn);
  }
  return sizes;
}

function sizeBeforeBills({ counts, estimate, model }: UniquePart): Size {
  if (!counts) return { tokens: estimate, basis: "estimated", model };
  const [[countedModel, tokens]] = counts;
  return {
    tokens,
    basis: "counted",
    model: countedModel,
    byModel: counts.size > 1 ? new Map(counts) : undefined,
  };
}

/** Thinking is mostly hidden, so its size is what the reply's output has beyond the rest. */
function hiddenThinking(
  added: UniquePart[],
  before?: BilledTurn,
): Map<UniquePart, number> {
  const thinking = added.filter(({ part }) => part.trait === "thinking");
  if (!before || !thinking.length) return new Map();
  const shown = added.filter((unique) =>
    isFromModel(unique) && !thinking.includes(unique)
  );
  const hidden = before.output.tokens - framedEstimate(shown);
  const estimate = sum(thinking.map((unique) => unique.estimate));
  return hidden > estimate ? shares(hidden, thinking) : new Map();
}

/** An older client notes only the name of a tool that it loads, so such tools take what is left. */
function unrecordedTools(
  fresh: UniquePart[],
  growth: number,
): Map<UniquePart, number> {
  const tools = fresh.filter(({ part }) => part.trait === "loaded");
  if (!tools.length) return new Map();
  const others = fresh.filter((unique) => !tools.includes(unique));
  const left = Math.max(0, growth - framedEstimate(others));
  const each = Math.min(left / tools.length, LOADED_TOOL_TOKENS);
  return new Map(tools.map((tool) => [tool, each]));
}

/** Whole shares of `tokens`, in proportion to the expected sizes. A copy shares too. */
export function shares(
  tokens: number,
  uniqueParts: UniquePart[],
  expectedOf = (unique: UniquePart) => unique.estimate,
): Map<UniquePart, number> {
  const weightOf = (unique: UniquePart) => expectedOf(unique) || 1;
  let weight = sum(uniqueParts.map(weightOf));
  const shared = new Map<UniquePart, number>();
  for (const unique of uniqueParts) {
    const share = shared.getOrInsert(
      unique,
      Math.max(0, Math.round(tokens * weightOf(unique) / weight)),
    );
    tokens -= share;
    weight -= weightOf(unique);
  }
  return shared;
}
