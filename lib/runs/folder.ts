/** Writing one run's files. */
import { PACK_HINT_BYTES } from "../../limits.ts";
import { type Report, reportLines } from "../sizing/report.ts";
import type { Sizing } from "../sizing/size.ts";
import {
  createAppender,
  createFile,
  encodeRecords,
  PRIVATE_FOLDER,
} from "./private_files.ts";
import { runPaths } from "./run_files.ts";

export interface FolderOptions {
  out: string;
  run: string;
  /** Whether requests and their sizes go into one pack, or each into a file. */
  pack: boolean;
}

/** A request's body on one line, with no line end. */
export interface BodyLine {
  text: string;
  /** The text in UTF-8, if the caller has that already. */
  bytes?: Uint8Array;
}

/** A write that fails throws, and leaves no partial file or line behind. */
export interface Folder {
  /** Saves a request under the next number, and returns that number. */
  saveRequest(line: BodyLine): Promise<number>;
  /** Saves the report that is printed. It is a file even where there is a pack. */
  saveMainReport(n: number, report: Report): Promise<void>;
  saveReport(n: number, sizing: Sizing): Promise<void>;
  addUsage(line: unknown): Promise<void>;
  /** Makes a last try at noting the requests that were lost. */
  close(): Promise<void>;
}

const PACK_HINT = `this run has saved over ${PACK_HINT_BYTES / 1e9} GB. ` +
  "With --pack, what one request repeats of another is saved only once";

/** Makes the folder, and throws unless a file can be made in it. */
export async function openFolder(
  { out, run, pack: usesPack }: FolderOptions,
  warn: (text: string) => void,
  hintBytes: number = PACK_HINT_BYTES,
): Promise<Folder> {
  await Deno.mkdir(out, PRIVATE_FOLDER);
  await Deno.remove(await Deno.makeTempFile({ dir: out }));

  const pathOf = runPaths(out, run);
  const usage = createAppender(pathOf("usage"));
  // Loaded on use: its hash function takes memory that other runs can do without.
  const pack = usesPack
    ? (await import("./pack/writer.ts")).createPack(
      createAppender(pathOf("pack")),
    )
    : undefined;
  /** The number of the last request that was saved. */
  let last = 0;
  let savedBytes = 0;
  const lost = { requests: 0, noted: 0 };

  async function saveFile(line: BodyLine): Promise<void> {
    const { text, bytes = new TextEncoder().encode(text) } = line;
    // The last byte goes with the line end, so a file that parses has both.
    const end = Uint8Array.of(...bytes.subarray(-1), "\n".charCodeAt(0));
    for (;; last++) {
      try {
        const content = ReadableStream.from([bytes.subarray(0, -1), end]);
        await createFile(pathOf("request", last + 1), content);
        break;
      } catch (error) {
        if (!(error instanceof Deno.errors.AlreadyExists)) throw error;
      }
    }
    const before = savedBytes;
    savedBytes += bytes.length + 1;
    if (before <= hintBytes && savedBytes > hintBytes) warn(PACK_HINT);
  }

  /** Puts the number of lost requests in the name of an empty file, since that fits on a full disk. */
  async function noteLost(): Promise<void> {
    const { requests, noted } = lost;
    if (requests === noted) return;
    try {
      await createFile(pathOf("lost", requests), encodeRecords([]));
      lost.noted = requests;
      if (noted) await Deno.remove(pathOf("lost", noted));
    } catch {
      // It is tried again after the next request.
    }
  }

  const saveMainReport = (n: number, report: Report) =>
    createFile(pathOf("report", n), encodeRecords(reportLines(report)));

  return {
    async saveRequest(line) {
      try {
        await (pack ? pack.addRequest(last + 1, line.text) : saveFile(line));
        return ++last;
      } catch (error) {
        lost.requests++;
        throw error;
      } finally {
        await noteLost();
      }
    },
    saveMainReport,
    saveReport: (n, sizing) =>
      pack ? pack.addReport(n, sizing) : saveMainReport(n, sizing.report),
    addUsage: (line) => usage.add(() => [line]),
    close: noteLost,
  };
}
