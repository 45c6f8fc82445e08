import { delay } from "@std/async/delay";
import { UPLINK } from "../../limits.ts";

/**
 * Makes counts give way to real requests. On a slow connection, counts are
 * uploaded one at a time with gaps between them, and none starts while a real
 * request is being uploaded. On a fast one, nothing waits.
 */
export interface Uplink {
  /** Notes a real request. Call the result when its reply begins. */
  request(bytes: number): () => void;
  /** Resolves when a count may be sent. Call the result if it succeeds. */
  count(bytes: number, stop: AbortSignal): Promise<() => void>;
  /** No more real requests will come, so nothing need wait. */
  release(): void;
}

export function createUplink(): Uplink {
  const released = new AbortController();
  const uploading = new Set<Promise<void>>();
  const samples: { bytes: number; ms: number }[] = [];
  let roundTrip: number | undefined;
  let queue = Promise.resolve();

  /** Returns the upload speed in bytes a millisecond, or undefined until counts have shown it. */
  function speed(): number | undefined {
    if (roundTrip === undefined || !samples.length) return undefined;
    return Math.max(
      ...samples.map(({ bytes, ms }) => bytes / Math.max(0, ms - roundTrip!)),
    );
  }

  function uploadMs(bytes: number, speed = Infinity): number {
    return speed < UPLINK.fast ? bytes / speed : 0;
  }

  async function pause(ms: number, until: AbortSignal): Promise<void> {
    if (ms < 1) return;
    const signal = AbortSignal.any([until, released.signal]);
    await delay(ms, { signal }).catch(() => {});
  }

  function note(bytes: number, ms: number): void {
    if (bytes < UPLINK.tinyBytes) roundTrip = Math.min(ms, roundTrip ?? ms);
    if (bytes > UPLINK.largeBytes) samples.push({ bytes, ms });
    if (samples.length > UPLINK.samples) samples.shift();
  }

  return {
    request(bytes) {
      const ms = uploadMs(bytes, speed() ?? UPLINK.assumed);
      const replied = new AbortController();
      const upload = pause(ms, replied.signal);
      uploading.add(upload);
      upload.then(() => uploading.delete(upload));
      return () => replied.abort();
    },

    async count(bytes, stop) {
      const turn = queue.then(async () => void await Promise.all(uploading));
      queue = turn.then(() =>
        pause(uploadMs(bytes, speed()) / UPLINK.share, stop)
      );
      await turn;
      const began = performance.now();
      return () => note(bytes, performance.now() - began);
    },

    release: () => released.abort(),
  };
}
