/** A finding as a line of `--json`. */
import { ownerName } from "../base/owner.ts";
import { isoTime } from "../base/time.ts";
import type { Finding } from "../findings/findings.ts";
import { dollarsOf } from "../pricing/amount.ts";

export function findingLine(finding: Finding): object {
  const { kind, owner, amount, saving, advice, action, settings } = finding;
  const stopped = finding.change?.isEverywhere ? finding.change : undefined;
  const saved = stopped?.outcome?.saved;
  return {
    type: "finding",
    kind,
    owner: owner ? ownerName(owner) : null,
    tokens_sent: Math.round(amount.tokens),
    cost_usd: dollarsOf(amount),
    saving,
    advice,
    action,
    settings,
    since: stopped ? isoTime(stopped.since) : null,
    saved_usd: saved ? dollarsOf(saved) : null,
  };
}
