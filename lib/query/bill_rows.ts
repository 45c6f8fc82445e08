/** The bill as rows that add up to it once, for a table or a page. */
import { add, type Amount, sumOf, zeroAmount } from "../pricing/amount.ts";
import type { Basis } from "../ledger/summary.ts";
import type { UsageReport } from "./usage_report.ts";
import type { Owner } from "../base/owner.ts";

export interface BillRow {
  owner: Owner;
  amount: Amount;
  /** The same without estimates, as `cost_usd` and `--by` have it. */
  sent: Amount;
  basis: Basis;
  uses: number | null;
}

/**
 * A row for each owner. Estimates are inside `unsized`, so here they move to
 * their owners, scaled down if it holds less. With `output` and `extras`, the
 * rows add up to the report's total. Where nothing was billed they exceed it.
 */
export function billRows(
  { owners, usage }: Pick<UsageReport, "owners" | "usage">,
): BillRow[] {
  const unsized = owners.find(({ owner }) => owner.kind === "unsized")?.sent ??
    zeroAmount();
  const estimated = sumOf(owners.map((total) => total.estimated));
  const billed = usage.input_tokens + usage.cache_creation_input_tokens +
    usage.cache_read_input_tokens;
  const fits = (field: "tokens" | "cost" | "readCost" | "weight") =>
    billed && estimated[field] > unsized[field]
      ? unsized[field] / estimated[field]
      : 1;
  const moved = (
    { tokens, cost, readCost, weight, unpriced }: Amount,
  ): Amount => ({
    readCost: readCost * fits("readCost"),
    tokens: tokens * fits("tokens"),
    cost: cost * fits("cost"),
    weight: weight * fits("weight"),
    unpriced,
  });
  return owners.map(({ owner, sent, basis, uses, ...own }) => ({
    owner,
    sent,
    basis,
    uses,
    amount: owner.kind === "unsized"
      ? add({ ...sent }, moved(estimated), billed ? -1 : 0)
      : add(moved(own.estimated), sent),
  })).filter(({ amount }) => amount.tokens >= 0.5);
}
