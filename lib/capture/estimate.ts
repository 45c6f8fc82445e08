import { delay } from "@std/async/delay";
import { ESTIMATE_CHUNK_CHARS, ESTIMATE_SLICE_MS } from "../../limits.ts";
import type { Tokenizer } from "ai-tokenizer";

const CHUNKS = new RegExp(`.{1,${ESTIMATE_CHUNK_CHARS}}`, "gsu");

let loading: Promise<Tokenizer> | undefined;
let rested = 0;

/** A guess at a text's tokens, from an offline tokenizer loaded on first use. */
export async function estimate(text: string): Promise<number> {
  const tokenizer = await (loading ??= load());
  let tokens = 0;
  for (const [chunk] of text.matchAll(CHUNKS)) {
    // The empty lists make a special token such as `<EOT>` ordinary text.
    tokens += tokenizer.encode(chunk, [], []).length;
    if (performance.now() - rested > ESTIMATE_SLICE_MS) {
      await delay(0);
      rested = performance.now();
    }
  }
  return tokens;
}

async function load(): Promise<Tokenizer> {
  const { Tokenizer } = await import("ai-tokenizer");
  return new Tokenizer(await import("ai-tokenizer/encoding/claude"));
}
