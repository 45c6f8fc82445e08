/** What was worked out of transcripts, for as long as they stay the same: in memory, and on disk. */
import type { CacheFolder } from "./folder.ts";
import type { Cache, Key, Stamped } from "./types.ts";

/** With no folder, and once it is closed, the cache is in memory alone. */
export async function openCache(folder?: CacheFolder): Promise<Cache> {
  let disk = folder &&
    (await import("./database.ts")).openDatabase(folder);
  const memory = new Map<string, Map<string, unknown>>();
  const nameOf = ({ path, stamp }: Stamped) => path + stamp;
  const slotsOf = (key: Key) =>
    memory.getOrInsertComputed(nameOf(key), () => new Map());
  return {
    get: <T>(key: Key, prepare = (value: T) => value) =>
      slotsOf(key).getOrInsertComputed(key.slot, () => {
        const value = disk?.get<T>(key);
        return value && prepare(value);
      }) as T | undefined,
    set(key, value, lasting = true) {
      slotsOf(key).set(key.slot, value);
      if (lasting) disk?.set(key, value);
    },
    keepOnly(places, current) {
      const names = new Set(current.map(nameOf));
      for (const name of memory.keys()) {
        if (!names.has(name)) memory.delete(name);
      }
      disk?.keepOnly(places, current);
    },
    close() {
      disk?.close();
      disk = undefined;
    },
  };
}
