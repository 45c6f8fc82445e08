import { FEW_ROWS } from "../../limits.ts";
import { plural } from "../base/text.ts";
import { isRejected, type Reply } from "./bill.ts";
import { type Entry, UNSIZED } from "./ledger.ts";
import type { TurnLine } from "./run.ts";

/** Says what a run's figures leave out, and how to get it. */
export function gapsIn(
  turns: TurnLine[],
  replies: Map<number, Reply>,
  entries: Entry[],
): string[] {
  const gaps: string[] = [];
  const note = (what: string, pick: (reply: Reply | undefined) => unknown) => {
    const numbers = turns.map((turn) => turn.request).filter((n) =>
      pick(replies.get(n))
    );
    const more = numbers.length > FEW_ROWS ? ", …" : "";
    if (numbers.length) {
      gaps.push(
        `${plural(numbers.length, "request")} (${
          numbers.slice(0, FEW_ROWS).join(", ")
        }${more}) ${what}`,
      );
    }
  };
  note("with no usage line yet: missing from the totals", (reply) => !reply);
  note(
    "with a reply whose usage could not be read: missing from the totals",
    (reply) => reply && !reply.usage && !isRejected(reply),
  );
  note("refused: the groups count what was sent, and no cost", isRejected);
  note(
    "with an incomplete reply: the totals have the usage seen so far",
    (reply) => reply?.usage && !reply.complete,
  );

  const unpriced = turns.filter((turn) => turn.usage && turn.cost_usd === null);
  for (const model of new Set(unpriced.map((turn) => turn.model))) {
    gaps.push(
      `no price is known for ${
        model ?? "a reply with no model"
      }; give one with --prices FILE to see costs`,
    );
  }

  const parts = entries.filter((entry) => entry.group !== UNSIZED);
  const open = parts.filter((entry) => entry.tokens === null);
  if (open.some((entry) => entry.estimate !== undefined)) {
    gaps.push(
      "some parts were not counted; ~ marks their estimates, which have no cost",
    );
  } else if (open.length && open.length === parts.length) {
    gaps.push(
      "no part was sized, so all is unsized: the run used --no-count, or has no report yet",
    );
  } else if (open.length) {
    gaps.push(
      `${
        plural(open.length, "part")
      } without a size went to unsized; --count-all sizes every turn`,
    );
  }
  return gaps;
}
