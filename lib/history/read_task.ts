/** Reading one session, which is the work that the cache saves and that two threads share. */
import {
  KEPT_TEXT_TOKENS,
  SESSION_GARBAGE_BYTES,
  TRANSCRIPT_GARBAGE_BYTES,
} from "../../limits.ts";
import { ALL_TIME } from "../base/time.ts";
import type { SessionAnalysis } from "../ledger/summary.ts";
import type { Prices } from "../pricing/prices.ts";
import { maybeCollectGarbage } from "../base/garbage.ts";
import { type PackedSummary, packSummary } from "./packed_summary.ts";
import {
  hasReplies,
  type Overlap,
  type ReplyFilter,
  summaryCacheKey,
  withoutOverlap,
} from "./selection.ts";
import type { SessionReader } from "./session_reader.ts";
import type { SessionRecord } from "./session_record.ts";
import type { Session } from "./sessions.ts";

export interface Task {
  session: Session;
  prices: Prices;
  filter: ReplyFilter;
  /** Until this is known, the session is read as if there were no other. */
  overlap?: Overlap;
  /** The summary's cache key, if that is known. Another results only if the files were rewritten meanwhile. */
  expectedKey?: number;
}

export interface Result {
  record: SessionRecord;
  summary: PackedSummary;
  key: number;
}

export type DetailedResult = Omit<Result, "summary"> & SessionAnalysis;

/** Reads a session for its summary alone. */
export async function readSummary(task: Task): Promise<Result> {
  const reader = await readerFor(task, KEPT_TEXT_TOKENS);
  const result = packResult(readWith(reader, task));
  maybeCollectGarbage(SESSION_GARBAGE_BYTES, TRANSCRIPT_GARBAGE_BYTES);
  return result;
}

/** Clone the result before you keep it: its strings are slices, which hold whole prompts in memory. */
export function packResult({ record, summary, key }: DetailedResult): Result {
  return { record, summary: packSummary(summary), key };
}

export async function readerFor(
  { session, prices }: Task,
  keptTokens?: number,
): Promise<SessionReader> {
  // The ledger and the price library are slow to load, and a run from the cache needs neither.
  const { openSession } = await import("./session_reader.ts");
  return openSession(session, prices, keptTokens);
}

/** Has a reader catch up with the task's files, and sums the session up. */
export function readWith(
  reader: SessionReader,
  { session, prices, filter, overlap }: Task,
): DetailedResult {
  const record = reader.read(session.files);
  const selection = { ...withoutOverlap(filter), ...overlap };
  // This period wants none of it. Another period is most likely to want all of it.
  if (!hasReplies(record, selection)) selection.filter = ALL_TIME;
  const key = summaryCacheKey(record, selection, prices);
  return { record, key, ...reader.analyse(selection) };
}
