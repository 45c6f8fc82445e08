// What `history` prints and what its page holds, by calling what the command calls.
import { openHistory } from "../../lib/history/history.ts";
import { historySource } from "../../lib/history/history_source.ts";
import { answeredReportOf } from "../../lib/query/answers.ts";
import { withoutText } from "../../lib/query/no_text.ts";
import { outputOf } from "../../lib/terminal/output.ts";
import { jsonLines } from "./process.js";

/** `question` has what the flags would ask, such as `lastLimit`. */
export async function viewsOf(dir, { noText, ...question } = {}) {
  const opened = await historySource(await openHistory({ places: [dir] }), {
    since: 0,
    until: Infinity,
    asked: Date.now(),
    ...question,
  });
  const source = noText ? withoutText(opened) : opened;
  const report = answeredReportOf(await source.load());
  async function print(as, ...by) {
    const format = { as, by, together: true, columns: 200 };
    return (await Array.fromAsync(outputOf(report, format))).join("");
  }
  return {
    source,
    report,
    print,
    warnings: report.warnings,
    /** The lines of `--json`, by type. */
    async json(...by) {
      const lines = jsonLines(await print("json", ...by));
      return { ...Object.groupBy(lines, ({ type }) => type), run: lines[0] };
    },
  };
}
