// Bare TCP, for what a well-behaved server or client cannot do.
import { connect, createServer } from "node:net";
import { once } from "node:events";

/** Calls `onRequest(socket, head)` at the first bytes of each connection. */
export async function rawServer(onRequest) {
  const sockets = new Set();
  const server = createServer({ noDelay: true }, (socket) => {
    sockets.add(socket);
    socket.on("error", () => {}).once(
      "data",
      (head) => onRequest(socket, String(head)),
    );
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address();
  return {
    port,
    url: `http://127.0.0.1:${port}`,
    [Symbol.dispose]() {
      sockets.forEach((socket) => socket.destroy());
      server.close();
    },
  };
}

/** Connects and sends `text`. `received` grows unless the socket is paused. */
export async function rawClient(port, text) {
  const socket = connect(port, "127.0.0.1").on("error", () => {});
  await once(socket, "connect");
  const client = {
    socket,
    received: "",
    [Symbol.dispose]: () => socket.destroy(),
  };
  socket.on("data", (data) => client.received += data).write(text);
  return client;
}

export function postHead(length, path = "/v1/messages") {
  return `POST ${path} HTTP/1.1\r\nhost: 127.0.0.1\r\ncontent-length: ${length}\r\n\r\n`;
}

export const STREAM_HEAD =
  "HTTP/1.1 200 OK\r\ncontent-type: text/event-stream\r\ntransfer-encoding: chunked\r\n\r\n";

export function chunked(text) {
  return `${new TextEncoder().encode(text).length.toString(16)}\r\n${text}\r\n`;
}

/** An upstream that refuses connections: a port that we hold but do not listen on. */
export async function deadUpstream() {
  const server = await rawServer(() => {});
  const socket = connect({
    port: server.port,
    host: "127.0.0.1",
    localAddress: "127.0.0.1",
  });
  await once(socket.on("error", () => {}), "connect");
  return {
    url: `http://127.0.0.1:${socket.localPort}`,
    [Symbol.dispose]() {
      socket.destroy();
      server[Symbol.dispose]();
    },
  };
}

let nextPort = 10_000 + Math.floor(Math.random() * 20_000);

/** A free port below the range that the system hands out by itself. */
export function freePort() {
  while (!isFree(++nextPort));
  return nextPort;
}

export function isFree(port) {
  try {
    Deno.listen({ hostname: "127.0.0.1", port }).close();
    return true;
  } catch {
    return false;
  }
}
