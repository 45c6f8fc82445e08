import type { Bytes } from "./body.ts";

/**
 * Bytes as a body that `fetch` sends once, with their length, from where they
 * lie. It copies plain bytes twice, and sends them again if a connection drops.
 * It sends a plain stream chunked, which some gateways refuse.
 */
export function uncopied(bytes: Bytes): Blob | null {
  return bytes.length ? new Lent(bytes) : null;
}

/** Deno's `fetch` reads a blob through these two members. */
class Lent extends Blob {
  constructor(private readonly content: Bytes) {
    super();
  }

  override get size(): number {
    return this.content.length;
  }

  override stream(): ReadableStream<Bytes> {
    return ReadableStream.from([this.content]);
  }
}
