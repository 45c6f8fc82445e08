import { type Bytes, readBody, streamBody } from "./body.ts";
import { dryRunReply } from "./dry_run.ts";
import {
  dropped,
  droppedWarning,
  forwarded,
  type HeaderList,
  isLocal,
} from "./headers.ts";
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
  request(sent: Sent): ReplyWatcher;
}

export interface Sent {
  query: string;
  headers: HeaderList;
  /** In a dry run, the dropped headers: only a count can show that one is needed. */
  withheld: string[];
  /** Its body. */
  bytes: Bytes;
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
    const warning = droppedWarning(status, names);
    if (!warning) return;
    names.forEach((name) => named.add(name));
    warn(warning);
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
    if (!reply.ok) nameDropped(request, status);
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
        const bytes = await readBody(request);
        const withheld = dryRun ? dropped(request.headers, passHeaders) : [];
        watch = watcher.request({
          query: url.search,
          headers,
          withheld,
          bytes,
        });
        return dryRun
          ? dryRunReply(bytes)
          : forward(request, target, headers, uncopied(bytes));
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
