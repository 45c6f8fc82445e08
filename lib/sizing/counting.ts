import type { Json } from "../base/json.ts";

/** Why a count has no figure. */
export interface Uncounted {
  error: string;
  why:
    /** The upstream would not count this body. */
    | "refused"
    /** A 401. */
    | "credential"
    /** A 403. */
    | "forbidden"
    /** It was overloaded or rate-limited on every try. */
    | "busy"
    /** No answer came, to us or to a gateway. */
    | "silent"
    /** It has no working count endpoint. */
    | "unusable"
    /** The user stopped the sizing. */
    | "stopped";
}

export type Counted = number | Uncounted;

/** Counts the tokens of one request body. Never rejects. */
export type Count = (body: Json) => Promise<Counted>;

export function isUncounted(counted: Counted): counted is Uncounted {
  return typeof counted !== "number";
}
