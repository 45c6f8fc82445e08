import { MIB, SIZING_TRIES, UNSIZED_BYTES } from "../../limits.ts";
import { asJson, asText, BadInput } from "../base/json.ts";
import { fileTrouble, messageOf } from "../base/text.ts";
import { readPrompt } from "../prompt/prompt.ts";
import type { Link } from "../sandbox/link.ts";
import type { Count } from "../sizing/counting.ts";
import { buildReport, reportWarnings } from "../sizing/report.ts";
import {
  CONTINUED_THREAD,
  continuesThread,
  newLearnedCounts,
  size,
  type SizeOptions,
  type Sizing,
} from "../sizing/size.ts";
import type { Folder } from "../runs/folder.ts";

/** A saved request, and the way to count with its own headers. */
export interface Offer {
  n: number;
  body: unknown;
  bytes: number;
  count: Count;
}

export type SizerNotice =
  /** How many requests are being sized or waiting for it. */
  | { type: "queued"; requests: number }
  | { type: "sized"; sizing: Sizing };

/**
 * Sizes the first request with tools, or all requests, one after another.
 * The first one's report is the run's main one, which is printed. If the
 * upstream fails during it, the next request with tools takes its place.
 */
export function createSizer(
  sizesAll: boolean,
  folder: Folder,
  link: Link<SizerNotice>,
) {
  const learned = newLearnedCounts();
  let queue = Promise.resolve();
  const queued = { requests: 0, bytes: 0 };
  let triesLeft = SIZING_TRIES;
  let printed: Sizing | undefined;
  let first: Sizing | undefined;

  async function sizeOne({ n, body, count }: Offer): Promise<void> {
    const isMain = hasTools(body) && triesLeft > 0;
    if (!isMain && !sizesAll) return;
    const sizing = await sizeBody(body, {
      count,
      learned,
      frugal: !isMain,
      onProgress(done, total) {
        if (isMain) link.say({ type: "progress", done, total });
      },
    });
    const { report, failure, isWorthRetrying } = sizing;
    // A credential can be renewed at any time, so its refusal uses up no try.
    if (isMain && failure?.why !== "credential") {
      triesLeft = isWorthRetrying ? triesLeft - 1 : 0;
    }
    const failedAsBefore = failure && failure.error === printed?.failure?.error;
    const shouldPrint = isMain && !failedAsBefore;
    // A second try at an upstream that cannot count has nothing to add.
    if (!sizesAll && !shouldPrint && failure?.why === "unusable") return;

    const saving = shouldPrint
      ? folder.saveMainReport(n, report)
      : folder.saveReport(n, sizing);
    await saving.catch((error) =>
      link.warn(`cannot save a report: ${fileTrouble(error)}`)
    );
    reportWarnings(report).forEach(link.warn);
    first ??= sizing;
    if (!shouldPrint) return;
    printed = sizing;
    link.say({ type: "sized", sizing });
  }

  function updateQueued(change: number, { bytes }: Offer): void {
    queued.requests += change;
    queued.bytes += change * bytes;
    link.say({ type: "queued", requests: queued.requests });
  }

  return {
    /** Queues the request, if it is one to size. */
    offer(request: Offer): void {
      const { body, bytes } = request;
      if (continuesThread(asJson(body))) {
        link.warn(`a request is not sized: ${CONTINUED_THREAD}`);
      }
      // One request may wait behind the running sizing, in case that one fails.
      if (!sizesAll && (!triesLeft || !hasTools(body) || queued.requests > 1)) {
        return;
      }
      if (queued.requests && queued.bytes + bytes > UNSIZED_BYTES) {
        return link.warn(
          `counting is ${
            UNSIZED_BYTES / MIB
          } MiB behind, so some requests get no report`,
        );
      }
      updateQueued(1, request);
      queue = queue.then(() => sizeOne(request))
        .catch((error) => link.warn(`sizing failed: ${messageOf(error)}`))
        .finally(() => updateQueued(-1, request));
    },

    /** Resolves when all that was queued has its report. */
    async finish(): Promise<void> {
      await queue;
      if (first && !printed) link.say({ type: "sized", sizing: first });
    },
  };
}

function hasTools(body: unknown): boolean {
  const { tools } = asJson(body);
  return Array.isArray(tools) && tools.length > 0;
}

/** Sizes a body. If it is no request, the report says why. */
async function sizeBody(body: unknown, options: SizeOptions): Promise<Sizing> {
  try {
    return await size(readPrompt(body), options);
  } catch (fault) {
    if (!(fault instanceof BadInput)) throw fault;
    const error = `the body ${fault.message}`;
    const model = asText(asJson(body).model) || null;
    return {
      report: buildReport({ model, full: null, fixes: [], error }, []),
      failure: { why: "refused", error },
      isWorthRetrying: true,
      contents: new Map(),
    };
  }
}
