/** Shows times in the zone that the days are in, which is that of the machine that ran the command. */
import { MINUTE_MS } from "../../base/time.ts";
import type { UtcOffset } from "../data/types.ts";

let offsets: UtcOffset[] = [];

export function setTimeZone(zone: UtcOffset[]): void {
  offsets = zone;
}

/** Writes a time as `2026-12-01 09:30`. */
export function timeOf(time?: number): string {
  if (time === undefined) return "no date";
  return new Date(time + minutesAheadAt(time) * MINUTE_MS).toISOString()
    .slice(0, 16).replace("T", " ");
}

/** Names the page's zone, as `UTC+5:30`, unless the browser is in the same one. */
export function otherZoneName(): string | undefined {
  const minutes = minutesAheadAt(Date.now());
  if (minutes === -new Date().getTimezoneOffset()) return undefined;
  if (!minutes) return "UTC";
  const size = Math.abs(minutes);
  return `UTC${minutes < 0 ? "−" : "+"}${Math.floor(size / 60)}${
    size % 60 ? `:${size % 60}` : ""
  }`;
}

function minutesAheadAt(time: number): number {
  return (offsets.findLast(({ since }) => since <= time) ?? offsets[0]).minutes;
}
