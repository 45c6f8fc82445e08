import { Buffer } from "node:buffer";
import { gunzipSync, gzipSync } from "node:zlib";

/** Returns gzipped JSON in base64. `CompressionStream` would hold its buffers until a garbage collection. */
export function pack(value: unknown): string {
  return gzipSync(JSON.stringify(value)).toString("base64");
}

export function unpack<T>(packed: string): T {
  return JSON.parse(gunzipSync(Buffer.from(packed, "base64")).toString());
}
