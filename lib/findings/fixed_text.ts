/** Text of the user's own that every turn pays for: memory files, hook output and the output style. */
import { FIXED_TEXT } from "../../limits.ts";
import { sum } from "../base/numbers.ts";
import { type Owner, type OwnerKind, ownerName } from "../base/owner.ts";
import { plural } from "../base/text.ts";
import type { SessionSummary } from "../ledger/summary.ts";
import { add, sumOf, zeroAmount } from "../pricing/amount.ts";
import { costIfPutBack } from "./put_back.ts";
import type { Change, Draft, PastSessions, Rule, Total } from "./rule.ts";
import { evidenceOf, merged, tokensOf, turnsWith } from "./savings.ts";
import { changeIn, charsAtStart, splitAt, whereSilent } from "./stopped.ts";
import { asSubject, inWords, listed } from "./words.ts";

const KINDS: OwnerKind[] = ["memory", "hook", "style"];

export const fixedText: Rule = {
  savingsIn({ id, parts }) {
    const byOwner = Map.groupBy(
      parts.filter(({ owner }) => KINDS.includes(owner.kind)),
      ({ owner }) => ownerName(owner),
    );
    return [...byOwner.values()].map((some) => ({
      ...merged(some.map((part) => evidenceOf(id, part, part.amount))),
      // The parts of a file are its sections, and those of a hook are its outputs.
      chars: sum(some.map(({ chars }) => chars)) /
        (some[0].owner.kind === "hook" ? some.length : 1),
    }));
  },

  drafts: (totals, history) => totals.map((total) => draftOf(total, history)),
};

function draftOf(total: Total, history: PastSessions): Draft {
  const { amount, largest } = total;
  const owner = total.owner!;
  const tokens = sizeOf(total);
  const isSmall = tokens < FIXED_TEXT.tokens;
  const removal = removalOf(owner, history);
  return {
    owner,
    amount,
    saving: "ceiling",
    largest,
    topic: inWords(owner),
    evidence: `${asSubject(owner)} takes ${plural(tokens, "token")} a turn.`,
    note: `Its largest sections: ${listed(largest)}.${
      isSmall ? " It is short enough as it is." : ""
    }`,
    remedy: isSmall ? undefined : {
      step: stepFor(owner, largest[0].name),
      givesUp: "Claude no longer sees what you take out.",
    },
    change: removal?.isEverywhere
      ? removal
      : shorteningOf(total, history) ?? removal,
  };
}

/** Its tokens in a turn: the latest size of a file or a style, and the mean size of what a hook printed. */
function sizeOf({ owner, bySession }: Total): number {
  const all = [...bySession.keys()].filter((one) => turnsWith(one, owner!));
  const some = owner!.kind === "hook" ? all : all.slice(-1);
  return Math.round(
    sum(some.map((session) => tokensOf(session, owner!))) /
        sum(some.map((session) => turnsWith(session, owner!))) || 0,
  );
}

/** A hook can print less with no edit, so its change is not called one. */
function changeInWords(edit: string, owner: Owner): string {
  return `${owner.kind === "hook" ? "Less output from" : edit} ${
    inWords(owner)
  }`;
}

function removalOf(owner: Owner, history: PastSessions): Change | undefined {
  return changeIn(whereSilent(history, owner), (changed) => {
    // If only some work brings it in, later work may just not have done so.
    const wasAtStart = changed.every(({ before }) =>
      before.some((session) => charsAtStart(session, owner))
    );
    if (!wasAtStart) return undefined;
    return {
      name: changeInWords("Removing", owner),
      saved: sumOf(changed.map((one) => costIfPutBack(owner, one))),
    };
  });
}

function shorteningOf(
  { owner, bySession }: Total,
  { projects }: PastSessions,
): Change | undefined {
  const charsIn = (session: SessionSummary) =>
    charsAtStart(session, owner!) ?? bySession.get(session)!.chars!;
  // A path names one file in every project, but a hook or a style can be a project's own.
  const groups = owner!.kind === "memory" ? [[...bySession.keys()]] : projects;
  const splits = groups
    .map((sessions) => sessions.filter((session) => bySession.has(session)))
    .filter((sessions) => sessions.length)
    .map((sessions) =>
      splitAt(sessions, firstShortened(sessions.map(charsIn), owner!))
    );
  return changeIn(splits, (changed) => {
    const saved = zeroAmount();
    for (const { before, after } of changed) {
      for (const session of after) {
        const ratio = charsIn(before.at(-1)!) / (charsIn(session) || 1);
        add(saved, bySession.get(session)!.amount, ratio - 1);
      }
    }
    return { name: changeInWords("Shortening", owner!), saved };
  });
}

/**
 * The index from which every size is a quarter below the largest before it, or else the length.
 * A hook's output varies by itself, so that must be a quarter below the smallest.
 */
function firstShortened(sizes: number[], { kind }: Owner): number {
  const largestFrom = [...sizes];
  for (let at = sizes.length - 2; at >= 0; at--) {
    largestFrom[at] = Math.max(sizes[at], largestFrom[at + 1]);
  }
  const pick = kind === "hook" ? Math.min : Math.max;
  let earlier = sizes[0];
  for (let at = 1; at < sizes.length; at++) {
    if (earlier && largestFrom[at] <= (1 - FIXED_TEXT.shrink) * earlier) {
      return at;
    }
    earlier = pick(earlier, sizes[at]);
  }
  return sizes.length;
}

/** `largest` is a part's name, such as `CLAUDE.md > Testing`. */
function stepFor(owner: Owner, largest: string): string {
  const name = inWords(owner);
  if (owner.kind === "hook") {
    return `Have ${name} print less: /hooks in Claude Code shows its command`;
  }
  if (owner.kind === "style") {
    return `Shorten ${name}, or choose the default one in /config`;
  }
  const section = largest.split(" > ").slice(1).at(-1);
  return `Shorten ${name}${section ? `, starting with "${section}"` : ""}`;
}
