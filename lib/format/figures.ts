/** How token counts, shares and paths are written. */
import { formatInteger } from "../base/text.ts";

/** Writes the count if there is one, else the estimate with a `~`, else a dash. */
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

/** Returns the last two names of a path, which usually tell it from others. */
export function pathEnd(path: string): string {
  return path.split(/(?<=[\\/])/).slice(-2).join("");
}

/** Shortens a session's id to its start. A run's id is its time, and stays whole. */
export function shortId(id: string, kind: "run" | "session"): string {
  return kind === "run" ? id : id.slice(0, 8);
}
