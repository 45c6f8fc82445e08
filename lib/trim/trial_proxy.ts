/** The confined job of `trim`: a dry-run proxy that sizes a trial's prompt, and never answers it. */
import { type Sample, sampleOf } from "./sample.ts";
import { asJson, asList, asText, tryJson } from "../base/json.ts";
import { messageOf } from "../base/text.ts";
import { createCount } from "../capture/count.ts";
import { createSecrets, credentialsIn } from "../capture/redact.ts";
import { readPrompt } from "../prompt/prompt.ts";
import { createHandler } from "../proxy/handler.ts";
import { Refusal } from "../proxy/refusal.ts";
import type { Upstream } from "../proxy/upstream.ts";
import type { Sent } from "../proxy/watcher.ts";
import type { Link } from "../sandbox/link.ts";
import { newLearnedCounts, size } from "../sizing/size.ts";

export interface TrialProxyOptions {
  upstream: Upstream;
  /** If false, nothing goes upstream. */
  count: boolean;
  /** Carries `TrialNotice`s to the main thread. Any message back says that a trial begins. */
  line: MessagePort;
}

export interface Measured {
  sample: Sample;
  whyUncounted?: string;
}

/** A trial reports that its request has come, then its progress, then its size or an error. */
export type TrialNotice =
  | "request"
  | { done: number; total: number }
  | Measured
  | { error: string };

export async function run(
  { upstream, count, line }: TrialProxyOptions,
  link: Link,
): Promise<void> {
  const closed = link.ordered("close");
  const say = (notice: TrialNotice) => line.postMessage(notice);
  const learned = newLearnedCounts();
  const secrets = createSecrets();
  let expected = false;
  line.onmessage = () => expected = true;

  async function measure(
    body: unknown,
    { query, headers }: Sent,
  ): Promise<void> {
    secrets.add(credentialsIn(headers, [], upstream));
    const prompt = readPrompt(secrets.redactJson(body));
    const cacheTtl = cacheTtlOf(body);
    if (!count) return say({ sample: { ...sampleOf(prompt), cacheTtl } });
    const stop = new AbortController().signal;
    const { report } = await size(prompt, {
      count: createCount({ upstream, query, headers, secrets, stop }),
      learned,
      onProgress: (done, total) => say({ done, total }),
    });
    const sample = { ...sampleOf(prompt, report), cacheTtl };
    count = sample.basis === "counted";
    const whyUncounted = report.summary.error ??
      report.parts.find((part) => part.tokens === null)?.note;
    say({ sample, whyUncounted: count ? undefined : whyUncounted });
  }

  async function answer(request: Request): Promise<Response> {
    if (!count && request.url.includes("/count_tokens")) {
      return new Refusal("missing", "this trial makes no counts").toResponse();
    }
    let hasTools = false;
    const reply = await createHandler(
      { upstream, passHeaders: [], dryRun: true },
      {
        ready: () => Promise.resolve(),
        other() {},
        request(sent) {
          const body = tryJson(new TextDecoder().decode(sent.bytes));
          hasTools = asList(asJson(body).tools).length > 0;
          if (hasTools && expected) {
            expected = false;
            say("request");
            measure(body, sent).catch((error) =>
              say({ error: messageOf(error) })
            );
          }
          return { head() {}, chunk() {}, end() {} };
        },
      },
      link.warn,
    )(request);
    // An answer would end the client's turn, and run the user's Stop hooks.
    if (hasTools) await closed;
    return reply;
  }

  Deno.serve({
    hostname: "127.0.0.1",
    port: 0,
    onListen: ({ port }) => link.say({ type: "ready", port }),
    onError: () => new Refusal("unreachable", "the trial failed").toResponse(),
  }, answer);
  await closed;
}

function cacheTtlOf(body: unknown): string | undefined {
  const mark = asList(asJson(body).system)
    .findLast((block) => block.cache_control)?.cache_control;
  return mark ? asText(asJson(mark).ttl) || "5m" : undefined;
}
