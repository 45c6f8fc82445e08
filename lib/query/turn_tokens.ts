/** The tokens of turns, by the rate that they were billed at. */
import type { Json } from "../base/json.ts";
import type { TurnRow } from "../ledger/cost_row.ts";
import {
  type Bill,
  billOf,
  iterationsOf,
  writtenTokens,
} from "../pricing/bill.ts";

/** The API's four token counts. */
export interface Usage {
  input_tokens: number;
  cache_creation_input_tokens: number;
  cache_read_input_tokens: number;
  output_tokens: number;
}

/** Returns what a turn was billed, with the output that its reply did not report. */
export function billFor({ usage, estimatedTokens }: TurnRow): Bill {
  const bill = billOf(usage ?? {});
  bill.output += estimatedTokens;
  return bill;
}

/** Adds up what the replies reported, with their compaction iterations. */
export function usageOf(turns: TurnRow[]): Usage {
  const total = {
    input_tokens: 0,
    cache_creation_input_tokens: 0,
    cache_read_input_tokens: 0,
    output_tokens: 0,
  };
  function count(usage: Json): void {
    const bill = billOf(usage);
    total.input_tokens += bill.input;
    total.cache_creation_input_tokens += writtenTokens(bill);
    total.cache_read_input_tokens += bill.cache_read;
    total.output_tokens += bill.output;
  }
  for (const { usage } of turns) {
    if (usage) count(usage);
    if (usage?.iterations) iterationsOf(usage, "compaction").forEach(count);
  }
  return total;
}

export function tokensSent(usage: Usage): number {
  return usage.input_tokens + usage.cache_creation_input_tokens +
    usage.cache_read_input_tokens;
}
