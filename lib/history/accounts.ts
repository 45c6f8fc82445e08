/** Tells which account a session ran under at any time. The account's id itself is never kept. */
import { asText, type Json } from "../base/json.ts";
import { timeOf } from "../claude_code/transcript/lines.ts";
import { fingerprint } from "../prompt/fingerprint.ts";

export interface Accounts {
  /** Takes each line of the main transcript. */
  note(line: Json): void;
  /** Returns a number that stands for the account, or undefined if no line names one. */
  at(time: number | undefined): number | undefined;
}

/**
 * A `session-owner` line has no time, so it holds from the line before it. The
 * first one also holds for all that came earlier.
 */
export function createAccounts(): Accounts {
  const changes: { after: number; account: number }[] = [];
  let lastTimed: Json = {};
  return {
    note(line) {
      if (line.timestamp) lastTimed = line;
      const id = line.type === "session-owner" && asText(line.accountUuid);
      const account = id && fingerprint(id);
      if (!account || account === changes.at(-1)?.account) return;
      changes.push({ after: timeOf(lastTimed) ?? 0, account });
    },
    at: (time = Infinity) =>
      (changes.findLast(({ after }) => after < time) ?? changes[0])?.account,
  };
}
