/** What estimates need to know of a model, from its id. */
import { asJson } from "../../base/json.ts";
import { weigher } from "./kinds.ts";
import { WEIGHTS } from "./weights.ts";

/** What the models that share a tokenizer have in common. */
export interface Generation {
  /** The tokens of a text, not rounded. */
  weigh: (text: string) => number;
  /** The tokens around a message. */
  message: number;
  /** How many characters of a signature stand for a token of thinking. */
  signatureChars: number;
  /** What the preamble grows by when a tool is deferred. */
  deferral: number;
  /** An image is scaled down to this long edge, in pixels, and to this many tokens. */
  image: { edge: number; tokens: number };
}

const OLDER: Generation = {
  weigh: weigher((kind) => WEIGHTS[kind][0]),
  message: 3,
  signatureChars: 5.7,
  deferral: 0,
  image: { edge: 1_568, tokens: 1_568 },
};
const NEWER: Generation = {
  weigh: weigher((kind) => WEIGHTS[kind][1]),
  message: 2,
  signatureChars: 4.6,
  deferral: 80,
  image: { edge: 2_576, tokens: 4_784 },
};

export const GENERATIONS = [OLDER, NEWER];

/** 4.5 for `us.anthropic.claude-opus-4-5-20251101-v1:0`. An unknown model is the newest. */
function versionOf(model: string): number {
  const [, major, minor = 0] =
    /(?:claude|opus|sonnet|haiku)[- ](\d)(?:[-.](\d))?(?!\d)/i.exec(model) ??
      [];
  return major ? Number(`${major}.${minor}`) : Infinity;
}

const generations = new Map<string, Generation>();

export function generationOf(model: string): Generation {
  return generations.getOrInsertComputed(
    model,
    () => versionOf(model) < 4.7 ? OLDER : NEWER,
  );
}

/** The hidden prompt that a request's first tool brings with it. */
export function preambleOf(model: string, toolChoice?: unknown): number {
  const { type } = asJson(toolChoice);
  const forced = type === "any" || type === "tool";
  const version = versionOf(model);
  if (version < 4.5) return 315;
  const base = version < 4.7 ? 495 : /sonnet/i.test(model) ? 355 : 290;
  return base + (forced ? 95 : 0);
}
