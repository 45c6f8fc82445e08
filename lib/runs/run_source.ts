/** A run's files as turns for the ledger. */
import type { Reply, Turn } from "../ledger/turn.ts";
import { Failure } from "../base/exit.ts";
import { BadInput, type Json } from "../base/json.ts";
import { plural } from "../base/text.ts";
import { checkRequest } from "../prompt/prompt.ts";
import { join } from "../system/paths.ts";
import { bodyParser } from "./body_parser.ts";
import { readReportFile, readText, sizeOf } from "./files.ts";
import { type PackReader, readPack } from "./pack/reader.ts";
import { followLog } from "./records.ts";
import {
  type FileKind,
  fileName,
  numbersOf,
  type RunFile,
} from "./run_files.ts";
import { filesOfRun } from "./runs.ts";
import { NewerFormat, readReply } from "./schemas.ts";
import { createServerThreads } from "./server_threads.ts";
import { Unreadable } from "./unreadable.ts";

/** The usage file of a run cannot be read. */
export class UnreadableRun extends Failure {}

export interface RunSource {
  /** What was added since the last call. Throws an `UnreadableRun`, or a `Failure` for a newer format. */
  turns(): AsyncGenerator<Turn>;
  /** What is left out, and why. A fault is removed when its file turns out to be whole. */
  faults: Set<string>;
}

/** Opens a run that `listRuns` has named. Nothing is read before `turns`. */
export function openRun(dir: string, run: string): RunSource {
  const faults = new Set<string>();
  const faultOf = new Map<string, string>();
  const nameOf = (kind: FileKind, n = 0) => fileName({ kind, run, n });
  const usage = followLog(join(dir, nameOf("usage")));
  const parseBody = bodyParser();
  const threads = createServerThreads();
  /** Replies wait here until their request's body has been handed out. */
  const replies = new Map<number, Reply>();
  /** By file name: the size at which reading it failed, or true once it is read. */
  const tried = new Map<string, number | true>();
  let usageRecords = 0;
  /** The highest request that has been handed out as a turn. */
  let lastRequest = 0;
  let pack: PackReader | undefined;
  let missingFromPack = 0;

  /** Replaces the fault of `subject`, or clears it if there is no text. */
  function setFault(subject: string, text?: string | false): void {
    faults.delete(faultOf.get(subject) ?? "");
    if (!text) return;
    faultOf.set(subject, text);
    faults.add(text);
  }

  function leaveOut(name: string, error: unknown): void {
    if (error instanceof NewerFormat) {
      throw new Failure(`${name} ${error.message}`);
    }
    if (!(error instanceof BadInput)) throw error;
    setFault(name, `${name} ${error.message}, so it is left out`);
  }

  /** Reads a file once. One that could not be read is tried again when it has grown. */
  async function readOnce<T>(
    name: string,
    read: (path: string) => Promise<T>,
  ): Promise<T | undefined> {
    if (tried.get(name) === true) return undefined;
    const path = join(dir, name);
    const size = sizeOf(path);
    if (tried.get(name) === size) return undefined;
    try {
      const value = await read(path);
      tried.set(name, true);
      setFault(name);
      return value;
    } catch (error) {
      tried.set(name, size);
      leaveOut(name, error);
    }
  }

  async function readReplies(): Promise<void> {
    const name = nameOf("usage");
    const damaged = (record: number) =>
      `record ${record} of ${name} is cut off or is no usage line, so it is left out`;
    setFault("usage end");
    try {
      for await (const record of usage.added()) {
        const reply = readReply(record);
        usageRecords++;
        if (reply) {
          replies.set(reply.request, reply);
          threads.addReply(reply.request, reply.thread_reply);
        } else faults.add(damaged(usageRecords));
      }
    } catch (error) {
      // Without it the run would seem to have cost nothing.
      if (error instanceof Unreadable) {
        throw new UnreadableRun(`${join(dir, name)} ${error.message}`);
      }
      leaveOut(name, error);
    }
    setFault("usage end", usage.isCutOff() && damaged(usageRecords + 1));
  }

  /**
   * Lists the run's files. A listing can miss a file that is made meanwhile and
   * still show a later one, so a second listing fills any such gap.
   */
  function listFiles(): RunFile[] {
    const files = filesOfRun(dir, run);
    const highest = files.findLast(({ kind }) => kind !== "lost")?.n ?? 0;
    if (highest <= lastRequest) return files;
    return filesOfRun(dir, run)
      .filter(({ kind, n }) => kind === "lost" || n <= highest);
  }

  /** A turn with the body, if there is one, and with what else has come for its request. */
  async function turnFor(
    request: number,
    hasReport: boolean,
    body?: Json,
  ): Promise<Turn> {
    const counts = hasReport
      ? await readOnce(nameOf("report", request), readReportFile)
      : undefined;
    // In a run that goes on, the reply can have come since the others were read.
    if (body && threads.awaitsReply(body)) await readReplies();
    body &&= threads.restore(request, body);
    setFault("threads", threads.fault());
    const reply = replies.get(request);
    replies.delete(request);
    return { request, body, reply, counts };
  }

  /** `numbers` are the requests that have a body, a report or a reply, in order. */
  async function* fileTurns(
    numbers: number[],
    reported: Set<number>,
  ): AsyncGenerator<Turn> {
    for (const request of numbers) {
      const isNew = request > lastRequest;
      const body = isNew
        ? await readOnce(
          nameOf("request", request),
          async (path) => checkRequest(parseBody(await readText(path))),
        )
        : undefined;
      const turn = await turnFor(request, reported.has(request), body);
      // The newest file may be cut off only because it is still being written.
      if (isEmpty(turn) && (!isNew || request === numbers.at(-1))) continue;
      lastRequest = Math.max(lastRequest, request);
      yield turn;
    }
  }

  async function* packTurns(
    pack: PackReader,
    numbers: number[],
    reported: Set<number>,
  ): AsyncGenerator<Turn> {
    const name = nameOf("pack");
    let next = 0;

    /** The turns below `limit` for which the pack has no body, or has given it already. */
    async function* turnsBelow(limit: number): AsyncGenerator<Turn> {
      for (; numbers[next] < limit; next++) {
        const request = numbers[next];
        const turn = await turnFor(request, reported.has(request));
        if (isEmpty(turn)) continue;
        if (request > lastRequest) {
          lastRequest = request;
          setFault(
            "missing",
            `${name} was cut off or deleted: it lacks ${
              plural(++missingFromPack, "request")
            } that the run made`,
          );
        }
        yield turn;
      }
    }

    function readOrLeaveOut<T>(subject: string, read: () => T): T | undefined {
      try {
        return read();
      } catch (error) {
        leaveOut(`${subject} in ${name}`, error);
      }
    }

    try {
      for await (const packed of pack.added()) {
        const { request } = packed;
        if (packed.type === "counts") {
          const counts = readOrLeaveOut(
            `the report of request ${request}`,
            () => packed.counts(true),
          );
          if (counts && request <= lastRequest) yield { request, counts };
        } else if (request > lastRequest) {
          yield* turnsBelow(request);
          lastRequest = request;
          const body = readOrLeaveOut(
            `request ${request}`,
            () => checkRequest(packed.body()),
          );
          yield await turnFor(request, reported.has(request), body);
        }
      }
      const fault = pack.fault();
      setFault(name, fault && `${name} ${fault}`);
    } catch (error) {
      leaveOut(name, error);
    }
    yield* turnsBelow(Infinity);
  }

  async function* turns(): AsyncGenerator<Turn> {
    // Replies first: the request of each is then sure to be on disk.
    await readReplies();
    const files = listFiles();
    const lost = numbersOf(files, "lost").at(-1);
    setFault(
      "lost",
      lost !== undefined &&
        `the disk was full or not writable, so ${
          plural(lost, "request")
        } could not be saved and ${lost === 1 ? "is" : "are"} in no figure`,
    );

    const saved = numbersOf(files, "request");
    const reported = new Set(numbersOf(files, "report"));
    const numbers = [...new Set([...saved, ...reported, ...replies.keys()])]
      .filter((n) => n > 0).sort((a, b) => a - b);
    if (files.some(({ kind }) => kind === "pack")) {
      pack ??= readPack(join(dir, nameOf("pack")));
    }
    yield* pack
      ? packTurns(pack, numbers, reported)
      : fileTurns(numbers, reported);
  }

  return { turns, faults };
}

function isEmpty({ body, reply, counts }: Turn): boolean {
  return !body && !reply && !counts;
}
