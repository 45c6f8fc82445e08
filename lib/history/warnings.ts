import { MIB, TRANSCRIPT_LINE_BYTES } from "../../limits.ts";
import { sum } from "../base/numbers.ts";
import { plural } from "../base/text.ts";
import type { SessionRecord } from "./session_record.ts";

/** What could not be read. `unlisted` has the reason for each folder or file that could not be looked at. */
export function warningsOf(
  records: SessionRecord[],
  unlisted: Map<string, string>,
): string[] {
  const unreadable = [
    ...unlisted,
    ...records.flatMap((record) => record.unreadable),
  ];
  const warnings = unreadable.map(([path, why]) =>
    `cannot read ${path}, which is left out: ${why}`
  ).sort();
  const damage = records.map((record) => record.damage).filter(Boolean);
  if (damage.length) {
    warnings.push(
      `${plural(sum(damage), "line")} in ${
        plural(damage.length, "session")
      } could not be used: ` +
        `cut off, not JSON on one line, over ${
          TRANSCRIPT_LINE_BYTES / MIB
        } MiB, or naming a record that is missing`,
    );
  }
  return warnings;
}
