/** The lines that a transcript has where the API refused for a usage limit. */
import { REFUSAL_CHARS } from "../../../limits.ts";
import { asJson, asText, type Json } from "../../base/json.ts";
import { maskSecrets } from "../../base/secrets.ts";
import { plain, shorten } from "../../base/text.ts";
import { HOUR_MS, WEEK_MS } from "../../base/time.ts";
import { blocksOf } from "./conversation.ts";
import { timeOf } from "./lines.ts";

/** A refusal that says which window was used up. */
export interface LimitHit {
  kind: string;
  /** When its window began. */
  from: number;
  hit: number;
  resets: number;
  /** If set, only the models with this in their id count towards it. */
  family?: string;
  /** A number that stands for the account, where the transcript names that. */
  account?: number;
}

/** A refusal that names no window, such as for a spend limit, or any from an older client. */
export interface OtherRefusal extends Pick<LimitHit, "hit" | "account"> {
  words: string;
}

export type Refusal = LimitHit | OtherRefusal;

const WINDOWS = [["five_hour", 5 * HOUR_MS], ["seven_day", WEEK_MS]] as const;

const FAMILY = /opus|sonnet|haiku|fable|mythos/;

/** This matches "your Fable limit" and "Opus weekly limit", but not the advice to "switch to Sonnet". */
const FAMILY_IN_WORDS = new RegExp(
  `\\b(${FAMILY.source})(?: [\\d.]+)?(?: weekly)? limit`,
);

/** Returns undefined for any other line, and for a refusal with no time. */
export function refusalOn(line: Json): Refusal | undefined {
  const hit = line.error === "rate_limit" && timeOf(line);
  if (!hit) return undefined;
  const words = blocksOf(asJson(line.message).content)
    .map(({ text }) => asText(text)).join(" ");
  const { status, resetsAt, rateLimitType } = asJson(line.quotaLimits);
  const kind = asText(rateLimitType);
  const [, length] = WINDOWS.find(([name]) => kind.startsWith(name)) ?? [];
  const resets = new Date(Number(resetsAt) * 1000).getTime();
  if (status === "rejected" && length && resets - length <= hit) {
    const family = FAMILY.exec(kind)?.[0] ??
      FAMILY_IN_WORDS.exec(words.toLowerCase())?.[1];
    return { kind, from: resets - length, hit, resets, family };
  }
  return { hit, words: shorten(plain(maskSecrets(words)), REFUSAL_CHARS) };
}

export function hasWindow(refusal: Refusal): refusal is LimitHit {
  return "resets" in refusal;
}

/** Whether two things may be one account's. One whose account is not known may be anyone's. */
export function mayShareAccount(
  a: { account?: number },
  b: { account?: number },
): boolean {
  return a.account === undefined || b.account === undefined ||
    a.account === b.account;
}
