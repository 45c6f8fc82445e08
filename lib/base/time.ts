/** Times are milliseconds since 1970, and undefined where one is not known. Days are local. */

export const MINUTE_MS = 60_000;
export const HOUR_MS = 60 * MINUTE_MS;
export const DAY_MS = 24 * HOUR_MS;
export const WEEK_MS = 7 * DAY_MS;

/** From `since` up to, and not including, `until`. */
export interface Period {
  since: number;
  until: number;
}

export const ALL_TIME: Period = { since: 0, until: Infinity };

/** An unknown time is in every period that is still open, so that its turn is not lost. */
export function isWithin(
  time: number | undefined,
  { since, until }: Period,
): boolean {
  return time === undefined
    ? until === Infinity
    : time >= since && time < until;
}

/** Local midnight, `days` after the day of `time` began. */
export function startOfDay(time: number, days = 0): number {
  const date = new Date(time);
  return new Date(date.getFullYear(), date.getMonth(), date.getDate() + days)
    .getTime();
}

/** The latest day that was asked for. Turns come in order, and a `Date` is slow. */
let lastDay = { since: 0, until: 0, name: "" };

/** Returns a time's local day, as `2026-12-01`. */
export function dayOf(time: number | undefined): string | null {
  if (time === undefined) return null;
  if (!isWithin(time, lastDay)) {
    const [since, until] = [startOfDay(time), startOfDay(time, 1)];
    lastDay = { since, until, name: localTime(time).slice(0, 10) };
  }
  return lastDay.name;
}

/** The Monday of a day's week. */
export function mondayOf(day: string | null): string | null {
  if (!day) return null;
  const date = new Date(day);
  const sinceMonday = (date.getUTCDay() + 6) % 7;
  return isoTime(date.getTime() - sinceMonday * DAY_MS)!.slice(0, 10);
}

/** Writes a time as `2026-12-01 09:30`. */
export function localTime(time: number): string {
  const shifted = time - new Date(time).getTimezoneOffset() * MINUTE_MS;
  return new Date(shifted).toISOString().slice(0, 16).replace("T", " ");
}

export function isoTime(time: number | undefined): string | null {
  return time === undefined ? null : new Date(time).toISOString();
}

/** Reads an ISO time. Returns undefined for any other text. */
export function parseTime(text: string): number | undefined {
  return Date.parse(text) || undefined;
}

/** Returns the milliseconds from one time to another, if both are known. */
export function elapsed(from?: number, to?: number): number | undefined {
  return from === undefined || to === undefined ? undefined : to - from;
}
