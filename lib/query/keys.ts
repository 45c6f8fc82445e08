/** The keys of `--by`. `groupings.ts` says what a turn belongs to under each. */

const TIME_KEYS = ["day", "week", "month"] as const;

/** Those that combine with a splitting key, as a session keeps its owners by day and model. */
export const SLICE_KEYS = [
  ...TIME_KEYS,
  "model",
  "session",
  "project",
] as const;

const LABEL_KEYS = [
  "branch",
  "version",
  "agent",
  "skill",
  "effort",
  "entrypoint",
  "prompt",
] as const;

/** Each splits a turn among several rows. */
const SPLITTING_KEYS = ["owner", "kind"] as const;

export const KEYS = [...SLICE_KEYS, ...LABEL_KEYS, ...SPLITTING_KEYS];

export type Key = typeof KEYS[number];
export type TurnKey = Exclude<Key, typeof SPLITTING_KEYS[number]>;

export function isTime(key: Key): boolean {
  return TIME_KEYS.some((time) => time === key);
}

export function isSplitting(key: Key): boolean {
  return SPLITTING_KEYS.some((splitting) => splitting === key);
}
