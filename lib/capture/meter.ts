import { CLIENT_LEFT } from "../base/status.ts";
import { FORMAT } from "../sizing/report.ts";
import type { Bytes } from "../proxy/body.ts";
import type { ReplyHead } from "./traffic.ts";
import type { UsageLine } from "../runs/schemas.ts";
import { createReplyContent } from "./reply_content.ts";
import { readUsage, type ReplyFacts } from "./usage.ts";

/** What a usage line needs to know of its request. */
export interface SavedRequest {
  n: number;
  model: string;
  started: number;
  dryRun: boolean;
  /** The server keeps its reply, so the next request will not repeat that. */
  inThread: boolean;
}

/** Follows the reply to one saved request. */
export interface Meter {
  head(head: ReplyHead): void;
  chunk(bytes: Bytes): void;
  /** The usage line, or null if no reply began. */
  end(whole: boolean, ms: number): Promise<UsageLine | null>;
}

export function createMeter(
  { n, model, started, dryRun, inThread }: SavedRequest,
): Meter {
  const content = inThread ? createReplyContent() : undefined;
  const { readable, writable } = new TransformStream<Bytes, Bytes>();
  const feed = writable.getWriter();
  // The reader stops early on a reply that it cannot use.
  const ignore = () => {};
  let reply: { status: number; facts: Promise<ReplyFacts> } | undefined;
  return {
    head(head) {
      const facts = readUsage(head, readable, content?.add);
      reply = { status: head.status, facts };
    },
    chunk: (bytes) => void feed.write(bytes).catch(ignore),
    async end(whole, ms) {
      if (!reply) return null;
      feed.close().catch(ignore);
      const facts = await reply.facts;
      return {
        type: "usage",
        format: FORMAT,
        request: n,
        status: reply.status,
        model: facts.model || model || null,
        started: new Date(started).toISOString(),
        total_ms: ms,
        complete: reply.status !== CLIENT_LEFT && (facts.finished ?? whole),
        usage: facts.usage,
        cache_miss_reason: facts.missReason,
        uncharged: facts.uncharged,
        dry_run: dryRun || undefined,
        thread_reply: content?.message(),
      };
    },
  };
}
