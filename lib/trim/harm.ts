/** What some cuts did to the prompt beside shrinking it, and which of them to suspect. */
import { NOISE_TOKENS } from "../../limits.ts";
import { largestFirst, sum } from "../base/numbers.ts";
import type { Cut } from "./plan.ts";
import { type Sample, tokensIn } from "./sample.ts";

/** Something that grew, or a needed owner that left. */
export interface Harm {
  /** An owner's name, or `SKILL_LIST`. */
  name: string;
  lost: boolean;
  /** Measures this harm in any trial. */
  in(sample: Sample): number;
}

/** Skills share a budget, and others fill what one frees. So their growth counts as one harm. */
export const SKILL_LIST = "the skill list";

/** Lists the harms in `after`: first the losses, then the growths, largest first. */
export function harmsOf(
  before: Sample,
  after: Sample,
  needed: string[],
): Harm[] {
  const losses = needed.map((name): Harm => ({
    name,
    lost: true,
    in: ({ owners }) => Number(!owners.has(name)),
  }));
  const units = Map.groupBy(
    [...after.owners].filter(([, { owner }]) => owner.kind !== "hook"),
    ([name, { owner }]) => owner.kind === "skill" ? SKILL_LIST : name,
  );
  const growths = [...units].map(([name, owners]): Harm => ({
    name,
    lost: false,
    in(sample) {
      const growth = sum(
        owners.map(([name]) =>
          Math.max(0, tokensIn(sample, [name]) - tokensIn(before, [name]))
        ),
      );
      return growth > NOISE_TOKENS ? growth : 0;
    },
  }));
  return [...losses, ...largestFirst(growths, (harm) => harm.in(after))]
    .filter((harm) => harm.in(after));
}

/**
 * Lists groups of cuts that may have done a harm, likeliest first and all cuts last.
 * A text that changed because of a cut has usually stopped naming it, or begun to.
 */
export function suspectsOf(
  harm: Harm,
  cuts: Cut[],
  before: Sample,
  after: Sample,
): Cut[][] {
  if (harm.name === SKILL_LIST) {
    const frees = (name: string) =>
      before.owners.get(name)?.owner.kind === "skill";
    return [cuts.filter((cut) => cut.members.some(frees)), cuts];
  }
  const [was, is] = [before, after].map(({ owners }) =>
    owners.get(harm.name)?.text.split("\n") ?? []
  );
  const missed = namedIn(was, is, cuts);
  return [
    missed.slice(0, 1),
    missed,
    namedIn(is, was, cuts),
    cuts.filter(({ asked }) => asked),
    cuts.filter(({ owner }) => owner.kind === "tool"),
    cuts,
  ];
}

/** Finds the cuts that are named in a line which `lines` has and `others` lacks. */
function namedIn(lines: string[], others: string[], cuts: Cut[]): Cut[] {
  const words = new Set(
    [...new Set(lines).difference(new Set(others))]
      .flatMap((line) => line.match(/[\w-]+(?::[\w-]+)*/g) ?? []),
  );
  // Long names come first, since a short one such as `run` may be an ordinary word.
  return largestFirst(
    cuts.filter(({ owner }) => words.has(owner.name!)),
    ({ owner }) => owner.name!.length,
  );
}
