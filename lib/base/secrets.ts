/**
 * Hides the well-known kinds of secret in a text that will be shown. It is best
 * effort. Each rule starts at a fixed word and decides within a fixed distance
 * of it. It reads further only to skip what it masks, so the time is linear.
 */
import { SECRET_REACH_CHARS } from "../../limits.ts";
import type { Owner } from "./owner.ts";
import { maskAssignments } from "./secrets/assignments.ts";
import { maskLogins } from "./secrets/logins.ts";
import { maskPrefixed } from "./secrets/prefixes.ts";

export { MASK } from "./secrets/values.ts";

/** Returns the text with `[redacted]` in place of each secret. */
export function maskSecrets(text: string): string {
  return maskAssignments(maskLogins(maskPrefixed(text)));
}

/**
 * Masks a text of which only the first `chars` will be shown, and returns at
 * least that many. A secret that the cut would go through is masked too.
 */
export function maskStart(text: string, chars: number): string {
  const start = text.slice(0, chars + SECRET_REACH_CHARS);
  // A mask is shorter than its secret, and so brings later text into view.
  return maskSecrets(start) === start ? start : maskSecrets(text);
}

/** Returns the same owner, unless its name holds a secret. */
export function maskOwner(owner: Owner): Owner {
  if (owner.name === undefined) return owner;
  const name = maskSecrets(owner.name);
  return name === owner.name ? owner : { kind: owner.kind, name };
}
