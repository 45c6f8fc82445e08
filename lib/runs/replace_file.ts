/** Writing a file whole or not at all, where an earlier one may be in its place. */
import { isGranted } from "../sandbox/grants.ts";
import { dirname, join } from "../system/paths.ts";

/** A file to write, and where it is kept until it is whole. */
export interface Destination {
  path: string;
  /** Unset if the grants do not allow one. */
  draft?: string;
}

/** Names the draft in advance, so that a job can be granted just these two files. */
export function destinationAt(path: string): Destination {
  const name = `.claudetto-capture-${crypto.randomUUID().slice(0, 8)}.tmp`;
  const draft = join(dirname(path), name);
  const mayRename = isGranted("read", draft) && isGranted("write", draft) &&
    isGranted("read", path);
  return { path, draft: mayRename ? draft : undefined };
}

/** Writes a file that only the user can read. If that fails, the earlier one is still there. */
export async function replaceFile(
  { path, draft }: Destination,
  bytes: Uint8Array,
): Promise<void> {
  if (draft === undefined) return replaceInPlace(path, bytes);
  await writeNew(draft, bytes);
  await Deno.rename(draft, path).catch(async (error) => {
    await Deno.remove(draft);
    throw error;
  });
}

/** Keeps the earlier file in memory, to restore it on failure. A file that cannot be read is not replaced. */
async function replaceInPlace(path: string, bytes: Uint8Array): Promise<void> {
  const earlier = await Deno.readFile(path).catch(() => null);
  if (earlier) await Deno.remove(path);
  await writeNew(path, bytes).catch(async (error) => {
    if (earlier) await writeNew(path, earlier);
    throw error;
  });
}

/** Never opens an existing file or link. Removes the new file if the write fails. */
async function writeNew(path: string, bytes: Uint8Array): Promise<void> {
  try {
    await Deno.writeFile(path, bytes, { createNew: true, mode: 0o600 });
    // Some file systems find only now that they have no room.
    using file = await Deno.open(path, { write: true });
    await file.sync();
  } catch (error) {
    const isOurs = !(error instanceof Deno.errors.AlreadyExists);
    if (isOurs) await Deno.remove(path).catch(() => {});
    throw error;
  }
}
