/** Describes this machine's time zone by its offsets. A zone's name would tell where the user lives. */
import { DAY_MS, MINUTE_MS, WEEK_MS } from "../../base/time.ts";
import type { UtcOffset } from "./types.ts";

/** Clocks change on a whole quarter of an hour. */
const STEP_MS = 15 * MINUTE_MS;

/** Lists the offsets between two times. It adds a week at each end, which a limit's window can reach. */
export function utcOffsets(from: number, to: number): UtcOffset[] {
  const start = from - from % STEP_MS - WEEK_MS;
  const offsets = [{ since: start, minutes: minutesAheadAt(start) }];
  for (let day = start; day < to + WEEK_MS; day += DAY_MS) {
    const minutes = minutesAheadAt(day + DAY_MS);
    if (minutes === offsets.at(-1)!.minutes) continue;
    let since = day;
    while (minutesAheadAt(since) !== minutes) since += STEP_MS;
    offsets.push({ since, minutes });
  }
  return offsets;
}

function minutesAheadAt(time: number): number {
  return -new Date(time).getTimezoneOffset();
}
