import { delay } from "@std/async/delay";
import { DRAIN_MS } from "../../limits.ts";
import { messageOf } from "../base/text.ts";
import { createHandler, type ProxyOptions } from "../proxy/handler.ts";
import { Refusal } from "../proxy/refusal.ts";
import type { Link } from "../sandbox/link.ts";
import { createTap } from "./tap.ts";

export interface ServerOptions extends ProxyOptions {
  /** 0 for any free one. */
  port: number;
  /** The port on which traffic goes to the recorder. */
  traffic: MessagePort;
}

/** The job that listens, forwards, and lets the recorder watch. */
export async function run(options: ServerOptions, link: Link): Promise<void> {
  const [opened, closed] = [link.ordered("open"), link.ordered("close")];
  const tap = createTap(options.traffic, link.warn);
  link.ordered("abort").then(tap.detach);
  const handle = createHandler(options, tap, link.warn);
  let server: Deno.HttpServer;
  try {
    server = Deno.serve({
      hostname: "127.0.0.1",
      port: options.port,
      onListen: ({ port }) => link.say({ type: "ready", port }),
      // Without this the runtime prints a stack trace for each broken reply.
      onError: () =>
        new Refusal("unreachable", "forwarding failed").toResponse(),
    }, (request) => opened.then(() => handle(request)));
  } catch (error) {
    const why = error instanceof Deno.errors.AddrInUse
      ? "it is in use"
      : messageOf(error);
    throw new Error(
      `cannot listen on port ${options.port}: ${why}. Choose another with --port`,
    );
  }
  await closed;
  await Promise.race([server.shutdown(), delay(DRAIN_MS)]);
  tap.close();
}
