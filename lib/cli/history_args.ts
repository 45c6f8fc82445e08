/** The question that `history`'s flags ask. */
import { misuse } from "../base/exit.ts";
import { ALL_TIME, type Period } from "../base/time.ts";
import {
  COARSE_KEYS,
  isSplitting,
  isTime,
  type Key,
  KEYS,
} from "../query/keys.ts";
import { type CommandLine, refuseTogether } from "./command_line.ts";
import { readPeriod } from "./when.ts";

export interface QuestionArgs extends Period {
  asked: number;
  lastLimit: boolean;
  project?: string;
  session?: string;
  compare: boolean;
  /** Empty for the default view. */
  by: Key[];
  csv: boolean;
}

/** Throws a `Failure` with exit code 2. */
export function questionArgs(line: CommandLine): QuestionArgs {
  const { all, last, has } = line;
  refuseTogether(line, "last-limit", "since", "until");
  refuseTogether(line, "compare", "session");
  refuseTogether(line, "csv", "json", "live");
  const by = readKeys(
    has("by") ? all("by").join() : has("csv") ? "day" : undefined,
  );
  const time = has("compare") && by.find(isTime);
  if (time) {
    throw misuse(
      `--compare cannot be used with rows by ${time}, as no ${time} is in both periods. ` +
        `Give --by one of ${KEYS.filter((key) => !isTime(key)).join(", ")}`,
    );
  }
  const asked = Date.now();
  // A session that is asked for by name is wanted whatever its age.
  const isAnyTime = has("session") && !has("since") && !has("until");
  return {
    ...isAnyTime ? ALL_TIME : readPeriod(last("since"), last("until"), asked),
    asked,
    lastLimit: has("last-limit"),
    project: last("project"),
    session: last("session"),
    compare: has("compare"),
    by,
    csv: has("csv"),
  };
}

function readKeys(text: string | undefined): Key[] {
  const keys = (text?.split(",") ?? []).map((name) => {
    const key = KEYS.find((key) => key === name.trim());
    if (key) return key;
    throw misuse(
      `--by takes ${KEYS.join(", ")}, not ${name || "an empty key"}`,
    );
  });
  const twice = keys.find((key, at) => keys.indexOf(key) < at);
  if (twice) throw misuse(`--by names ${twice} twice`);
  const split = keys.find(isSplitting);
  const other = split &&
    keys.find((key) =>
      key !== split && !COARSE_KEYS.some((allowed) => allowed === key)
    );
  if (other) {
    throw misuse(
      `--by ${split} combines only with ${
        COARSE_KEYS.join(", ")
      }, not with ${other}`,
    );
  }
  return keys;
}
