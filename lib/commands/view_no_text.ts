/** `--no-text`: takes the text out of all that an input gives. */
import type { Source } from "../ledger/source.ts";
import type { SessionAnalysis, SessionSummary } from "../ledger/summary.ts";
import { textRemover, warningWithoutPaths } from "../query/no_text.ts";
import type { Input } from "./view_input.ts";

export function withoutText(input: Input): Input {
  const bare = textRemover();
  const bareSummary = (summary: SessionSummary) =>
    bare({ summary, detail: { parts: [], steps: [] } }).summary;
  const { summaries, background } = input;
  return {
    ...input,
    source: async () => mapped(await input.source(), bare),
    summaries: summaries && (async () => (await summaries()).map(bareSummary)),
    background: background && (async () => {
      const { earlier, ...rest } = await background();
      return {
        ...rest,
        earlier: earlier &&
          { ...earlier, summaries: earlier.summaries.map(bareSummary) },
      };
    }),
    warnings: () => [...new Set(input.warnings().map(warningWithoutPaths))],
  };
}

function mapped(
  source: Source,
  change: (analysis: SessionAnalysis) => SessionAnalysis,
): Source {
  return {
    ...source,
    async *changed(onProgress) {
      for await (const one of source.changed(onProgress)) yield change(one);
    },
    analysis: (id) => source.analysis(id).then((one) => one && change(one)),
  };
}
