// The ledger, called directly, with bills from the fake's prompt cache.
import { savingsIn } from "../../lib/findings/findings.ts";
import { createLedger } from "../../lib/ledger/ledger.ts";
import { usageReportOf } from "../../lib/query/usage_report.ts";
import { runLine, usageLines } from "../../lib/terminal/usage_lines.ts";
import { promptCache } from "./prompt_cache.js";
import {
  assistant,
  CACHED,
  call,
  result,
  text,
  user,
  withTools,
} from "./requests.js";
import { DAY } from "./transcripts.js";

/** Builds the requests of one conversation, each with its breakpoint at the end. */
export function conversation(fields = {}, opening = [text("Sort the pears.")]) {
  const messages = [user(...opening)];
  const bodies = [];
  const self = {
    bodies,
    send(...added) {
      messages.push(...added);
      const { role, content } = messages.at(-1);
      const last = {
        role,
        content: content.with(-1, { ...content.at(-1), ...CACHED }),
      };
      bodies.push(withTools({ ...fields, messages: messages.with(-1, last) }));
      return self;
    },
    use(name, input, output) {
      const id = `toolu_${messages.length}`;
      return self.send(
        assistant(call(id, name, input)),
        user(result(id, output)),
      );
    },
    chat(turns, ...more) {
      for (let turn = 0; turn < turns; turn++) {
        self.send(
          assistant(text(`Done with ${messages.length}.`)),
          user(...more, text("Go on.")),
        );
      }
      return self;
    },
  };
  return self.send();
}

/** The turns of some bodies, sent `minutes` apart. */
export function billed(bodies, minutes = 0.1) {
  const cache = promptCache();
  return bodies.map((body, at) => {
    const started = DAY + at * minutes * 60_000;
    const usage = { ...cache(body, started), output_tokens: 20 };
    return {
      request: at + 1,
      body,
      reply: { status: 200, model: body.model, started, complete: true, usage },
    };
  });
}

/** The ledger's reading of some turns, its report, and its `--json` lines by type. */
export function readTurns(turns) {
  const ledger = createLedger(savingsIn);
  turns.forEach(ledger.add);
  const { summary, detail } = ledger.read({ kind: "run", id: "a" });
  const report = usageReportOf([summary]);
  const { run: [run], ...lines } = Object.groupBy(
    [runLine(report, false), ...usageLines(report, false)],
    (line) => line.type,
  );
  return {
    summary,
    detail,
    report,
    run,
    cache_miss: [],
    finding: [],
    ...lines,
  };
}

export const total = (lines, field) =>
  lines.reduce((sum, line) => sum + line[field], 0);
