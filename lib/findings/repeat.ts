/** Second and later copies of a text in one prompt. */
import type { Owner } from "../base/owner.ts";
import { formatInteger } from "../base/text.ts";
import type { Remedy, Rule } from "./rule.ts";
import { evidenceOf } from "./savings.ts";
import { changeIn, whereSilent } from "./stopped.ts";
import { asSubject, inWords, listed } from "./words.ts";

export const repeat: Rule = {
  savingsIn: ({ id, parts }) =>
    parts.flatMap((part) =>
      part.repeat
        ? evidenceOf(id, part, part.repeat.amount, part.repeat.copies)
        : []
    ),

  drafts: (totals, history) =>
    totals.map(({ owner, amount, cases, largest }) => {
      const copies = cases === 1 ? "1 copy" : `${formatInteger(cases)} copies`;
      const remedy = remedyFor(owner!);
      return {
        owner,
        amount,
        saving: "ceiling",
        largest,
        evidence: `${
          asSubject(owner!)
        } added ${copies} of text that the prompt held already.`,
        note: `The largest: ${listed(largest)}.`,
        topic: inWords(owner!),
        remedy,
        change: remedy && changeIn(whereSilent(history, owner!)),
      };
    }),
};

/** It is the model that reads a file or runs a command twice, which a user cannot stop. */
function remedyFor(owner: Owner): Remedy | undefined {
  if (owner.kind === "hook") {
    return {
      step: `Have ${
        inWords(owner)
      } print only what is new: /hooks in Claude Code shows its command`,
      givesUp: "Claude is reminded of that text less often.",
    };
  }
  if (owner.kind === "memory") {
    return {
      step: `Delete from ${owner.name} what your other memory files also say`,
      givesUp: "Nothing is lost while those files are loaded too.",
    };
  }
}
