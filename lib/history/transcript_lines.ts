/** Reading a transcript a line at a time, also while it is being written. */
import { concat } from "@std/bytes/concat";
import {
  TRANSCRIPT_GARBAGE_BYTES,
  TRANSCRIPT_LINE_BYTES,
  TRANSCRIPT_MARK_BYTES,
  TRANSCRIPT_READ_BYTES,
} from "../../limits.ts";
import { fileTrouble } from "../base/text.ts";
import { maybeCollectGarbage } from "../base/garbage.ts";
import { isReadFault } from "./transcript_files.ts";

export interface Lines {
  /**
   * Calls `take` with each line that was added up to byte `end` since the last call,
   * or with undefined for one that is damaged or too long, until `take` gives true.
   */
  read(take: (value: unknown) => boolean | void, end: number): void;
  /** Whether the file still holds what was last read of it. */
  canGoOn(): boolean;
  /** Whether the file ends inside a line, which may yet be finished. */
  isCutOff(): boolean;
  /** Why it could not be read. */
  fault?: string;
}

const NEWLINE = 0x0a;
const decoder = new TextDecoder();
const buffer = new Uint8Array(TRANSCRIPT_READ_BYTES);

/** `position` is the byte to start at, and `step` how many to read at a time. */
export function followLines(
  path: string,
  position = 0,
  step = buffer.length,
): Lines {
  /** The last bytes that were read, by which a rewritten file is told from one that grew. */
  let lastBytes = new Uint8Array();
  /** The start of a line that has not ended yet. It is dropped once it is too long. */
  let held: Uint8Array[] = [];
  let heldBytes = 0;

  function textUpTo(end: Uint8Array): string | undefined {
    if (heldBytes + end.length > TRANSCRIPT_LINE_BYTES) return undefined;
    return decoder.decode(held.length ? concat([...held, end]) : end);
  }

  /** The lines that end in a chunk. */
  function linesIn(chunk: Uint8Array): (string | undefined)[] {
    const [first, last] = [chunk.indexOf(NEWLINE), chunk.lastIndexOf(NEWLINE)];
    const lines = first < 0 ? [] : [textUpTo(chunk.subarray(0, first))].concat(
      decoder.decode(chunk.subarray(first, last)).split("\n"),
    );
    if (first >= 0) [held, heldBytes] = [[], 0];
    heldBytes += chunk.length - last - 1;
    if (heldBytes > TRANSCRIPT_LINE_BYTES) held = [];
    else held.push(chunk.slice(last + 1));
    return lines;
  }

  function read(take: (value: unknown) => boolean | void, end: number): void {
    if (position >= end) return;
    using file = Deno.openSync(path);
    file.seekSync(position, Deno.SeekMode.Start);
    const room = () => buffer.subarray(0, Math.min(step, end - position));
    for (let length; (length = file.readSync(room()));) {
      position += length;
      lastBytes = buffer.slice(
        Math.max(0, length - TRANSCRIPT_MARK_BYTES),
        length,
      );
      maybeCollectGarbage(length, TRANSCRIPT_GARBAGE_BYTES);
      for (const text of linesIn(buffer.subarray(0, length))) {
        if (text?.trim() !== "" && take(parsed(text))) return;
      }
    }
    // The last line needs no line end to be whole.
    const rest = textUpTo(new Uint8Array());
    const last = parsed(rest);
    if (last === undefined && rest?.trim() !== "") return;
    [held, heldBytes] = [[], 0];
    if (last !== undefined) take(last);
  }

  function holdsLastBytes(): boolean {
    using file = Deno.openSync(path);
    const found = new Uint8Array(lastBytes.length);
    file.seekSync(position - found.length, Deno.SeekMode.Start);
    file.readSync(found);
    return found.every((byte, at) => byte === lastBytes[at]);
  }

  /** Only the system's errors have a code. */
  function attempt<T>(work: () => T): T | undefined {
    try {
      return work();
    } catch (error) {
      if (!Object.hasOwn(error as Error, "code")) throw error;
      if (isReadFault(error)) lines.fault = fileTrouble(error);
      return undefined;
    }
  }

  const lines: Lines = {
    read: (take, end) => attempt(() => read(take, end)),
    canGoOn: () => !lines.fault && Boolean(attempt(holdsLastBytes)),
    isCutOff: () => heldBytes > 0,
  };
  return lines;
}

function parsed(text = ""): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
