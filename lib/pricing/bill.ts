import { CACHE_MISS } from "../../limits.ts";
import { asJson, asList, asText, isCount, type Json } from "../base/json.ts";
import { sum } from "../base/numbers.ts";
import { CLIENT_LEFT } from "../base/status.ts";

/** Tokens by the rate that they are billed at. */
export interface Bill {
  cache_read: number;
  cache_write_1h: number;
  cache_write_5m: number;
  input: number;
  output: number;
}

/** The rates that a prompt is billed at, from its start to its end. */
export const PROMPT_RATES = [
  "cache_read",
  "cache_write_1h",
  "cache_write_5m",
  "input",
] as const;

/** How long the cache keeps what it is not asked for. */
export const LIFE_MS = { "5m": 300_000, "1h": 3_600_000 };

export type Lifetime = keyof typeof LIFE_MS;

/** As Anthropic's page on the price of refusals lists them. */
const BILLED_REFUSALS = ["bio", "frontier_llm", "reasoning_extraction"];

/** Whether the reply was an error, for which nothing is billed. */
export function isRejected(
  reply: { status: number; usage: Json | null } | undefined,
): boolean {
  return reply?.usage === null && reply.status >= 300 &&
    reply.status !== CLIENT_LEFT;
}

export function billOf(usage: Json): Bill {
  const written = whole(usage.cache_creation_input_tokens);
  const hour = Math.min(
    written,
    whole(asJson(usage.cache_creation).ephemeral_1h_input_tokens),
  );
  return {
    cache_read: whole(usage.cache_read_input_tokens),
    cache_write_1h: hour,
    cache_write_5m: written - hour,
    input: whole(usage.input_tokens),
    output: whole(usage.output_tokens),
  };
}

/**
 * A bill for each time that the model read the prompt: more than one where a
 * server tool ran. The first is the prompt as sent, and the last stays cached.
 */
export function passesOf(usage: Json): Bill[] {
  const total = billOf(usage);
  const declined = declinedAttempts(usage).flat();
  const passes = iterationsOf(usage, "message", "fallback_message")
    .filter((iteration) => !declined.includes(iteration)).map(billOf);
  const addUp = PROMPT_RATES.every((rate) =>
    sum(passes.map((pass) => pass[rate])) === total[rate]
  );
  return passes.length && addUp ? passes : [total];
}

/** Returns the size of the prompt that was sent, which is that of the first pass. */
export function firstPromptTokens(usage: Json): number {
  return promptTokens(passesOf(usage)[0]);
}

/** Lists the iterations that are billed, but are not in a reply's totals. */
export function extraIterations(usage: Json): Json[] {
  const withOutput = declinedAttempts(usage)
    .filter((attempt) => attempt.some((one) => billOf(one).output));
  return [
    ...iterationsOf(usage, "compaction", "advisor_message"),
    ...withOutput.flat(),
  ];
}

/** Lists the iterations of each model that declined, before a fallback model answered. */
function declinedAttempts(usage: Json): Json[][] {
  const [answer] = iterationsOf(usage, "fallback_message");
  if (!answer) return [];
  const declined = iterationsOf(usage, "message")
    .filter(({ model }) => model !== answer.model);
  return [...Map.groupBy(declined, ({ model }) => model).values()];
}

/** Whether a reply with no output is a refusal that costs nothing. Those of some categories are billed even so. */
export function isFreeRefusal({ stop_reason, stop_details }: Json): boolean {
  const category = asText(asJson(stop_details).category);
  return stop_reason === "refusal" && !BILLED_REFUSALS.includes(category);
}

/** Lists a usage's iterations of some types. Each has the fields of a usage. */
export function iterationsOf(
  usage: Json,
  ...types:
    ("message" | "fallback_message" | "compaction" | "advisor_message")[]
): Json[] {
  return asList(usage.iterations).filter(({ type }) =>
    types.some((wanted) => wanted === type)
  );
}

export function writtenTokens(bill: Bill): number {
  return bill.cache_write_1h + bill.cache_write_5m;
}

export function promptTokens(bill: Bill): number {
  return bill.cache_read + writtenTokens(bill) + bill.input;
}

/** Whether turn after turn wrote to the cache, and none read from it. */
export function neverRead(bills: Bill[]): boolean {
  return bills.filter(writtenTokens).length >= CACHE_MISS.unreadTurns &&
    !bills.some((bill) => bill.cache_read);
}

export function searchesIn(usage: Json): number {
  return whole(asJson(usage.server_tool_use).web_search_requests);
}

function whole(value: unknown): number {
  return isCount(value) ? value : 0;
}
