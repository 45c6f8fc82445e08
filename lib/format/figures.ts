import { dollars, formatInteger } from "../base/text.ts";
import type { Amount } from "../pricing/amount.ts";

export { dollars };

/** A count, else an estimate marked with `~`, else a dash. */
export function tokenFigure(
  tokens: number | null,
  estimate?: number | null,
): string {
  if (tokens !== null) return formatInteger(tokens);
  return typeof estimate === "number" ? `~${formatInteger(estimate)}` : "-";
}

export function percent(part: number, whole: number): string {
  return whole > 0 ? `${(100 * part / whole).toFixed(1)}%` : "";
}

/** A cost that is not known is never shown as nothing. */
export function costFigure(
  { cost, unpriced }: Pick<Amount, "cost" | "unpriced">,
): string {
  if (!unpriced) return dollars(cost);
  return cost && !dollars(cost).startsWith("<")
    ? `≥${dollars(cost)}`
    : "unknown";
}

/** A part's name, with its group where the name does not give that away. */
export function partLabel(name: string, group = ""): string {
  if (group.startsWith("memory:")) {
    const folder = group.split(/[\\/]/).at(-2);
    return folder ? `${folder}/${name}` : name;
  }
  return ["skills", "agents", "system", "context"].includes(group)
    ? `${group}: ${name}`
    : name;
}

/** A path's last two names, which mostly tell it from others. */
export function pathEnd(path: string): string {
  return path.split(/(?<=[\\/])/).slice(-2).join("");
}
