/** A script's thousands of sessions have the same owners, names and folders. Each is kept in memory once. */
import { SHARED_VALUES } from "../../limits.ts";

const byJson = new Map<string, unknown>();
const texts = new Map<string, string>();

/** Parses JSON, and gives equal texts the same value. Nobody may change that value. */
export function parseOnce<Value>(json: string): Value {
  if (byJson.size > SHARED_VALUES) byJson.clear();
  return byJson.getOrInsertComputed(json, JSON.parse) as Value;
}

/** Replaces each string in a value, at any depth, with an equal one that is already in memory. */
export function shareTexts(value: object): void {
  if (texts.size > SHARED_VALUES) texts.clear();
  const fields = value as Record<string, unknown>;
  for (const name of Object.keys(fields)) {
    const field = fields[name];
    if (typeof field === "string") {
      fields[name] = texts.getOrInsert(field, field);
    } else if (field && typeof field === "object") shareTexts(field);
  }
}
