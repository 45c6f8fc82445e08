/** `--live`: serves the page to whoever has its address. */
import { delay } from "@std/async/delay";
import { STATUS_CODE } from "@std/http/status";
import { LISTING_MS } from "../../limits.ts";
import { messageOf } from "../base/text.ts";
import type { Source } from "../query/source.ts";
import type { Mode } from "./data/page_index.ts";
import { follow, type Follower } from "./follow.ts";
import { htmlOf } from "./html.ts";

const HEADERS = {
  "cache-control": "no-store",
  "referrer-policy": "no-referrer",
  "x-content-type-options": "nosniff",
  "cross-origin-resource-policy": "same-origin",
  "content-security-policy": "frame-ancestors 'none'",
};

/** Listens until the process ends, and gives the page's address. */
export async function serveLive(
  source: Source,
  mode: Mode,
  port: number,
): Promise<string> {
  const follower = await follow(source, mode);
  const secret = crypto.getRandomValues(new Uint8Array(16)).toHex();
  try {
    const { addr } = Deno.serve({
      hostname: "127.0.0.1",
      port,
      onListen() {},
      onError: () => empty(STATUS_CODE.InternalServerError),
    }, liveHandler(follower, secret));
    return `http://127.0.0.1:${addr.port}/${secret}/`;
  } catch (error) {
    const why = error instanceof Deno.errors.AddrInUse
      ? "it is in use"
      : messageOf(error);
    throw new Error(
      `cannot listen on port ${port}: ${why}. Choose another with --port`,
    );
  }
}

/** The files are read only when a page asks, so a closed tab costs nothing. */
function liveHandler(
  follower: Follower,
  secret: string,
): (request: Request) => Promise<Response> {
  let queue: Promise<unknown> = Promise.resolve();
  let listing: Promise<void> | undefined;

  /** Runs `work` after all earlier work, since calls to the follower must not overlap. */
  function enqueue<T>(work: () => Promise<T>): Promise<T> {
    const result = queue.then(work);
    queue = result.catch(() => {});
    return result;
  }

  /** Lists parts for a moment, and says whether any are left. */
  async function listSomeParts(): Promise<boolean> {
    const until = performance.now() + LISTING_MS;
    while (performance.now() < until) {
      if (!await follower.listMoreParts()) return false;
    }
    return true;
  }

  /** The overview does not wait for the parts of every session. They are read between requests. */
  async function listAllParts(): Promise<void> {
    do await delay(0); while (await enqueue(listSomeParts).catch(() => true));
    listing = undefined;
  }

  async function catchUp(): Promise<number> {
    await follower.catchUp();
    if (!listing && await listSomeParts()) listing = listAllParts();
    return follower.version();
  }

  async function answer(
    name: string,
    query: URLSearchParams,
  ): Promise<Response> {
    const session = query.get("session") ?? "";
    switch (name) {
      case "":
        await catchUp();
        return new Response(await htmlOf(follower.index()), {
          headers: { ...HEADERS, "content-type": "text/html; charset=utf-8" },
        });
      case "index": {
        const version = await catchUp();
        const isNew = query.get("version") !== String(version);
        return json({ version, index: isNew ? follower.index() : undefined });
      }
      case "detail":
        return json(await follower.detail(session));
      case "text":
        return json(await follower.text(session, Number(query.get("part"))));
      case "parts":
        return json(follower.search(Object.fromEntries(query)));
      default:
        return empty(STATUS_CODE.NotFound);
    }
  }

  return async (request) => {
    const url = URL.parse(request.url);
    const [, given, name] = url?.pathname.split("/") ?? [];
    if (!url || given !== secret || !isFromOwnPage(request.headers)) {
      return empty(STATUS_CODE.Forbidden);
    }
    if (request.method !== "GET") return empty(STATUS_CODE.MethodNotAllowed);
    // The page's own requests are relative, so its address needs the last slash.
    if (name === undefined) {
      return new Response(null, {
        status: STATUS_CODE.Found,
        headers: { ...HEADERS, location: `/${secret}/` },
      });
    }
    if (name === "parts") await (listing ??= listAllParts());
    return await enqueue(() => answer(name, url.searchParams));
  };
}

/** Returns false for a request from another site, even if that site's name points at this machine. */
function isFromOwnPage(headers: Headers): boolean {
  const [host, origin] = [headers.get("host") ?? "", headers.get("origin")];
  return /^(127\.0\.0\.1|localhost)(:\d+)?$/.test(host) &&
    (origin === null || origin === `http://${host}`);
}

function json(value: unknown): Response {
  return Response.json(value ?? null, { headers: HEADERS });
}

function empty(status: number): Response {
  return new Response(null, { status, headers: HEADERS });
}
