/** Finds, in a few trials, which of a plan's cuts really shrink the prompt. */
import { BLAME, NOISE_TOKENS, SHORTFALL, TRIALS } from "../../limits.ts";
import { sum } from "../base/numbers.ts";
import { ownerName } from "../base/owner.ts";
import { formatInteger } from "../base/text.ts";
import { type Harm, harmsOf, SKILL_LIST, suspectsOf } from "./harm.ts";
import { type Cut, kept, type Plan, type Verdict } from "./plan.ts";
import { type Sample, steadyTokens, tokensIn } from "./sample.ts";

/** Starts the client with some cuts. Gives its prompt, or the cuts whose settings it refuses. */
export type Trial = (cuts: Cut[]) => Promise<Sample | { refused: Cut[] }>;

export interface SearchResult {
  cuts: Cut[];
  after: Sample;
  verdicts: Verdict[];
}

export async function search(
  before: Sample,
  plan: Plan,
  trial: Trial,
): Promise<SearchResult> {
  let { cuts } = plan;
  const verdicts = [...plan.kept];
  /** The harms that cuts were found to outweigh. */
  const outweighed = new Set<string>();
  /** For a cut that makes something else grow: its share of that growth. */
  const grown = new Map<Cut, number>();
  /** Each trial's outcome, by the names of its cuts. */
  const tried = new Map<string, Awaited<ReturnType<Trial>>>([["", before]]);
  // `before` was one trial, and one is left over to confirm.
  const trialsLeft = () => TRIALS - 1 - tried.size;

  const others = (some: Cut[]) => cuts.filter((cut) => !some.includes(cut));
  function drop(some: Cut[], reason: string, tokens: number | null): void {
    verdicts.push(...some.map(({ owner }) => kept(owner, reason, tokens)));
    cuts = others(some);
  }

  /** Tries all cuts but these. Returns undefined once the trials have run out. */
  async function tryWithout(some: Cut[]) {
    const key = others(some).map(({ owner }) => ownerName(owner)).join("\n");
    if (!tried.has(key) && trialsLeft()) {
      tried.set(key, await trial(others(some)));
    }
    return tried.get(key);
  }

  /** Finds the smallest group of cuts that a trial shows to cause a harm. */
  async function culpritsOf(harm: Harm, after: Sample): Promise<Cut[]> {
    /** Returns the share of the harm that ends without these cuts, or 0 if that is not known. */
    async function blame(some: Cut[]): Promise<number> {
      const sample = await tryWithout(some);
      if (!sample || "refused" in sample) return 0;
      return 1 - harm.in(sample) / harm.in(after);
    }

    let culprits = cuts;
    for (const suspects of suspectsOf(harm, cuts, before, after)) {
      if (await blame(suspects) < BLAME.all) continue;
      culprits = suspects;
      break;
    }
    // Every hidden skill frees room in the list, so halving would single none out.
    let suspects = harm.name === SKILL_LIST ? [] : culprits;
    while (suspects.length > 1 && trialsLeft() > 1) {
      const half = suspects.slice(0, suspects.length >> 1);
      const share = await blame(half);
      if (share >= BLAME.all) suspects = culprits = half;
      else if (share <= BLAME.none) suspects = suspects.slice(half.length);
      else return culprits;
    }
    return await blame(suspects) >= BLAME.all ? suspects : culprits;
  }

  /** Drops the cuts that did a harm, unless they save more than it costs. */
  async function settle(harm: Harm, after: Sample): Promise<void> {
    const culprits = await culpritsOf(harm, after);
    const without = await tryWithout(culprits) as Sample;
    const saving = steadyTokens(without) - steadyTokens(after);
    const [subject, tokens] = culprits.length > 1
      ? [`with ${culprits.length - 1} more, cutting it`, null]
      : ["cutting it", saving];
    if (harm.lost) {
      drop(culprits, `${subject} takes away ${harm.name} too`, tokens);
    } else if (saving <= NOISE_TOKENS) {
      const growth = formatInteger(harm.in(after));
      const what = harm.name === "client"
        ? "Claude Code's own text"
        : harm.name;
      drop(culprits, `${subject} makes ${what} grow by ${growth}`, tokens);
    } else {
      outweighed.add(harm.name);
      // `saving` cannot give this, because without these cuts another one may backfire.
      const growth = harm.in(after) - harm.in(without);
      const freed = sum(culprits.map((cut) => freedBy(cut, before, after)));
      for (const cut of culprits) {
        const share = growth * freedBy(cut, before, after) / freed;
        grown.set(cut, (grown.get(cut) ?? 0) + share);
      }
    }
  }

  for (;;) {
    const after = await tryWithout([]);
    if (!after) {
      drop(cuts, `${TRIALS} trials were too few to show that it saves`, null);
      continue;
    }
    if ("refused" in after) {
      drop(
        after.refused,
        "this Claude Code ignores a settings file that turns it off",
        null,
      );
      continue;
    }
    const idle = cuts.filter((cut) => freedBy(cut, before, after) <= 0);
    const harm = harmsOf(before, after, plan.needed)
      .find(({ name, lost }) => lost || !outweighed.has(name));
    if (idle.length) {
      drop(idle, "turning it off saves nothing with this Claude Code", 0);
    } else if (harm) await settle(harm, after);
    else if (cuts.length && after.tokens >= before.tokens) {
      drop(cuts, "the cuts together save nothing", 0);
    } else {
      const made = cuts.map((cut): Verdict => ({
        owner: cut.owner,
        status: "cut",
        tokens: Math.round(freedBy(cut, before, after) - (grown.get(cut) ?? 0)),
        reason: cut.reason,
        breaks: cut.breaks,
      }));
      return { cuts, after, verdicts: [...made, ...verdicts] };
    }
  }
}

/** Says how the prompt with the written settings falls short of what the search found, if it does. */
export function whyUnconfirmed(
  before: Sample,
  { cuts, after }: SearchResult,
  written: Sample,
): string | undefined {
  if (!cuts.length) return undefined;
  const stayed = cuts.filter((cut) => freedBy(cut, before, written) <= 0);
  const short = steadyTokens(written) - steadyTokens(after);
  const slack = NOISE_TOKENS + SHORTFALL * (before.tokens - after.tokens);
  if (stayed.length && stayed.length < cuts.length) {
    const names = stayed.map(({ owner }) => ownerName(owner)).join(", ");
    return `these stayed in the prompt: ${names}. Another settings file may turn them on; name them in --keep`;
  }
  return stayed.length || short > slack
    ? `the prompt had ${formatInteger(written.tokens)} tokens, not ${
      formatInteger(after.tokens)
    }. ` +
      "Claude Code may not read that file from here, or one invalid value in it voids it all"
    : undefined;
}

/** The tokens that left the prompt with a cut. */
function freedBy({ members }: Cut, before: Sample, after: Sample): number {
  return tokensIn(before, members) - tokensIn(after, members);
}
