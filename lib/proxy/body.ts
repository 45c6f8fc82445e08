import { LimitedBytesTransformStream } from "@std/streams/limited-bytes-transform-stream";
import {
  BODY_BYTES,
  BODY_MS,
  MIB,
  RESERVED_BYTES,
  UNPACK_SLICE_BYTES,
} from "../../limits.ts";
import { Refusal } from "./refusal.ts";

export type Bytes = Uint8Array<ArrayBuffer>;

const FORMATS = new Map<string, keyof typeof UNPACK_SLICE_BYTES>([
  ["gzip", "gzip"],
  ["deflate", "deflate"],
  ["br", "brotli"],
]);

/** A body without its `content-encoding`. Throws a `Refusal` for an unknown one. */
export function decoded(
  body: ReadableStream<Bytes>,
  encoding: string | null,
): ReadableStream<Bytes> {
  const name = encoding?.toLowerCase() || "identity";
  if (name === "identity") return body;
  const format = FORMATS.get(name);
  if (!format) {
    throw new Refusal("encoding", "a body must be plain, gzip, deflate or br");
  }
  return ReadableStream.from(slices(body, UNPACK_SLICE_BYTES[format]))
    .pipeThrough(new DecompressionStream(format));
}

async function* slices(
  body: ReadableStream<Bytes>,
  size: number,
): AsyncGenerator<Bytes> {
  for await (const chunk of body) {
    for (let at = 0; at < chunk.length; at += size) {
      yield chunk.subarray(at, at + size);
    }
  }
}

/** The same stream, failing with a `RangeError` past `max` bytes. */
export function limited(
  body: ReadableStream<Bytes>,
  max: number,
  signal?: AbortSignal,
): ReadableStream<Bytes> {
  const limit = new LimitedBytesTransformStream(max, { error: true });
  return body.pipeThrough(limit, { signal });
}

/** A request's decoded body, for passing on as it arrives. */
export function streamBody(request: Request): ReadableStream<Bytes> | null {
  return request.body &&
    decoded(request.body, request.headers.get("content-encoding"));
}

/** A request's whole decoded body. Throws a `Refusal`. */
export async function readBody(
  request: Request,
  timeoutMs: number = BODY_MS,
): Promise<Bytes> {
  const { headers } = request;
  const length = Number(headers.get("content-length") ?? NaN);
  if (length > BODY_BYTES) throw tooLarge();
  const isSized = length >= 0 && !headers.has("content-encoding");
  // The runtime's own way is quickest, but it takes all the memory before any byte has come.
  const reading = isSized && length <= RESERVED_BYTES
    ? request.bytes()
    : gather(streamBody(request), isSized ? length : undefined);

  const { promise, resolve, reject } = Promise.withResolvers<Bytes>();
  const refuse = (kind: Refusal["kind"], why: string) =>
    reject(new Refusal(kind, `a request body ${why}`));
  const timer = setTimeout(refuse, timeoutMs, "stalled", "stopped halfway");
  reading.then(resolve, (error) => {
    if (error instanceof RangeError) reject(tooLarge());
    else refuse("malformed", "is cut off or badly encoded");
  });
  return await promise.finally(() => clearTimeout(timer));
}

async function gather(
  body: ReadableStream<Bytes> | null,
  length: number | undefined,
): Promise<Bytes> {
  if (!body || length === undefined) {
    return new Response(body && limited(body, BODY_BYTES)).bytes();
  }
  // Filled as the chunks come, so that they are not all held beside it.
  const bytes = new Uint8Array(length);
  let filled = 0;
  for await (const chunk of body) {
    bytes.set(chunk, filled);
    filled += chunk.length;
  }
  if (filled < length) throw new Error("the body ended early");
  return bytes;
}

function tooLarge(): Refusal {
  return new Refusal("large", `a request body is over ${BODY_BYTES / MIB} MiB`);
}
