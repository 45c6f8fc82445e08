/** What might be cut, going by the history and the user's choices alone. */
import { EVIDENCE } from "../../limits.ts";
import { type Owner, ownerName } from "../base/owner.ts";
import { plural } from "../base/text.ts";
import { isCore } from "../claude_code/settings/switches.ts";
import type { OwnerTotal } from "../query/owners.ts";
import type { UsageReport } from "../query/usage_report.ts";
import type { Choices } from "./choices.ts";

export type PastUse = Pick<UsageReport, "owners" | "uses">;

export interface Candidate {
  owner: Owner;
  /** Why it might be cut. */
  reason: string;
  /** Whether `--cut` names it. */
  asked: boolean;
}

export function candidatesIn(
  { owners }: PastUse,
  choices: Choices,
): Candidate[] {
  const unused = owners.filter((total) => choices.unused && isUnused(total))
    .map(({ owner, sessions }) => ({
      owner,
      reason: `never used in ${plural(sessions, "session")}`,
      asked: false,
    }));
  const asked = choices.cut.map((owner) => ({
    owner,
    reason: "named by --cut",
    asked: true,
  }));
  const byName = new Map(
    [...unused, ...asked].map((each) => [ownerName(each.owner), each]),
  );
  for (const owner of choices.keep) byName.delete(ownerName(owner));
  return [...byName.values()];
}

function isUnused({ owner, uses, sessions, turns }: OwnerTotal): boolean {
  return uses === 0 && !isCore(owner) && sessions >= EVIDENCE.sessions &&
    turns >= EVIDENCE.turns;
}
