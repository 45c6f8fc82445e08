// The fake API in a process of its own, doing as little work as it can.
import { delay } from "@std/async/delay";
import { EVENT_STREAM, eventsOf, fakeApi, sse } from "../support/fake_api.js";
import { MODEL, text } from "../support/requests.js";

const usage = {
  input_tokens: 10,
  cache_read_input_tokens: 125_000,
  output_tokens: 5,
};
const reply = sse(...eventsOf({ model: MODEL, content: [text("ok")], usage }));
const now = () => performance.timeOrigin + performance.now();
let counted = { calls: 0, bytes: 0 };

async function* ticks() {
  for (;; await delay(2)) {
    yield new TextEncoder().encode(sse({ type: "ping", at: now() }));
  }
}

const fake = fakeApi({
  onRequest({ path }) {
    for (const calls of [fake.calls, fake.counts, fake.messages]) {
      calls.length = 0;
    }
    if (path === "/now") return Response.json(now());
    if (path !== "/counted") return;
    const response = Response.json(counted);
    counted = { calls: 0, bytes: 0 };
    return response;
  },
  onMessage: ({ query }) =>
    new Response(query === "?ticks" ? ReadableStream.from(ticks()) : reply, {
      headers: EVENT_STREAM,
    }),
  async onCount({ bytes, headers }) {
    counted.calls++;
    counted.bytes += bytes.length;
    if (headers.has("anthropic-wait")) {
      await delay(Number(headers.get("anthropic-wait")));
    }
    return Response.json({ input_tokens: bytes.length >> 2 });
  },
});
console.log(fake.url);
