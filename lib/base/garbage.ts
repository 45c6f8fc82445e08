import { GARBAGE_BYTES } from "../../limits.ts";

let uncollected = 0;

/**
 * Notes that copies of so many bytes are no longer needed. Left to itself, V8
 * would keep several copies of a large request.
 */
export function maybeCollectGarbage(
  bytes: number,
  limit: number = GARBAGE_BYTES,
): void {
  uncollected += bytes;
  if (uncollected < limit) return;
  uncollected = 0;
  collectGarbage();
}

/** Does nothing without `--expose-gc`. */
export function collectGarbage(): void {
  Reflect.get(globalThis, "gc")?.();
}
