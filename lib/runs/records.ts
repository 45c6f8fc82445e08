/** Reading JSON Lines, also from a file that is damaged or still growing. */
import { JsonParseStream } from "@std/json";
import { FILE_BYTES, MARK_BYTES, MIB, READ_BYTES } from "../../limits.ts";
import { BadInput, splitRecords, tryJson } from "../base/json.ts";
import { Unreadable } from "./unreadable.ts";

/** The value of each text, or undefined for one that is not JSON. */
export async function parseRecords(texts: string[]): Promise<unknown[]> {
  const values: unknown[] = [];
  const records = texts.filter((text) => text.trim());
  // A damaged record ends the stream, so a new one takes up after it.
  while (values.length < records.length) {
    const parsed = ReadableStream.from(records.slice(values.length))
      .pipeThrough(new JsonParseStream());
    try {
      for await (const value of parsed) values.push(value);
    } catch {
      values.push(undefined);
    }
  }
  return values;
}

/** Follows a file that is only ever added to, from byte `position` on. */
export function followLog(path: string, position = 0) {
  let decoder = new TextDecoder();
  let unfinished = "";
  /** The last bytes that were read, by which to tell that the file is still the same. */
  let mark = new Uint8Array();

  async function* newText(): AsyncGenerator<string> {
    using file = await Deno.open(path);
    // Not `stat`, which is denied in a folder that was granted through a link.
    const size = await file.seek(0, Deno.SeekMode.End);
    const found = new Uint8Array(mark.length);
    await file.seek(position - mark.length, Deno.SeekMode.Start);
    await file.read(found);
    if (size < position || found.some((byte, at) => byte !== mark[at])) {
      // It was deleted or cut short, and begun again.
      [position, unfinished, decoder] = [0, "", new TextDecoder()];
      mark = new Uint8Array();
      await file.seek(0, Deno.SeekMode.Start);
    }
    const buffer = new Uint8Array(Math.min(READ_BYTES, size - position));
    for (let length; position < size && (length = await file.read(buffer));) {
      position += length;
      mark = buffer.slice(Math.max(0, length - MARK_BYTES), length);
      yield decoder.decode(buffer.subarray(0, length), { stream: true });
    }
  }

  async function* records(): AsyncGenerator<unknown> {
    let grew = false;
    for await (const text of newText()) {
      grew = true;
      unfinished += text;
      if (unfinished.length > FILE_BYTES) {
        unfinished = "";
        throw new BadInput(`has a record of over ${FILE_BYTES / MIB} MiB`);
      }
      if (!text.includes("\n")) continue;
      const texts = splitRecords(unfinished);
      unfinished = texts.pop()!;
      yield* await parseRecords(texts);
    }
    const last = grew ? tryJson(unfinished) : undefined;
    if (last === undefined) return;
    unfinished = "";
    yield last;
  }

  return {
    /**
     * Yields the records added since the last call, with undefined for a damaged
     * one. A missing file has none. Throws a `BadInput` if the file cannot be read.
     */
    async *added(): AsyncGenerator<unknown> {
      try {
        // `flat` lets in a file whose records were gathered into one list.
        for await (const record of records()) yield* [record].flat();
      } catch (error) {
        // A link that leads nowhere is not a missing file.
        const isThere = await Deno.lstat(path).catch(() => null);
        if (error instanceof Deno.errors.NotFound && !isThere?.isSymlink) {
          return;
        }
        if (error instanceof BadInput) throw error;
        throw new Unreadable(error);
      }
    },
    /** Whether the file ends inside a record, which may yet be finished. */
    isCutOff: () => unfinished.trim() !== "",
  };
}
