import { type Count, type Counted, isUncounted } from "./counting.ts";
import { FIXES } from "./fixes.ts";
import { fingerprint } from "../prompt/fingerprint.ts";
import type { Prompt } from "../prompt/prompt.ts";
import { stubMessage, toWire } from "./wire.ts";

export interface FullCount {
  full: Counted;
  /** The prompt that was counted, and the fixes that made it. */
  prompt: Prompt;
  fixes: string[];
}

/** Counts the whole prompt, trying the fixes if the upstream refuses it. */
export async function countFull(
  prompt: Prompt,
  count: Count,
): Promise<FullCount> {
  const fixes: string[] = [];
  let full = await count(toWire(prompt));
  for (const [name, apply] of FIXES) {
    if (!isUncounted(full) || full.why !== "refused") break;
    const fixed = apply(prompt);
    if (fingerprint(toWire(fixed)) === fingerprint(toWire(prompt))) continue;
    prompt = fixed;
    fixes.push(name);
    full = await count(toWire(prompt));
  }
  return { full, prompt, fixes: isUncounted(full) ? [] : fixes };
}

/** Whether the upstream seems to give one figure for any request. It does if two tiny ones also count as `full`. */
export async function givesConstantCount(
  { full, prompt }: FullCount,
  count: Count,
): Promise<boolean> {
  const { model } = prompt.settings;
  const short = ["user"];
  const longer = ["user", "assistant", "user", "assistant", "user"];
  for (const roles of [short, longer]) {
    const probe = {
      settings: { model },
      tools: [],
      system: [],
      messages: roles.map(stubMessage),
    };
    if (await count(toWire(probe)) !== full) return false;
  }
  return true;
}
