/**
 * Types for the parts of Deno's standard library that we use. The npm build that
 * `deno.json` maps `@std/*` to has none. Declare a function here when you first
 * import it. On JSR the library has its own types, and this file can go.
 */

declare module "@std/async/delay" {
  export function delay(
    ms: number,
    options?: { signal?: AbortSignal; persistent?: boolean },
  ): Promise<void>;
}

declare module "@std/async/pool" {
  export function pooledMap<Item, Result>(
    limit: number,
    items: Iterable<Item> | AsyncIterable<Item>,
    job: (item: Item) => Promise<Result>,
  ): AsyncIterableIterator<Result>;
}

declare module "@std/bytes/concat" {
  export function concat(
    buffers: readonly Uint8Array[],
  ): Uint8Array<ArrayBuffer>;
}

declare module "@std/cli/parse-args" {
  export function parseArgs(
    args: readonly string[],
    options?: { boolean?: string[]; string?: string[]; collect?: string[] },
  ): { _: (string | number)[]; [flag: string]: unknown };
}

declare module "@std/csv/stringify" {
  export function stringify(
    rows: readonly (Readonly<Record<string, unknown>> | readonly unknown[])[],
    options?: { columns?: readonly string[]; headers?: boolean },
  ): string;
}

declare module "@std/http/server-sent-event-parse-stream" {
  export class ServerSentEventParseStream
    extends TransformStream<Uint8Array, { event?: string; data?: string }> {
    constructor();
  }
}

declare module "@std/http/server-sent-event-stream" {
  export class ServerSentEventStream extends TransformStream<
    { event?: string; data?: string },
    Uint8Array<ArrayBuffer>
  > {
    constructor();
  }
}

declare module "@std/http/status" {
  export const STATUS_CODE: {
    readonly Found: 302;
    readonly BadRequest: 400;
    readonly Unauthorized: 401;
    readonly Forbidden: 403;
    readonly NotFound: 404;
    readonly MethodNotAllowed: 405;
    readonly RequestTimeout: 408;
    readonly Conflict: 409;
    readonly ContentTooLarge: 413;
    readonly UnsupportedMediaType: 415;
    readonly TooManyRequests: 429;
    readonly InternalServerError: 500;
    readonly NotImplemented: 501;
    readonly BadGateway: 502;
    readonly GatewayTimeout: 504;
  };
}

declare module "@std/json" {
  export class JsonParseStream extends TransformStream<string, unknown> {
    constructor();
  }
  export class JsonStringifyStream extends TransformStream<unknown, string> {
    constructor();
  }
}

declare module "@std/path" {
  export const DELIMITER: ":" | ";";
  export const SEPARATOR: "/" | "\\";
  export function basename(path: string | URL, suffix?: string): string;
  export function dirname(path: string | URL): string;
  export function extname(path: string | URL): string;
  export function fromFileUrl(url: string | URL): string;
  export function isAbsolute(path: string): boolean;
  export function join(path: string | URL, ...paths: string[]): string;
  export function relative(from: string, to: string): string;
  export function resolve(...paths: string[]): string;
}

declare module "@std/path/posix" {
  export * from "@std/path";
}

declare module "@std/path/windows" {
  export * from "@std/path";
}

declare module "@std/streams/limited-bytes-transform-stream" {
  export class LimitedBytesTransformStream
    extends TransformStream<Uint8Array<ArrayBuffer>, Uint8Array<ArrayBuffer>> {
    constructor(size: number, options?: { error?: boolean });
  }
}

declare module "@std/streams/text-line-stream" {
  export class TextLineStream extends TransformStream<string, string> {
    constructor();
  }
}

declare module "@std/text/closest-string" {
  export function closestString(word: string, words: readonly string[]): string;
}

declare module "@std/text/levenshtein-distance" {
  export function levenshteinDistance(a: string, b: string): number;
}

declare module "@std/yaml/parse" {
  export function parse(text: string): unknown;
}
