/** How money is written, in the terminal and on the page. */
import { formatInteger } from "../base/text.ts";
import type { Amount } from "../pricing/amount.ts";

/** Writes dollars as `$1,234.50`, with a third decimal under ten cents. */
export function formatDollars(cost: number): string {
  if (!cost) return "$0.00";
  // Two sums of the same rows can differ by float noise, and must still round the same way.
  const nudged = cost + 2e-9;
  if (nudged < 0.0005) return "<$0.001";
  const digits = nudged.toFixed(nudged < 0.1 ? 3 : 2);
  return `$${digits.replace(/\B(?=(\d{3})+\.)/g, ",")}`;
}

/** Writes a change as `+$1.20` or `-$0.40`. */
export function formatChange(cost: number | null): string {
  if (cost === null) return "unknown";
  const sign = cost > 0 ? "+" : cost < 0 ? "-" : "";
  return sign + formatDollars(Math.abs(cost));
}

/** Writes a cost. If some of it has no price, that is `≥$1.20` or `unknown`, and never `$0.00`. */
export function formatCost(
  { cost, unpriced }: Pick<Amount, "cost" | "unpriced">,
): string {
  const known = formatDollars(cost);
  if (!unpriced) return known;
  return cost && !known.startsWith("<") ? `≥${known}` : "unknown";
}

/** Writes a cost, with a `~` if it would read differently without its estimates. */
export function formatMarkedCost(amount: Amount): string {
  const { cost, estimatedCost, unpriced } = amount;
  const measured = Math.max(0, cost - estimatedCost);
  const isMarked = !unpriced && formatDollars(cost) !== formatDollars(measured);
  return (isMarked ? "~" : "") + formatCost(amount);
}

/** Writes an amount's tokens, with a `~` if some of them are an estimate. */
export function formatMarkedTokens(
  { tokens, estimatedTokens }: Amount,
  format: (tokens: number) => string = formatInteger,
): string {
  return (format(tokens) !== format(tokens - estimatedTokens) ? "~" : "") +
    format(tokens);
}
