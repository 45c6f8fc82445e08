/**
 * A session numbers its turns by time, so a turn's number changes when a
 * parallel subagent writes an earlier one. A live page needs an address that stays.
 */
import type { SessionSummary, Step } from "../../ledger/summary.ts";
import { fingerprint } from "../../prompt/fingerprint.ts";

/** Returns each turn's address by its number. A run has none, since its numbers never change. */
export function turnAddresses(
  { kind, turns }: SessionSummary,
  steps: Step[],
): Map<number, string> {
  if (kind === "run") return new Map();
  const threads = new Map(
    steps.map(({ request, thread }) => [request, thread]),
  );
  const alike = Map.groupBy(
    turns,
    ({ request, started, replied }) =>
      fingerprint([threads.get(request), started, replied].join()),
  );
  return new Map(
    [...alike].flatMap(([print, some]) =>
      some.map(({ request }, nth) => [request, `${print.toString(36)}-${nth}`])
    ),
  );
}
