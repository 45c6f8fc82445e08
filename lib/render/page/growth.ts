import { billOf, promptTokens, writtenTokens } from "../../analysis/bill.ts";
import type { Run } from "../../analysis/run.ts";
import { grouped } from "../../base/text.ts";
import { missCause } from "../run_words.ts";
import { type Html, markup } from "./html.ts";

/** A bar for each turn's prompt, split by rate, with cache misses marked. */
export function growthOf({ turns, misses }: Run): Html {
  const missed = new Map(misses.map((miss) => [miss.request, miss]));
  const bills = turns.map((turn) => billOf(turn.usage ?? {}));
  const top = bills.reduce((max, bill) => Math.max(max, promptTokens(bill)), 0);
  if (!top) {
    return markup`<p class="quiet">No prompt tokens were billed in this run.</p>`;
  }

  const bars = turns.map(({ request, conversation }, index) => {
    const bill = bills[index];
    const miss = missed.get(request);
    const title =
      `Request ${request}, conversation ${conversation ?? "unknown"}: ` +
      `${grouped(promptTokens(bill))} tokens${
        miss ? `. Cache miss: ${missCause(miss)}` : ""
      }`;
    const layers = Object.entries({
      read: bill.cache_read,
      written: writtenTokens(bill),
      fresh: bill.input,
    })
      .map(([rate, tokens]) =>
        tokens > 0 &&
        markup`<i data-kind="${rate}" style="height:${
          (100 * tokens / top).toFixed(2)
        }%"></i>`
      );
    return markup`<div title="${title}">${layers}${
      miss && markup`<em class="miss">▼</em>`
    }</div>`;
  });
  return markup`<p class="legend"><span data-kind="read">read from cache</span><span data-kind="written">written to cache</span><span data-kind="fresh">fresh</span><em class="miss">▼ cache miss</em></p>
<p class="axis">${grouped(top)} tokens</p>
<div class="growth" role="img" aria-label="Prompt tokens by request, up to ${
    grouped(top)
  }">${bars}</div>
<p class="axis"><span>request ${turns[0].request}</span><span>request ${
    turns.at(-1)!.request
  }</span></p>`;
}
