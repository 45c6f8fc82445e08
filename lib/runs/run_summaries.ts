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
  const open = new Map<string, ReturnType<typeof reader>>();
  const faults = new Map<string, Set<string>>();
  /** The runs that were there at the start, and were not asked for. */
  let others: Set<string> | undefined;
  const summaries = new Map<string, SessionSummary>();
  let loaded: Loaded | undefined;

  function reader(id: string) {
    const [source, ledger] = [
      openRun(dir, id),
      createLedger(savingsIn, { prices }),
    ];
    faults.set(id, source.faults);
    return {
      /** Whether anything was added. */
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
  async function wanted(): Promise<string[]> {
    if (run) return [faults.size ? run : await chooseRun(dir, run)];
    const runs = (await listRuns(dir)).map(({ run }) => run);
    if (!runs.length && !follow) await chooseRun(dir);
    others ??= new Set(all ? [] : runs.slice(0, -1));
    return runs.filter((id) => !others!.has(id));
  }

  function warningsNow(): string[] {
    const rest = plural(others?.size ?? 0, "other");
    const note =
      `this is the latest run; the folder has ${rest}. --all takes them together`;
    return [
      ...faults.values().flatMap((some) => some),
      ...others?.size ? [note] : [],
    ];
  }

  return {
    async load(onRead) {
      const runs = await wanted();
      let hasGrown = false;
      for (const [done, id] of runs.entries()) {
        if (!loaded) onProgress?.(done, runs.length);
        const isNew = !open.has(id);
        const one = open.get(id) ?? reader(id);
        if (follow) open.set(id, one);
        try {
          if (!await one.catchUp() && !isNew) continue;
          const { summary, detail } = one.read();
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
      const warnings = warningsNow();
      if (!loaded || hasGrown || String(warnings) !== String(loaded.warnings)) {
        loaded = { summaries: [...summaries.values()], warnings };
      }
      return loaded;
    },
    async analysis(id) {
      const one = open.get(id) ?? (faults.has(id) ? reader(id) : undefined);
      if (!open.has(id)) await one?.catchUp();
      return one?.read();
    },
    whyEmpty: () => `${dir} holds no run`,
    [Symbol.dispose]() {},
  };
}
