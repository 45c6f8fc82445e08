import { concat } from "@std/bytes/concat";
import { LimitedBytesTransformStream } from "@std/streams/limited-bytes-transform-stream";
import { BODY_BYTES, BODY_MS, MIB, UNPACK_SLICE_BYTES } from "../../limits.ts";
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
  const limit: TransformStream<Bytes, Bytes> = new LimitedBytesTransformStream(
    max,
    { error: true },
  );
  return body.pipeThrough(limit, { signal });
}

/** A request's decoded body, for passing on as it arrives. */
export function streamBody(request: Request): ReadableStream<Bytes> | null {
  return request.body &&
    decoded(request.body, request.headers.get("content-encoding"));
}

/** A request's whole decoded body. Throws a `Refusal`. */
export async function readBody(request: Request): Promise<Bytes> {
  const tooLarge = () =>
    new Refusal("large", `a request body is over ${BODY_BYTES / MIB} MiB`);
  if (Number(request.headers.get("content-length")) > BODY_BYTES) {
    throw tooLarge();
  }
  const body = streamBody(request);
  if (!body) return new Uint8Array();
  const signal = AbortSignal.timeout(BODY_MS);
  try {
    return concat(await Array.fromAsync(limited(body, BODY_BYTES, signal)));
  } catch (error) {
    if (error instanceof RangeError) throw tooLarge();
    throw signal.aborted
      ? new Refusal("stalled", "a client stopped halfway through its body")
      : new Refusal("malformed", "a request body is cut off or badly encoded");
  }
}
