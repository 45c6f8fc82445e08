/** The runs in a folder as a `Source`: each is analysed as a session is. */
import type { SessionAnalysis, SessionSummary } from "../ledger/summary.ts";
import { savingsIn } from "../findings/findings.ts";
import { createLedger } from "../ledger/ledger.ts";
import type { Prices } from "../pricing/prices.ts";
import { plural } from "../base/text.ts";
import { openRun, UnreadableRun } from "./run_source.ts";
import { chooseRun, listRuns } from "./runs.ts";
import type { Loaded } from "../query/answers.ts";
import type { OnProgress, Source } from "../query/source.ts";

export interface RunsOptions {
  dir: string;
  /** By default, the one with the latest request. */
  run?: string;
  all: boolean;
  prices?: Prices;
  /** Keep the runs open, and wait for the first if there is none yet. */
  follow?: boolean;
  onProgress?: OnProgress;
}

export function openRuns(
  { dir, run, all, prices, follow, onProgress }: RunsOptions,
): Source {
  const followed = new Map<string, ReturnType<typeof openReader>>();
  const faults = new Map<string, Set<string>>();
  /** The runs that were there at the start, and were not asked for. */
  let skipped: Set<string> | undefined;
  const summaries = new Map<string, SessionSummary>();
  let loaded: Loaded | undefined;

  function openReader(id: string) {
    const source = openRun(dir, id);
    const ledger = createLedger(savingsIn, { prices });
    faults.set(id, source.faults);
    return {
      /** Reads the new turns, and returns whether there were any. */
      async catchUp(): Promise<boolean> {
        let grew = false;
        for await (const turn of source.turns()) {
          ledger.add(turn);
          grew = true;
        }
        return grew;
      },
      read: (): SessionAnalysis => ledger.read({ kind: "run", id }),
    };
  }

  /** With no run named, a reader that follows also gets each run that begins later. */
  async function wantedRuns(): Promise<string[]> {
    if (run) return [faults.size ? run : await chooseRun(dir, run)];
    const runs = (await listRuns(dir)).map(({ run }) => run);
    // With no run to choose, this throws the usual message.
    if (!runs.length && !follow) await chooseRun(dir);
    skipped ??= new Set(all ? [] : runs.slice(0, -1));
    return runs.filter((id) => !skipped!.has(id));
  }

  function currentWarnings(): string[] {
    const rest = plural(skipped?.size ?? 0, "other");
    const note =
      `this is the latest run; the folder has ${rest}. --all takes them together`;
    return [
      ...faults.values().flatMap((some) => some),
      ...skipped?.size ? [note] : [],
    ];
  }

  return {
    async load(onRead) {
      const runs = await wantedRuns();
      let hasGrown = false;
      for (const [done, id] of runs.entries()) {
        if (!loaded) onProgress?.(done, runs.length);
        const isNew = !followed.has(id);
        const reader = followed.get(id) ?? openReader(id);
        if (follow) followed.set(id, reader);
        try {
          if (!await reader.catchUp() && !isNew) continue;
          const { summary, detail } = reader.read();
          // A summary's strings are slices, which would keep whole prompts in memory.
          summaries.set(id, structuredClone(summary));
          onRead?.({ summary: summaries.get(id)!, detail });
          hasGrown = true;
        } catch (error) {
          const isOneOfMany = all || follow;
          if (!(error instanceof UnreadableRun && isOneOfMany)) throw error;
          faults.get(id)!.add(`${error.message}, so its run is left out`);
        }
      }
      const warnings = currentWarnings();
      if (!loaded || hasGrown || String(warnings) !== String(loaded.warnings)) {
        loaded = { summaries: [...summaries.values()], warnings };
      }
      return loaded;
    },
    async analysis(id) {
      if (followed.has(id)) return followed.get(id)!.read();
      // Only a run that `load` has opened may be asked for.
      if (!faults.has(id)) return undefined;
      const reader = openReader(id);
      await reader.catchUp();
      return reader.read();
    },
    whyEmpty: () => `${dir} holds no run`,
    [Symbol.dispose]() {},
  };
}
