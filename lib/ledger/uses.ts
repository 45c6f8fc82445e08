import { asText, type Json } from "../base/json.ts";
import { type Owner, ownerName } from "../base/owner.ts";
import { usedBy } from "../claude_code/names.ts";

/** The evidence of what a session used. */
export interface Used {
  /** The blocks that may call or load something. */
  blocks: Json[];
  /** The names of the owners that were used with no call, as by a hook. */
  uncalled: Iterable<string>;
}

/** Counts how often each owner was used, by its name. */
export function countUses(
  { blocks, uncalled }: Used,
  rename: (owner: Owner) => Owner,
): Map<string, number> {
  const uses = new Map<string, number>();
  const calls = new Set<string>();
  for (const block of blocks) {
    // The same call comes again under another model, or on a repeated line.
    const call = asText(block.id) && asText(block.id) + asText(block.name);
    if (calls.has(call)) continue;
    if (call) calls.add(call);
    for (const name of usedBy(block).map(rename).map(ownerName)) {
      uses.set(name, (uses.get(name) ?? 0) + 1);
    }
  }
  for (const name of uncalled) uses.getOrInsert(name, 1);
  return uses;
}
