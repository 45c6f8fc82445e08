import { LABEL_KEYS, type TurnLabels } from "./types.ts";

/** Picks the labels that are set, from those of a turn or from the filters of a route. */
export function labelsOf(
  source: { [Key in keyof TurnLabels]?: string | null },
): TurnLabels {
  return Object.fromEntries(
    LABEL_KEYS.filter((key) => source[key]).map((key) => [key, source[key]]),
  );
}
