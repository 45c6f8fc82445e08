/** The times that `--since` and `--until` take. */
import { DEFAULT_PERIOD_DAYS } from "../../limits.ts";
import { misuse } from "../base/exit.ts";
import {
  DAY_MS,
  HOUR_MS,
  MINUTE_MS,
  type Period,
  startOfDay,
  WEEK_MS,
} from "../base/time.ts";

const UNITS: Record<string, number> = {
  m: MINUTE_MS,
  h: HOUR_MS,
  d: DAY_MS,
  w: WEEK_MS,
};
const DAYS = new Map([["today", 0], ["yesterday", -1]]);

/** With no `since`, the period has the default length. Throws a `Failure` with exit code 2. */
export function readPeriod(
  since: string | undefined,
  until: string | undefined,
  now = Date.now(),
): Period {
  const end = until === undefined ? Infinity : readWhen("until", until, now);
  const start = since === undefined
    ? (until === undefined ? now : end) - DEFAULT_PERIOD_DAYS * DAY_MS
    : readWhen("since", since, now);
  if (start >= end) {
    throw misuse(`--since ${since} is not before --until ${until}`);
  }
  return { since: Math.max(0, start), until: end };
}

/** A day stands for its start after `--since`, and for its end after `--until`. */
function readWhen(flag: "since" | "until", text: string, now: number): number {
  const [, count, unit] = /^(\d+)([mhdw])$/.exec(text) ?? [];
  if (count) return now - Number(count) * UNITS[unit];
  const daysOn = flag === "until" ? 1 : 0;
  if (DAYS.has(text)) return startOfDay(now, DAYS.get(text)! + daysOn);
  const [, day, time] = /^(\d{4}-\d\d-\d\d)(?:[T ](.+))?$/.exec(text) ?? [];
  const when = Date.parse(`${day}T${time ?? "00:00"}`);
  // `Date` would take February 30 for a day in March.
  if (!isNaN(when) && new Date(day).toISOString().startsWith(day)) {
    return time ? when : startOfDay(when, daysOn);
  }
  throw misuse(
    `--${flag} must be like 90m, 5h, 7d, 2w, today, yesterday, 2026-12-01 or 2026-12-01T09:30, not ${text}`,
  );
}
