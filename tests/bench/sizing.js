import { memoryMb } from "../support/process.js";
import { startProxy } from "../support/proxy.js";
import { longConversation, manyTools } from "../support/requests.js";
import { judge, show } from "./figures.js";

async function sizeOnce(upstream, body, headers) {
  const counted = async () => (await fetch(`${upstream.url}/counted`)).json();
  await counted();
  await using proxy = await startProxy(upstream);
  await proxy.post(body, { headers });
  const began = performance.now();
  await proxy.said(/smaller parts/);
  return {
    ms: performance.now() - began,
    mb: memoryMb(proxy.pid),
    ...await counted(),
  };
}

/** Sizing against one count after another, at 100 ms a count. */
export async function concurrency(upstream) {
  const { ms, calls } = await sizeOnce(upstream, manyTools(), {
    "anthropic-wait": "100",
  });
  show(`${calls} counts at 100 ms each`, ms / 1000, "s");
  judge("sizing / one count after another", ms / (calls * 100), 1 / 6);
}

/** How time, memory and upload grow with the request. */
export async function growth(upstream) {
  const [small, large] = [
    await sizeOnce(upstream, manyTools()),
    await sizeOnce(upstream, manyTools(10)),
  ];
  for (
    const [field, name, unit, scale] of [["ms", "time", "ms", 1], [
      "mb",
      "peak memory",
      "MB",
      1,
    ], ["bytes", "upload", "MB", 1e6]]
  ) {
    show(`${name}, 114 tools`, small[field] / scale, unit);
    judge(
      `${name}, ten times the request / once`,
      large[field] / small[field],
      10,
    );
  }
  const { bytes } = await sizeOnce(upstream, longConversation(200, 10_000));
  judge("upload, 200 turns and 2 MB", bytes / 1e6, 100, "MB");
}
