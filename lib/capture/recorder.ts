import { asJson, asText, TooDeep } from "../base/json.ts";
import { fileTrouble } from "../base/text.ts";
import { droppedHint } from "../proxy/dropped.ts";
import type { Upstream } from "../proxy/upstream.ts";
import type { Link } from "../sandbox/link.ts";
import { type FolderOptions, openFolder } from "../runs/folder.ts";
import { type CleanBody, cleanBody } from "./clean_body.ts";
import { createCount } from "./count.ts";
import { maybeCollectGarbage } from "../base/garbage.ts";
import { createMeter, type Meter } from "./meter.ts";
import { createSecrets, credentialsIn } from "./redact.ts";
import { createSizer, type SizerNotice } from "./sizer.ts";
import type { Backlog, RequestSeen, Traffic } from "./traffic.ts";
import { createUplink } from "./uplink.ts";

export interface RecorderOptions extends FolderOptions {
  upstream: Upstream;
  passHeaders: string[];
  dryRun: boolean;
  sizes: "none" | "first" | "all";
  /** The port on which the server's traffic arrives. */
  traffic: MessagePort;
}

/** `done` says how many requests came, and how many of them are on disk. */
export type RecorderNotice =
  | SizerNotice
  | { type: "done"; seen: number; saved: number };

/** The job that saves requests and usage, and has requests sized. */
export async function run(
  options: RecorderOptions,
  link: Link<RecorderNotice>,
): Promise<void> {
  const { out, upstream, passHeaders, dryRun, sizes, traffic } = options;
  const stop = new AbortController();
  link.ordered("abort").then(() => stop.abort());
  const folder = await openFolder(options, link.warn).catch((error) => {
    throw new Error(
      `cannot write in ${out}: ${
        fileTrouble(error)
      }. Choose another folder with --out`,
    );
  });
  const sizer = createSizer(sizes === "all", folder, link);
  const secrets = createSecrets();
  const hint = droppedHint(link.warn);
  const uplink = createUplink();
  const meters = new Map<number, Meter>();
  const requests = { seen: 0, saved: 0 };

  async function save(
    { id, started, query, headers, withheld, bytes }: RequestSeen,
  ): Promise<void> {
    requests.seen++;
    let clean: CleanBody;
    try {
      clean = cleanBody(bytes, secrets);
    } catch (error) {
      const why = error instanceof TooDeep ? error.message : "is not JSON";
      return link.warn(`a request body ${why}, so it is not saved`);
    }
    const n = await folder.saveRequest(clean.line);
    requests.saved++;
    const model = asText(asJson(clean.value).model);
    const inThread = Boolean(asJson(clean.value).thread);
    meters.set(id, createMeter({ n, model, started, dryRun, inThread }));
    if (sizes === "none") return;
    const count = createCount({
      ...{ upstream, query, headers, secrets, uplink, stop: stop.signal },
      onReply: (reply) => hint(withheld, reply),
    });
    sizer.offer({ n, body: clean.value, bytes: bytes.length, count });
  }

  async function record(
    event: Exclude<Traffic, { type: "close" | "other" }>,
  ): Promise<void> {
    if (event.type === "request") return save(event);
    const meter = meters.get(event.id);
    if (event.type === "head") return meter?.head(event.head);
    if (event.type === "chunk") return meter?.chunk(event.bytes);
    meters.delete(event.id);
    const line = await meter?.end(event.whole, event.ms);
    if (line) await folder.addUsage(secrets.redactJson(line));
  }

  /** For each request under way, the function that tells the uplink that its upload is over. */
  const uploads = new Map<number, () => void>();

  /** Does the work that cannot wait until the earlier events are on disk. */
  function noteAtOnce(event: Traffic): void {
    if ("headers" in event) {
      secrets.add(credentialsIn(event.headers, passHeaders, upstream));
    }
    if (event.type === "request" && sizes !== "none") {
      uploads.set(event.id, uplink.request(event.bytes.length));
    } else if (event.type === "head") {
      uploads.get(event.id)?.();
      uploads.delete(event.id);
    } else if (event.type === "close") uplink.release();
  }

  const events = new ReadableStream<Traffic>({
    start(controller) {
      traffic.onmessage = ({ data }: MessageEvent<Traffic[]>) => {
        data.forEach(noteAtOnce);
        data.forEach((event) => controller.enqueue(event));
      };
    },
  });
  link.say({ type: "ready" });
  for await (const event of events.values({ preventCancel: true })) {
    if (event.type === "close") break;
    if (event.type === "other") continue;
    const length = "bytes" in event ? event.bytes.length : 0;
    await record(event).catch((error) =>
      link.warn(
        `cannot save in ${out}: ${
          fileTrouble(error)
        }. Traffic goes on, and so will saving when it can`,
      )
    );
    const isRequest = event.type === "request";
    // The event lives on until the next one comes, so its body is freed by hand.
    if (isRequest) event.bytes.buffer.transfer(0);
    maybeCollectGarbage(length);
    const saved: Backlog = { bytes: length, requests: Number(isRequest) };
    if (length || isRequest) traffic.postMessage(saved);
  }
  await sizer.finish();
  await folder.close();
  link.say({ type: "done", ...requests });
}
