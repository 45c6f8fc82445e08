/** Notices a relay that reports a placeholder in place of the real usage. */
import { LOW_USAGE } from "../../limits.ts";
import { sum } from "../base/numbers.ts";
import { billOf, promptTokens } from "../pricing/bill.ts";
import type { PricedTurn } from "./priced_turn.ts";
import { type Node, runningTotals } from "./prompt_tree.ts";
import { AREAS } from "./request_paths.ts";

/** Whether most turns with a sizeable prompt report far fewer tokens than its text has. */
export function hasLowUsage(turns: PricedTurn[], nodes: Node[]): boolean {
  const estimates = runningTotals(
    nodes,
    ({ uniqueParts }) => sum(uniqueParts.map(({ estimate }) => estimate)),
  );
  let [judged, low] = [0, 0];
  for (const { indexed, reply } of turns) {
    if (!indexed || !reply?.usage || reply.dryRun || reply.uncharged) continue;
    const estimate = sum(AREAS.map((area) => estimates[indexed[area].id]));
    if (estimate < LOW_USAGE.tokens) continue;
    judged++;
    if (promptTokens(billOf(reply.usage)) < LOW_USAGE.share * estimate) low++;
  }
  return low > judged / 2;
}
