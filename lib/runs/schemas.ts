/** The records in our files, as a reader takes them. Writers use only the types. */
import * as v from "valibot";
import type { Reply } from "../ledger/turn.ts";
import { parseTime } from "../base/time.ts";
import {
  asJson,
  BadInput,
  isCount,
  isJson,
  isTooDeep,
  type Json,
} from "../base/json.ts";
import { FORMAT, type Report } from "../sizing/report.ts";

const integer = v.pipe(v.number(), v.safeInteger());
const count = v.pipe(integer, v.minValue(0));
const integerOrNull = v.nullable(integer);
const text = v.fallback(v.string(), "");
const textOrNull = v.fallback(v.nullable(v.string()), null);

/** Marks a field that a reader can do without. It is undefined if it is absent or malformed. */
function lenient<Schema extends v.GenericSchema>(schema: Schema) {
  return v.fallback(v.optional(schema), undefined);
}

const json = v.custom<Json>((value) => isJson(value) && !isTooDeep(value));

const USAGE = v.object({
  type: v.literal("usage"),
  format: lenient(count),
  request: count,
  status: v.fallback(count, 0),
  model: textOrNull,
  started: text,
  total_ms: lenient(count),
  complete: v.fallback(v.boolean(), false),
  usage: v.fallback(v.nullable(json), null),
  cache_miss_reason: lenient(v.string()),
  dry_run: lenient(v.boolean()),
  uncharged: lenient(v.boolean()),
  thread_reply: lenient(v.object({ id: v.string(), content: v.array(json) })),
});

export type UsageLine = v.InferOutput<typeof USAGE>;

const SUMMARY = v.object({
  type: v.literal("summary"),
  format: v.literal(FORMAT),
  model: textOrNull,
  full: integerOrNull,
  rest: v.fallback(integerOrNull, null),
  fixes: v.fallback(v.array(v.string()), []),
  error: textOrNull,
  estimate: lenient(integer),
  left_out: lenient(count),
  warnings: lenient(v.array(v.string())),
  connecting: lenient(v.array(v.string())),
  failed: lenient(v.array(v.string())),
  lines: lenient(count),
});

const estimate = v.optional(
  v.pipe(integerOrNull, v.transform((tokens) => tokens ?? undefined)),
);

const PART = v.object({
  type: v.literal("part"),
  kind: v.fallback(v.picklist(["tool", "block", "section"]), "block"),
  name: v.string(),
  group: v.optional(v.string(), ""),
  owner: lenient(v.string()),
  plugin: lenient(v.string()),
  path: text,
  range: lenient(v.tuple([count, count])),
  tokens: integerOrNull,
  estimate,
  merged: lenient(count),
  note: lenient(v.string()),
});

const GROUP = v.object({
  type: v.literal("group"),
  name: v.string(),
  tokens: integerOrNull,
  parts: v.fallback(count, 0),
  not_counted: v.fallback(count, 0),
  estimate,
});

const PART_OR_GROUP = v.variant("type", [PART, GROUP]);

const PACK_RECORD = v.variant("type", [
  v.object({ type: v.literal("pack"), format: v.literal(FORMAT) }),
  v.object({
    type: v.literal("piece"),
    id: count,
    text: v.array(v.union([v.string(), count])),
  }),
  v.object({
    type: v.literal("list"),
    id: count,
    base: v.nullable(count),
    keep: count,
    add: v.array(count),
  }),
  v.object({
    type: v.literal("request"),
    request: count,
    text: v.array(count),
  }),
  v.object({ ...PART.entries, id: count }),
  v.object({ ...SUMMARY.entries, request: count, parts: count }),
]);

export type PackRecord = v.InferOutput<typeof PACK_RECORD>;

/** A file from a later release, which this one must not guess at. */
export class NewerFormat extends BadInput {}

function checkFormat(record: unknown): void {
  const { format } = asJson(record);
  if (isCount(format) && format > FORMAT) {
    throw new NewerFormat(
      `has the newer format ${format}: upgrade claudetto-capture to read it`,
    );
  }
}

/** Undefined for a record that is no usage line. Throws a `NewerFormat`. */
export function readReply(
  record: unknown,
): Reply & Pick<UsageLine, "request" | "thread_reply"> | undefined {
  checkFormat(record);
  const { success, output: line } = v.safeParse(USAGE, record);
  if (!success) return undefined;
  return {
    request: line.request,
    status: line.status,
    model: line.model ?? "",
    started: parseTime(line.started),
    complete: line.complete,
    usage: line.usage,
    missReason: line.cache_miss_reason,
    dryRun: line.dry_run ?? isAllZero(line.usage),
    uncharged: line.uncharged,
    thread_reply: line.thread_reply,
  };
}

/**
 * Undefined for a damaged record, and `unknown` for one of a type that a later
 * release may add. Throws a `NewerFormat`.
 */
export function readPackRecord(
  record: unknown,
): PackRecord | "unknown" | undefined {
  checkFormat(record);
  const { success, output } = v.safeParse(PACK_RECORD, record);
  if (success) return output;
  const { type } = asJson(record);
  const isKnown = PACK_RECORD.options.some(({ entries }) =>
    entries.type.literal === type
  );
  return typeof type === "string" && !isKnown ? "unknown" : undefined;
}

/** Older files have no `dry_run` field. There, a dry run's reply has a usage of all zeros. */
function isAllZero(usage: Json | null): boolean {
  return usage?.input_tokens === 0 &&
    Object.values(usage).every((tokens) => tokens === 0);
}

/** The report in a file's records. Throws a `BadInput` if it is not a whole one. */
export function readReport([first, ...rest]: unknown[]): Report {
  checkFormat(first);
  const { success, output: summary } = v.safeParse(SUMMARY, first);
  if (!success) {
    throw new BadInput("is not a report: it does not start with a summary");
  }
  if (rest.length < (summary.lines ?? 0)) {
    throw new BadInput(
      `is cut off: ${rest.length} of the ${summary.lines} records after its summary are there`,
    );
  }
  const report: Report = { summary, parts: [], groups: [] };
  rest.forEach((record, index) => {
    const { type } = asJson(record);
    // A later release may add other types.
    if (type !== "part" && type !== "group" && type !== "summary") return;
    const { success, output: line } = v.safeParse(PART_OR_GROUP, record);
    if (!success) {
      throw new BadInput(
        `is not a report: record ${index + 2} is no part or group`,
      );
    }
    if (line.type === "part") report.parts.push(line);
    else report.groups.push(line);
  });
  return report;
}
