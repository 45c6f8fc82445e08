import type { SessionAnalysis } from "../ledger/summary.ts";
import type { Loaded } from "./answers.ts";

/** Where a table, a page and a live page get their data: Claude Code's transcripts, or the runs in a folder. */
export interface Source extends Disposable {
  /**
   * Reads the summaries as the files now stand. What has not changed since the
   * last call is the same object again, be it one summary or the whole result.
   * `onRead` gets each session that had to be read anyway, with its parts.
   */
  load(onRead?: OnRead): Promise<Loaded>;
  /** Returns a loaded session with its parts and their text. It may have to be read again for that. */
  analysis(id: string): Promise<SessionAnalysis | undefined>;
  /** Explains why `load` gave no summary. */
  whyEmpty(): string;
}

export type OnRead = (analysis: SessionAnalysis) => void;

export type OnProgress = (done: number, total: number) => void;
