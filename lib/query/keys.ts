/** The keys of `--by`. */

const TIME_KEYS = ["day", "week", "month"] as const;

/** These are the only keys that combine with `owner` or `kind`, as the cost rows of owners have no other labels. */
export const COARSE_KEYS = [
  ...TIME_KEYS,
  "model",
  "session",
  "project",
] as const;

const REPLY_KEYS = [
  "branch",
  "version",
  "agent",
  "skill",
  "effort",
  "entrypoint",
  "prompt",
] as const;

/** Each of these splits a turn among several rows. */
const SPLITTING_KEYS = ["owner", "kind"] as const;

export const KEYS = [...COARSE_KEYS, ...REPLY_KEYS, ...SPLITTING_KEYS];

export type Key = typeof KEYS[number];

export function isTime(key: Key): boolean {
  return TIME_KEYS.some((time) => time === key);
}

export function isSplitting(key: Key): boolean {
  return SPLITTING_KEYS.some((splitting) => splitting === key);
}
