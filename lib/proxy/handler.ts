import { STATUS_CODE } from "@std/http/status";
import { type Bytes, readBody, streamBody } from "./body.ts";
import { dryRunReply } from "./dry_run.ts";
import { dropped, forwarded, type HeaderList, isLocal } from "./headers.ts";
import { Refusal } from "./refusal.ts";
import { relay, type ReplyWatcher } from "./relay.ts";
import { uncopied } from "./uncopied.ts";
import { callUpstream, type Upstream, whyUnreachable } from "./upstream.ts";

export interface ProxyOptions {
  upstream: Upstream;
  /** Lower-case names of headers to forward beside the usual ones. */
  passHeaders: string[];
  dryRun: boolean;
}

/** Sees each `POST /v1/messages` go by. */
export interface Watcher {
  /** Resolves when it can take another body. */
  room(): Promise<void>;
  /** The body is the watcher's own from the next turn of the event loop. */
  request(query: string, headers: HeaderList, body: Bytes): ReplyWatcher;
}

/** The proxy, as a function from a request to its reply. */
export function createHandler(
  { upstream, passHeaders, dryRun }: ProxyOptions,
  watcher: Watcher,
  warn: (text: string) => void,
): (request: Request) => Promise<Response> {
  const named = new Set<string>();

  function nameDropped(request: Request, status: number): void {
    const names = dropped(request.headers, passHeaders)
      .filter((name) => !named.has(name));
    if (!names.length) return;
    names.forEach((name) => named.add(name));
    warn(
      `the upstream answered ${status}, and these headers were not forwarded: ` +
        `${names.join(", ")}. If it needs one, add --pass-header NAME`,
    );
  }

  async function forward(
    request: Request,
    target: string,
    headers: HeaderList,
    body: BodyInit | null,
  ): Promise<Response> {
    const { method, signal } = request;
    const call = { method, target, headers, body, signal };
    const reply = await callUpstream(upstream, call).catch((error) => {
      throw signal.aborted
        ? new Refusal("abandoned", "the client left")
        : new Refusal("unreachable", whyUnreachable(upstream, error));
    });
    const { status } = reply;
    if (status < 200 || status > 599) {
      await reply.body?.cancel();
      throw new Refusal("unreachable", `the upstream sent status ${status}`);
    }
    if (
      status === STATUS_CODE.Unauthorized || status === STATUS_CODE.Forbidden
    ) nameDropped(request, status);
    return reply;
  }

  return async (request) => {
    let watch: ReplyWatcher | undefined;

    async function answer(): Promise<Response> {
      const url = URL.parse(request.url);
      if (!url || !isLocal(request.headers)) {
        throw new Refusal("foreign", "a request's Host or Origin is not local");
      }
      const target = url.pathname + url.search;
      const headers = forwarded(request.headers, passHeaders);
      if (request.method === "POST" && url.pathname === "/v1/messages") {
        await watcher.room();
        const body = await readBody(request);
        watch = watcher.request(url.search, headers, body);
        return dryRun
          ? dryRunReply(body)
          : forward(request, target, headers, uncopied(body));
      }
      if (dryRun && url.pathname !== "/v1/messages/count_tokens") {
        throw new Refusal("missing", "a dry run forwards only token counts");
      }
      return forward(request, target, headers, streamBody(request));
    }

    const reply = await answer().catch((error) => {
      if (!(error instanceof Refusal)) throw error;
      if (error.kind !== "missing" && error.kind !== "abandoned") {
        warn(error.message);
      }
      return error.toResponse();
    });
    return relay(reply, watch, () => {
      if (!request.signal.aborted) warn("the upstream broke off a reply");
    });
  };
}
