/** A history's answers in a user's words, for a table or a page. */
import { percent } from "../format/figures.ts";
import { formatDollars } from "../format/money.ts";
import { formatInteger, plural } from "../base/text.ts";
import { localTime, MINUTE_MS } from "../base/time.ts";
import type { LimitHit } from "../claude_code/transcript/refusals.ts";
import { asSubject } from "../findings/words.ts";
import type { Comparison, Effects } from "./comparison.ts";
import { KIND_LABELS } from "../format/labels.ts";
import type { Now } from "./now.ts";
import type { SetupChange } from "./setup_changes.ts";

/** The words for each effect: first where it raised the cost, then where it lowered it. */
const EFFECTS: Record<keyof Effects, [string, string]> = {
  turns: ["More turns", "Fewer turns"],
  prompt_size: ["A larger prompt per turn", "A smaller prompt per turn"],
  cache: [
    "More cache misses or costlier cache writes per turn",
    "Fewer cache misses or cheaper cache writes per turn",
  ],
  output: ["More output per turn", "Less output per turn"],
  prices: ["Costlier models or rates", "Cheaper models or rates"],
};

export const LIMIT_CAVEAT =
  "How a plan weighs tokens is not published, so shares are at list prices, and also as if cache reads were free. " +
  "Use on other machines and in the Claude apps is not in them.";

export function effectInWords(name: keyof Effects, cost: number): string {
  return EFFECTS[name][Number(cost < 0)];
}

/** Names the models behind the effect `prices`. It is empty if the mix of models stayed the same. */
export function modelShiftsInWords({ modelShifts }: Comparison): string {
  const shifts = modelShifts.map(({ model, before, after }) =>
    `${model} went from ${percent(before, 1)} to ${percent(after, 1)}`
  );
  return shifts.length ? `Of the turns, ${shifts.join(", and ")}.` : "";
}

/** Names a limit, as `five-hour limit` or `weekly Opus limit`. */
export function limitInWords(
  { kind, family = "" }: Pick<LimitHit, "kind" | "family">,
): string {
  const model = family.replace(/^./, (first) => first.toUpperCase());
  return [kind.startsWith("five_hour") ? "five-hour" : "weekly", model, "limit"]
    .filter(Boolean).join(" ");
}

/** Describes a change, as `The MCP server tracker came, with Claude Code 2.1.358`. */
export function changeInWords(
  { owner, how, tokens, version }: SetupChange,
): string {
  const subject = owner.kind === "unsized"
    ? "Tools and instructions"
    : owner.kind === "client"
    ? KIND_LABELS.client
    : asSubject(owner);
  const verb = how !== "changed" ? how : tokens > 0 ? "grew" : "shrank";
  return `${subject} ${verb}${version ? `, with Claude Code ${version}` : ""}`;
}

/** Says where a conversation stands at the time `asked`. `format` writes a date and a time. */
export function nowInWords(
  now: Now,
  asked: number,
  format = localTime,
): string[] {
  const {
    tokens,
    next_turn_usd: warm,
    cold_turn_usd: cold,
    cacheExpires,
    cacheLifeMs = 0,
    compact_pays_after: turns,
  } = now;
  if (tokens === null) {
    return [
      "This conversation was just compacted. Its new size is known after the next reply.",
    ];
  }
  const price = (cost: number | null) =>
    cost === null ? "an unknown price" : formatDollars(cost);
  const expiry = () => timeOn(cacheExpires!, asked, format);
  // The last turn can be later than `asked`, or be timed by a clock that is ahead.
  const msLeft = Math.min((cacheExpires ?? 0) - asked, cacheLifeMs);
  const minutesLeft = Math.ceil(msLeft / MINUTE_MS);
  return [
    `This conversation holds ${formatInteger(tokens)} tokens.`,
    cacheExpires === undefined
      ? `Nothing of it is cached, so each turn sends it again for ${
        price(warm)
      }.`
      : minutesLeft > 0
      ? `Its cache is warm for ${minutesLeft} min more, until ${expiry()}. Sending it again costs ${
        price(warm)
      } until then, and ${price(cold)} after.`
      : `Its cache expired at ${expiry()}. Sending it again costs ${
        price(cold)
      }, and then ${price(warm)} a turn.`,
    turns === null
      ? "It is too short for /compact to pay."
      : `/compact now would pay for itself after ${
        plural(turns, "turn")
      }, but loses detail.`,
  ];
}

/** Writes a time, with its date unless that is the day of `today`. */
export function timeOn(
  time: number,
  today: number,
  format = localTime,
): string {
  const [day, clock] = format(time).split(" ");
  return format(today).startsWith(day) ? clock : format(time);
}
