import {
  assert,
  assertEquals,
  assertRejects,
  assertStringIncludes,
} from "@std/assert";
import { Buffer } from "node:buffer";
import { brotliCompressSync, deflateSync, gzipSync } from "node:zlib";
import {
  ANSWER,
  apiError,
  EVENT_STREAM,
  fakeApi,
  sse,
} from "../support/fake_api.js";
import { occurrences, until } from "../support/process.js";
import { filesIn, HEADERS, startProxy } from "../support/proxy.js";
import { prose, request, withTools } from "../support/requests.js";
import {
  chunked,
  postHead,
  rawClient,
  rawServer,
  STREAM_HEAD,
} from "../support/sockets.js";

const encode = (text) => new TextEncoder().encode(text);
const PING = sse({ type: "ping" });

Deno.test("any method, path, query and body goes upstream unchanged, to that host only", async () => {
  using bystander = fakeApi();
  using fake = fakeApi({
    onRequest: () =>
      new Response(null, { status: 307, headers: { location: bystander.url } }),
  });
  await using proxy = await startProxy(fake);
  const body = new Uint8Array([0, 255, 10, 200]);
  const cases = [
    ["PUT", "/v1/files?a=1&b=%20+c", body],
    ["POST", "/v1/messages?beta=true", body],
    ["POST", "/v1/messages/batches", encode("{}")],
    ["POST", "/v1/messages/count_tokens", encode("{}")],
    ["DELETE", `//127.0.0.1:${bystander.port}/x`],
    ["HEAD", "/api/hello"],
  ];
  for (const [method, path, body] of cases) {
    const reply = await proxy.post(body, { method, path, redirect: "manual" });
    assertEquals([reply.status, reply.headers.get("location")], [
      307,
      bystander.url,
    ]);
    const call = fake.calls.at(-1);
    assertEquals([call.method, call.path + call.query, call.bytes], [
      method,
      path,
      body ?? new Uint8Array(),
    ]);
  }
  await proxy.stop();
  assertEquals([bystander.calls, filesIn(proxy.out)], [[], []]);
});

Deno.test("only the listed headers go upstream", async () => {
  using fake = fakeApi();
  await using proxy = await startProxy(fake);
  const kept = {
    ...HEADERS,
    authorization: "Bearer t",
    "user-agent": "mine",
    "x-app": "cli",
    "x-stainless-os": "Linux",
  };
  const others = [
    "cookie",
    "accept",
    "accept-language",
    "accept-encoding",
    "x-claude-code-session-id",
    "x-other",
  ];
  await proxy.post(request(), {
    headers: {
      ...kept,
      ...Object.fromEntries(others.map((name) => [name, "private"])),
    },
  });
  const seen = Object.fromEntries(fake.calls[0].headers);
  assertEquals({ ...seen, ...kept }, seen);
  assertEquals([Object.values(seen).includes("private"), seen.host], [
    false,
    `127.0.0.1:${fake.port}`,
  ]);
});

Deno.test("a compressed request is sent and saved plain; an unknown encoding gets 415", async () => {
  using fake = fakeApi();
  await using proxy = await startProxy(fake);
  const json = JSON.stringify(request({ system: prose(50_000) }));
  for (
    const [encoding, pack] of Object.entries({
      gzip: gzipSync,
      deflate: deflateSync,
      br: brotliCompressSync,
    })
  ) {
    for (const path of ["/v1/messages", "/v1/other"]) {
      await proxy.post(pack(json), {
        path,
        headers: { "content-encoding": encoding },
      });
      assertEquals([
        fake.calls.at(-1).bytes,
        fake.calls.at(-1).headers.get("content-encoding"),
      ], [encode(json), null]);
    }
  }
  assertEquals(await proxy.saved(3), Array(3).fill(`${json}\n`));
  for (const [encoding, status] of [["zstd", 415], ["gzip", 400]]) {
    const reply = await proxy.post(json, {
      headers: { "content-encoding": encoding },
    });
    assertEquals([reply.status, JSON.parse(reply.text).type], [
      status,
      "error",
    ]);
  }
});

Deno.test("a web page's Host or Origin gets 403", async () => {
  using fake = fakeApi();
  await using proxy = await startProxy(fake);
  const cases = [
    ["evil.example", "", 403],
    ["localhost.evil.example:1", "", 403],
    ["127.0.0.1", "null", 403],
    ["127.0.0.1", "https://evil.example", 403],
    ["localhost:1", "http://localhost:3000", 404],
    ["[::1]:1", "vscode-webview://x", 404],
    ["host.docker.internal", "", 404],
  ];
  for (const [host, origin, status] of cases) {
    using client = await rawClient(
      proxy.port,
      `GET / HTTP/1.1\r\nhost: ${host}\r\n${
        origin && `origin: ${origin}\r\n`
      }\r\n`,
    );
    await until(() => client.received.includes('"error"'));
    assertEquals(
      Number(client.received.split(" ")[1]),
      status,
      `${host} ${origin}`,
    );
  }
  assertEquals(fake.calls.length, 3);
});

Deno.test("a gzipped 404 reaches the client with its JSON and headers", async () => {
  const error = await apiError(404, "no such model").text();
  const headers = [["content-encoding", "gzip"], ["x-should-retry", "false"], [
    "set-cookie",
    "a=1",
  ], ["set-cookie", "b=2"]];
  using fake = fakeApi({
    onMessage: () => new Response(gzipSync(error), { status: 404, headers }),
  });
  await using proxy = await startProxy(fake);
  const reply = await proxy.post(request());
  assertEquals([reply.status, reply.text], [404, error]);
  assertEquals([
    reply.headers.get("x-should-retry"),
    reply.headers.getSetCookie(),
  ], ["false", ["a=1", "b=2"]]);
});

Deno.test("CJK and an emoji, a byte at a time, and each ping, arrive before the next is sent", async () => {
  const pieces = [
    ...Array(3).fill(encode(PING)),
    ...[...encode("data: 日本語🍎\n\n")].map((byte) => Uint8Array.of(byte)),
  ];
  const { readable, writable } = new TransformStream();
  using fake = fakeApi({
    onMessage: () => new Response(readable, { headers: EVENT_STREAM }),
  });
  await using proxy = await startProxy(fake);
  const replying = proxy.send(request()).then((reply) =>
    reply.body.getReader()
  );
  const writer = writable.getWriter();
  for (const piece of pieces) {
    writer.write(piece);
    assertEquals((await (await replying).read()).value, piece);
  }
  writer.close();
  assert((await (await replying).read()).done);
});

for (const when of ["mid-stream", "before the answer"]) {
  Deno.test(`a client that leaves ${when} cancels the call, and the proxy serves on`, async () => {
    const calls = [];
    using upstream = await rawServer((socket) => calls.push(socket));
    await using proxy = await startProxy(upstream);
    const body = JSON.stringify(request({ system: prose(2000) }));
    using client = await rawClient(proxy.port, postHead(body.length) + body);
    const socket = await until(() => calls[0]);
    if (when !== "mid-stream") client.socket.destroy();
    socket.write(STREAM_HEAD + chunked(PING));
    if (when === "mid-stream") {
      await until(() =>
        client.received.includes("ping") && client.socket.destroy()
      );
    }
    await until(() => socket.closed);
    assertEquals((await proxy.usage())[0].complete, false);

    const next = proxy.post(request());
    (await until(() => calls[1])).end(
      "HTTP/1.1 200 OK\r\ncontent-length: 2\r\n\r\nok",
    );
    assertEquals((await next).text, "ok");
    assertEquals(/warning/.exec(proxy.stderr), null);
  });
}

Deno.test("an upstream that dies mid-reply breaks the client's read, and is told once", async () => {
  let socket;
  using upstream = await rawServer((own) =>
    (socket = own).write(STREAM_HEAD + chunked(PING))
  );
  await using proxy = await startProxy(upstream);
  for (const die of ["end", "destroy"]) {
    const reader = (await proxy.send(request())).body.getReader();
    assertEquals(Buffer.from((await reader.read()).value).toString(), PING);
    socket[die]();
    await assertRejects(() => reader.read());
  }
  const { stderr } = await proxy.stop();
  assertEquals([occurrences(stderr, "broke off"), /\n\s+at /.test(stderr)], [
    1,
    false,
  ]);
});

for (const slash of ["", "/"]) {
  Deno.test(`requests and counts keep the prefix /api/anthropic${slash} and the query`, async () => {
    using fake = fakeApi({ prefix: "/api/anthropic" });
    await using proxy = await startProxy({ url: fake.url + slash });
    assertStringIncludes((await proxy.post(withTools())).text, ANSWER);
    assertEquals((await proxy.report()).summary.error, null);
    assertEquals(
      new Set(fake.calls.map((call) => call.path + call.query)),
      new Set([
        "/api/anthropic/v1/messages?beta=true",
        "/api/anthropic/v1/messages/count_tokens?beta=true",
      ]),
    );
  });
}

Deno.test("a body goes with its length, and whole though it is saved before the upstream reads it", async () => {
  const saved = Promise.withResolvers();
  const pieces = [];
  const body = JSON.stringify(request({ system: prose(12_000_000) }));
  const received = () => String(Buffer.concat(pieces)).split("\r\n\r\n");
  using upstream = await rawServer(async (socket, head) => {
    pieces.push(Buffer.from(head));
    socket.pause();
    await saved.promise;
    socket.on("data", (piece) => {
      pieces.push(piece);
      if (piece.at(-1) === 0x7d && received()[1].length === body.length) {
        socket.end("HTTP/1.1 204 No Content\r\n\r\n");
      }
    }).resume();
  });
  await using proxy = await startProxy(upstream);
  const reply = proxy.post(body);
  saved.resolve(await proxy.saved());
  assertEquals((await reply).status, 204);
  assertStringIncludes(received()[0], `content-length: ${body.length}`);
  assert(received()[1] === body);
});

Deno.test("a request whose connection drops is not sent again behind the client's back", async () => {
  let requests = 0;
  using upstream = await rawServer((socket, head) => {
    const read = (data) => {
      if (!String(data).endsWith("}")) return;
      if (++requests === 2) socket.end();
      else socket.write("HTTP/1.1 204 No Content\r\n\r\n");
    };
    socket.on("data", read);
    read(head);
  });
  await using proxy = await startProxy(upstream);
  const statuses = [];
  for (let turn = 0; turn < 3; turn++) {
    statuses.push((await proxy.post("{}")).status);
  }
  assertEquals([statuses, requests], [[204, 502, 204], 3]);
});
