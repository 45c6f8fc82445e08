import { sum } from "../base/numbers.ts";
import type { TurnRow } from "../ledger/summary.ts";
import { type Bill, billOf } from "../pricing/bill.ts";
import { dollarsFor } from "../pricing/prices.ts";

/** What a turn was billed, with the output that its reply did not report. */
export function billFor({ usage, unreportedOutput }: TurnRow): Bill {
  const bill = billOf(usage ?? {});
  bill.output += unreportedOutput;
  return bill;
}

/** What reading the cache cost these turns, as far as they have a price. */
export function readCostOf(turns: TurnRow[]): number {
  return sum(
    turns.map((turn) =>
      dollarsFor(billFor(turn).cache_read, turn.rates?.cache_read ?? 0)
    ),
  );
}
