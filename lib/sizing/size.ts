import { KNOWN_PARTS, REUPLOAD, UNUSABLE_TRIES } from "../../limits.ts";
import { asJson, asText, type Json } from "../base/json.ts";
import { ownerName } from "../base/owner.ts";
import { fingerprint, partFingerprint } from "../prompt/fingerprint.ts";
import type { Part } from "../prompt/part.ts";
import { layoutWarnings, partsOf } from "../prompt/parts.ts";
import type { Prompt } from "../prompt/prompt.ts";
import { type Counted, isUncounted, type Uncounted } from "./counting.ts";
import { estimatePart, estimateRest } from "./estimate/estimate.ts";
import { NO_THINKING } from "./fixes.ts";
import { missingServers } from "./missing_servers.ts";
import { countFull, type FullCount, givesConstantCount } from "./full_count.ts";
import { measure, type MeasureOptions } from "./measure.ts";
import { withoutUncountable } from "./removal.ts";
import { buildReport, type PartLine, type Report } from "./report.ts";
import { type PartRow, withinLimit } from "./rows.ts";
import { bytesIn, toWire } from "./wire.ts";

/** What the sizings of one run have learned, so that none is counted twice. */
export interface LearnedCounts {
  /** By a part's fingerprint. */
  sizes: Map<number, number>;
  /** By model: why its counts are unusable, or null if they are sound. */
  verdicts: Map<string, Uncounted | null>;
  /** How many requests have found no count endpoint. */
  notFound: number;
  /** The bytes that frugal sizings may still spend on uploading a request again. */
  allowance: number;
}

export interface SizeOptions extends MeasureOptions {
  learned?: LearnedCounts;
}

export interface Sizing {
  report: Report;
  /** Why the report has no `full`, or else why the upstream failed on a part. */
  failure?: Uncounted;
  /** Whether a later request might be sized where this one was not. */
  isWorthRetrying: boolean;
  /** A fingerprint of what each of the report's parts holds. */
  contents: Map<PartLine, number>;
}

export const CONTINUED_THREAD =
  "uncountable: it continues a thread, whose history only the server has";

const NOTES = {
  "only tool": "the only tool, so it includes the API's tool preamble",
  deferred: "deferred and not loaded",
  loaded: "deferred, and loaded by a reference",
  thinking: "all thinking blocks",
};

const TOOLS_IGNORED: Uncounted = {
  why: "unusable",
  error: "the upstream's counts ignore tools",
};

const TOO_MANY: Uncounted = {
  why: "refused",
  error: "the request has too many parts",
};

export function newLearnedCounts(): LearnedCounts {
  return {
    sizes: new Map(),
    verdicts: new Map(),
    notFound: 0,
    allowance: REUPLOAD.bytes,
  };
}

export function continuesThread(settings: Json): boolean {
  return asJson(settings.thread).type === "continue";
}

/** Sizes a request: counts it whole, then without each part in turn. */
export async function size(
  prompt: Prompt,
  options: SizeOptions,
): Promise<Sizing> {
  const { learned = newLearnedCounts(), frugal } = options;
  const model = asText(prompt.settings.model);
  const parts = partsOf(prompt);
  options.onProgress?.(0, parts.length);
  const counted = await countFullIfUsable(prompt, options, learned);
  const { full, fixes } = counted;

  const fingerprints = new Map<Part, number>();
  const fingerprintOf = (part: Part) =>
    fingerprints.getOrInsertComputed(
      part,
      () => fingerprint(fixes, partFingerprint(part, model)),
    );
  const sizes = new Map<Part, Counted>();
  for (const part of parts) {
    const known = isUncounted(full)
      ? full
      : whyLeftOut(part, fixes) ?? learned.sizes.get(fingerprintOf(part));
    if (known !== undefined) sizes.set(part, known);
  }
  const { rows, beyond } = withinLimit(
    parts.filter((part) => !sizes.has(part)),
  );
  for (const part of beyond) sizes.set(part, TOO_MANY);

  const warnings = layoutWarnings(parts);
  let failure = isUncounted(full) ? full : undefined;
  if (!isUncounted(full)) {
    if (frugal) {
      learned.allowance += REUPLOAD.share * bytesIn(toWire(prompt));
    }
    const measured = await measure(
      counted.prompt,
      full,
      rows,
      frugal ? { ...options, uploadBytes: learned.allowance } : options,
    );
    if (frugal) learned.allowance -= measured.reuploadedBytes;
    warnings.push(...measured.warnings);
    if (learned.sizes.size > KNOWN_PARTS) learned.sizes.clear();
    for (const [part, tokens] of measured.sizes) {
      sizes.set(part, tokens);
      if (!isUncounted(tokens)) learned.sizes.set(fingerprintOf(part), tokens);
      else if (tokens.why !== "refused" && failure?.why !== "credential") {
        failure = tokens;
      }
    }
  }

  const contents = new Map<PartLine, number>();
  let leftOut = 0;
  for (const row of [...parts, ...rows.filter((row) => row.merged)]) {
    const size = sizes.get(row);
    // A part that was merged has no size of its own.
    if (size === undefined) continue;
    const tokens = size === 0 && isSentTool(row) ? TOOLS_IGNORED : size;
    const isRemoved = !isUncounted(full) && whyLeftOut(row, fixes);
    if (isRemoved || tokens === TOOLS_IGNORED) leftOut++;
    const estimate = needsEstimate(tokens, full)
      ? estimatePart(row, model)
      : undefined;
    contents.set(lineOf(row, tokens, estimate), fingerprintOf(row));
  }
  const report = buildReport(
    {
      model: model || null,
      full: isUncounted(full) ? null : full,
      fixes,
      error: isUncounted(full) ? full.error : null,
      left_out: leftOut,
      warnings,
      ...missingServers(parts),
    },
    [...contents.keys()],
    isUncounted(full) ? estimateRest(prompt, parts) : 0,
  );
  const isUpstreamsFault = failure !== undefined &&
    failure.why !== "refused" && failure.why !== "stopped";
  const isKnownUnusable = Boolean(learned.verdicts.get(model));
  const isWorthRetrying = continuesThread(prompt.settings) ||
    isUpstreamsFault && !isKnownUnusable;
  return { report, failure, isWorthRetrying, contents };
}

/** A part is estimated if counting is not possible at all, but not if only its own count failed. */
function needsEstimate(tokens: Counted, full: Counted): boolean {
  if (!isUncounted(tokens)) return false;
  const isUnreachable = tokens === full && tokens.why === "silent";
  return tokens.why === "unusable" || tokens === TOO_MANY || isUnreachable;
}

/** Why the full count does not hold a part, if it does not. */
function whyLeftOut(part: Part, fixes: string[]): Uncounted | undefined {
  if (part.refused) return { why: "refused", error: part.refused };
  if (part.trait === "thinking" && fixes.includes(NO_THINKING)) {
    return { why: "refused", error: `left out by "${NO_THINKING}"` };
  }
}

/** Whether a part is a tool that the model reads, and so cannot be of size 0. */
function isSentTool({ kind, path, spans }: Part): boolean {
  return kind === "tool" && path.startsWith("/tools") &&
    !spans[0].item.block.defer_loading;
}

/** Counts the whole request, and remembers if the upstream's counts for this model are unusable. */
async function countFullIfUsable(
  prompt: Prompt,
  { count }: SizeOptions,
  learned: LearnedCounts,
): Promise<FullCount> {
  const { verdicts } = learned;
  const model = asText(prompt.settings.model);
  const uncounted = (full: Uncounted) => ({ full, prompt, fixes: [] });
  if (continuesThread(prompt.settings)) {
    return uncounted({ why: "refused", error: CONTINUED_THREAD });
  }
  const verdict = verdicts.get(model);
  if (verdict) return uncounted(verdict);

  const counted = await countFull(withoutUncountable(prompt), count);
  const { full } = counted;
  if (isUncounted(full)) {
    // One 404 may be a gateway's passing fault.
    const isMissing = full.why === "unusable" && verdict === undefined;
    if (isMissing && ++learned.notFound >= UNUSABLE_TRIES) {
      verdicts.set(model, full);
    }
    return counted;
  }
  if (verdict === undefined && await givesConstantCount(counted, count)) {
    const error =
      `the upstream's counts are unusable: it answers ${full} to any request`;
    verdicts.set(model, { why: "unusable", error });
    return uncounted(verdicts.get(model)!);
  }
  verdicts.set(model, null);
  return counted;
}

function lineOf(row: PartRow, tokens: Counted, estimate?: number): PartLine {
  const { kind, name, group, path, range, merged, trait } = row;
  const head = {
    type: "part" as const,
    kind,
    name,
    group,
    owner: ownerName(row.owner),
    plugin: row.owner.plugin,
    path,
    range,
    merged,
  };
  return isUncounted(tokens)
    ? { ...head, tokens: null, estimate, note: `not counted: ${tokens.error}` }
    : { ...head, tokens, note: trait && NOTES[trait] };
}
