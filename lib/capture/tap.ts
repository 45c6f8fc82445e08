import {
  BATCH_MS,
  FLOOD,
  MIB,
  REPLY_BYTES,
  UNSAVED_BYTES,
} from "../../limits.ts";
import type { Watcher } from "../proxy/watcher.ts";
import type { Backlog, Traffic } from "./traffic.ts";
import { maybeCollectGarbage } from "../base/garbage.ts";

export interface Tap extends Watcher {
  /** Ends the replies still open and tells the recorder that no more will come. */
  close(): void;
  /** Passes on nothing more, so that no request waits for a recorder that has failed. */
  detach(): void;
}

/** Passes what the proxy sees to the recorder at `port`. Nothing is parsed on this side. */
export function createTap(
  port: MessagePort,
  warn: (text: string) => void,
): Tap {
  const openReplies = new Set<(whole: boolean) => void>();
  const batch: Traffic[] = [];
  let timer: ReturnType<typeof setTimeout> | undefined;
  let attached = true;
  const unsaved: Backlog = { bytes: 0, requests: 0 };
  let saved = Promise.withResolvers<void>();
  /** Bytes of the requests whose replies have ended since the last batch. */
  let forwardedBytes = 0;
  let lastId = 0;

  port.onmessage = ({ data }: MessageEvent<Backlog>) => {
    unsaved.bytes -= data.bytes;
    unsaved.requests -= data.requests;
    saved.resolve();
    saved = Promise.withResolvers();
  };

  function isFull(): boolean {
    const { bytes, requests } = unsaved;
    const limit = requests > FLOOD.requests ? FLOOD.bytes : UNSAVED_BYTES;
    return attached && bytes > limit;
  }

  function handOver(): void {
    clearTimeout(timer);
    timer = undefined;
    const events = batch.splice(0);
    const buffers = events.flatMap((event) =>
      "bytes" in event ? event.bytes.buffer : []
    );
    port.postMessage(events, buffers);
    maybeCollectGarbage(forwardedBytes);
    forwardedBytes = 0;
  }

  /** Adds an event to the batch. Its bytes are the tap's own, so they can be transferred at any time. */
  function send(traffic: Traffic): void {
    if (!attached) return;
    batch.push(traffic);
    if ("bytes" in traffic) unsaved.bytes += traffic.bytes.length;
    if (traffic.type === "request") unsaved.requests++;
    const isLast = traffic.type === "end" || traffic.type === "close";
    if (isLast) clearTimeout(timer);
    else if (timer !== undefined) return;
    timer = setTimeout(handOver, isLast ? BATCH_MS.afterReply : BATCH_MS.most);
  }

  return {
    async ready() {
      if (!isFull()) return;
      const text = "the disk is behind, so requests wait for it";
      const notice = setTimeout(warn, FLOOD.noticeMs, text);
      while (isFull()) await saved.promise;
      clearTimeout(notice);
    },

    request(sent) {
      const id = ++lastId;
      const began = performance.now();
      const { length: sentBytes } = sent.bytes;
      let length = 0;
      send({ type: "request", id, started: Date.now(), ...sent });
      const end = (whole: boolean) => {
        if (!openReplies.delete(end)) return;
        forwardedBytes += sentBytes;
        const ms = Math.round(performance.now() - began);
        send({ type: "end", id, whole: whole && length <= REPLY_BYTES, ms });
      };
      openReplies.add(end);
      return {
        head(status, headers) {
          const contentType = headers.get("content-type");
          const encoding = headers.get("content-encoding");
          send({ type: "head", id, head: { status, contentType, encoding } });
        },
        chunk(bytes) {
          if (length > REPLY_BYTES) return;
          length += bytes.length;
          if (length <= REPLY_BYTES) return send({ type: "chunk", id, bytes });
          warn(
            `a reply is over ${
              REPLY_BYTES / MIB
            } MiB; usage past that is not read`,
          );
        },
        end,
      };
    },

    other: (headers) => send({ type: "other", headers }),

    close() {
      openReplies.forEach((end) => end(false));
      send({ type: "close" });
    },

    detach() {
      attached = false;
      saved.resolve();
    },
  };
}
