/** Writing files that only the user can read, with no grant but write. */
import { jsonLines } from "../base/json_lines.ts";
import { dirname } from "../system/paths.ts";

export const PRIVATE_FOLDER: Deno.MkdirOptions = {
  recursive: true,
  mode: 0o700,
};

/** A file that records are added to. */
export interface Appender {
  /**
   * Adds the records that `make` returns. `intact` is true if the file holds just
   * what this appender wrote, and false at first or after a failed write or a deletion.
   */
  add(make: (intact: boolean) => Iterable<unknown>): Promise<void>;
}

export function encodeRecords(
  records: Iterable<unknown>,
): ReadableStream<Uint8Array> {
  return jsonLines(records).pipeThrough(new TextEncoderStream());
}

/**
 * Makes a new file, and removes it again if the write fails. It is written in
 * place, since renaming a finished file would need a read grant.
 */
export async function createFile(
  path: string,
  content: ReadableStream<Uint8Array>,
): Promise<void> {
  const file = await openNew(path);
  try {
    await content.pipeTo(file.writable);
  } catch (error) {
    await Deno.remove(path).catch(() => {});
    throw error;
  }
}

/** The file is made at the first `add`, and again if it is deleted. */
export function createAppender(path: string): Appender {
  let made = false;
  /** Its length after the last write, or undefined if that one failed. */
  let length: number | undefined;
  let queue = Promise.resolve();

  async function open(): Promise<Deno.FsFile> {
    try {
      if (made) return await Deno.open(path, { write: true });
    } catch (error) {
      if (!(error instanceof Deno.errors.NotFound)) throw error;
    }
    length = undefined;
    const file = await openNew(path);
    made = true;
    return file;
  }

  async function add(make: (intact: boolean) => Iterable<unknown>) {
    using file = await open();
    const start = file.seekSync(0, Deno.SeekMode.End);
    const intact = start === length;
    length = undefined;
    let end = start;
    const counter = new TransformStream<Uint8Array, Uint8Array>({
      // The file may end in half a line, which must not spoil the next.
      start(output) {
        if (!start || intact) return;
        output.enqueue(new TextEncoder().encode("\n"));
        end++;
      },
      transform(bytes, output) {
        output.enqueue(bytes);
        end += bytes.length;
      },
    });
    try {
      const content = encodeRecords(make(intact)).pipeThrough(counter);
      await content.pipeTo(file.writable);
    } catch (error) {
      await Deno.truncate(path, start).catch(() => {});
      throw error;
    }
    length = end;
  }

  return {
    add(make) {
      const added = queue.then(() => add(make));
      queue = added.catch(() => {});
      return added;
    },
  };
}

/** Never opens an existing file or link. Makes the folder again if it is gone. */
async function openNew(path: string): Promise<Deno.FsFile> {
  const open = () =>
    Deno.open(path, { write: true, createNew: true, mode: 0o600 });
  try {
    return await open();
  } catch (error) {
    if (!(error instanceof Deno.errors.NotFound)) throw error;
    await Deno.mkdir(dirname(path), PRIVATE_FOLDER);
    return await open();
  }
}
