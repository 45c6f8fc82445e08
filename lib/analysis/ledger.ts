/** Adds up what each part was sent and billed over a run. */
import { asText } from "../base/json.ts";
import { sum } from "../base/numbers.ts";
import type { Part } from "../sizing/parts.ts";
import { allItems, type Prompt } from "../sizing/prompt.ts";
import type { Report } from "../sizing/report.ts";
import { type Bill, PROMPT_RATES, promptTokens } from "./bill.ts";
import { dollarsFor, type Rates, rounded } from "./prices.ts";

/** Figures over a run. Each is null until something is known. */
export interface Totals {
  tokens_sent: number | null;
  cost_usd: number | null;
  /** Tokens sent that were only estimated. */
  estimate?: number;
}

/** One part, however many requests carried it. */
export interface Entry
  extends Pick<Part, "name" | "group" | "tool" | "path" | "range"> {
  /** The first request that carried it, which `path` points into. */
  request: number;
  /** Its size in one request. */
  tokens: number | null;
  estimate?: number;
  times: number;
  cost: number | null;
  /** Whether some request that carried it had no price. */
  unpriced: boolean;
}

export interface Charge {
  n: number;
  prompt?: Prompt;
  prints: Map<Part, number>;
  report?: Report;
  bill?: Bill;
  rates?: Rates;
}

export interface Ledger {
  charge(request: Charge): void;
  /** Each part, then one entry for all that was billed and not sized. */
  entries(): Entry[];
}

export const UNSIZED = "unsized";

export function createLedger(): Ledger {
  const parts = new Map<number, Entry>();
  const unsized = newEntry({ name: "not sized", group: UNSIZED, path: "" }, 0);
  unsized.times = 1;
  /** The preamble and wrappers of the latest sized request. */
  let rest = 0;

  function charge({ n, prompt, prints, report, bill, rates }: Charge): void {
    rest = Math.max(0, report?.summary.rest ?? rest);
    const lines = new Map(report?.parts.map((line) => [placeOf(line), line]));
    const carried = inPromptOrder([...prints.keys()], prompt).map((part) => {
      const print = prints.get(part)!;
      const entry = parts.get(print) ?? newEntry(part, n);
      parts.set(print, entry);
      const line = lines.get(placeOf(part));
      entry.tokens ??= line?.tokens ?? null;
      entry.estimate ??= line?.estimate;
      entry.times++;
      return { entry, length: entry.tokens === null ? lengthOf(part) : 0 };
    });
    if (!bill) return;

    // What was billed and not sized lies partly at the front, as the rest, and
    // partly where the parts without a size are, by their length.
    const billed = promptTokens(bill);
    const sized = sum(carried.map(({ entry }) => entry.tokens));
    const left = Math.max(0, billed - sized);
    const lengths = sum(carried.map(({ length }) => length));
    const front = lengths ? Math.min(rest, left) : left;
    const scale = sized > billed ? billed / sized : 1;
    unsized.tokens = (unsized.tokens ?? 0) + left;

    let at = 0;
    const place = (entry: Entry, tokens: number) => {
      if (rates) {
        entry.cost = (entry.cost ?? 0) +
          costBetween(at, at + tokens, bill, rates);
      } else entry.unpriced = true;
      at += tokens;
    };
    place(unsized, front);
    for (const { entry, length } of carried) {
      if (entry.tokens !== null) place(entry, entry.tokens * scale);
      else if (length) place(unsized, (left - front) * length / lengths);
    }
  }

  return { charge, entries: () => [...parts.values(), unsized] };
}

export function totalsOf(entries: Entry[]): Totals {
  const counted = entries.filter((entry) => entry.tokens !== null);
  const guessed = entries.filter((entry) =>
    entry.tokens === null && entry.estimate !== undefined
  );
  const priced = counted.some((entry) => entry.cost !== null) &&
    !counted.some((entry) => entry.unpriced);
  return {
    tokens_sent: counted.length
      ? sum(counted.map(({ tokens, times }) => tokens! * times))
      : null,
    cost_usd: priced ? rounded(sum(counted.map((entry) => entry.cost))) : null,
    estimate: guessed.length
      ? sum(guessed.map(({ estimate, times }) => estimate! * times))
      : undefined,
  };
}

/** The count if there is one, else the estimate: what to rank and draw by. */
export function weightOf(
  { tokens_sent, estimate }: Totals,
): number | undefined {
  return tokens_sent ?? estimate;
}

/** Tells the parts of one request apart. */
export function placeOf({ path, range }: Pick<Part, "path" | "range">): string {
  return `${path} ${range}`;
}

function newEntry(
  { name, group, tool, path, range }: Pick<
    Entry,
    "name" | "group" | "tool" | "path" | "range"
  >,
  request: number,
): Entry {
  // A slice would keep the whole text that it was cut from in memory.
  const names = structuredClone({ name, group, tool });
  return {
    ...names,
    path,
    range,
    request,
    tokens: null,
    times: 0,
    cost: null,
    unpriced: false,
  };
}

/** A deferred tool stands where it is loaded, not among the tools. */
function inPromptOrder(parts: Part[], prompt: Prompt | undefined): Part[] {
  if (!prompt || !parts.some((part) => part.trait === "loaded")) return parts;
  const order = new Map(
    allItems(prompt).map(({ path }, index) => [path, index]),
  );
  const index = ({ trait, loadedBy, cuts }: Part) =>
    order.get(trait === "loaded" ? loadedBy![0] : cuts[0].item.path) ?? 0;
  return parts.toSorted((a, b) => index(a) - index(b));
}

function lengthOf({ cuts }: Part): number {
  return sum(
    cuts.map(({ item: { block }, range }) =>
      range
        ? range[1] - range[0]
        : asText(block.text ?? block.content).length ||
          JSON.stringify(block).length
    ),
  );
}

function costBetween(
  start: number,
  end: number,
  bill: Bill,
  rates: Rates,
): number {
  let edge = 0;
  return sum(PROMPT_RATES.map((rate) => {
    const from = Math.max(start, edge);
    edge += bill[rate];
    return dollarsFor(Math.max(0, Math.min(end, edge) - from), rates[rate]);
  }));
}
