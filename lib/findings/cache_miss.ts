/** Turns that paid again for what was cached: one finding for each cause and remedy. */
import { LINKED_MISSES } from "../../limits.ts";
import { largestFirst, sum } from "../base/numbers.ts";
import { formatInteger, plural } from "../base/text.ts";
import {
  BILLING_CHANGED,
  type CacheMiss,
  type SessionSummary,
} from "../ledger/summary.ts";
import { add, sumOf, zeroAmount } from "../pricing/amount.ts";
import { LIFE_MS, neverRead } from "../pricing/bill.ts";
import { shortPausesIn } from "./cache_ttl.ts";
import { noEvidence } from "./savings.ts";
import type { Draft, Remedy, Rule } from "./rule.ts";

const CAUSES: Record<CacheMiss["cause"], string> = {
  tools: "the tools changed",
  system: "the system text changed",
  messages: "an earlier message changed",
  model: "the model changed",
  settings: "thinking, effort, speed or tool choice changed",
  expired: "the cache had expired",
  breakpoint: "the cache breakpoint moved back",
  unknown: "no cause was found in the requests",
};

const REMEDIES = {
  longBreak: {
    step:
      "Type /compact before a break of over an hour, or start afresh with /clear after it",
    givesUp: "Either loses detail.",
  },
  model: {
    step: "Choose the model with /model at the start, or just after /clear",
    givesUp: "A task stays on one model.",
  },
  settings: {
    step:
      "Set thinking, /effort and /fast at the start of a session, or just after /clear",
    givesUp: "A task keeps one setting.",
  },
  servers: {
    step:
      "Let MCP servers connect before your first prompt (/mcp shows them), and keep ENABLE_TOOL_SEARCH on",
    givesUp: "A session starts a few seconds later.",
  },
  ownText: {
    step:
      "Change memory files, skills and the output style between sessions, or just before /clear",
    givesUp: "The change takes effect later.",
  },
  varyingSystem: {
    step:
      "Take what differs each turn out of the system text that your script or gateway adds",
    givesUp: "It has to go in a message instead.",
  },
  billingBlock: {
    step: "Have Claude Code leave out its billing block",
    settings: { env: { CLAUDE_CODE_ATTRIBUTION_HEADER: "0" } },
    givesUp: "Your gateway no longer sees the client's version there.",
  },
} satisfies Record<string, Remedy>;

const OWN_TEXT = ["memory", "style", "skill"];

interface PlacedMiss extends CacheMiss {
  summary: string;
  /** Its session wrote to the cache turn after turn, and never read it. */
  isNeverRead: boolean;
  remedy?: Remedy;
  topic?: string;
}

export const cacheMiss: Rule = {
  savingsIn: ({ conversations }) =>
    neverRead(conversations.flatMap(({ turns }) => turns.map((t) => t.bill)))
      ? [noEvidence()]
      : [],

  drafts([unread], { sessions }) {
    const misses = sessions.flatMap((session) =>
      missesIn(session, unread?.bySession.has(session) ?? false)
    );
    const alike = Map.groupBy(
      misses,
      ({ cause, remedy, topic }) => `${cause} ${remedy?.step} ${topic}`,
    );
    return [...alike.values()].map(draftOf);
  },
};

/** Why one miss happened, in a few words. */
export function missCause(
  { cause, name, path, pauseMs = -1 }: CacheMiss,
): string {
  const timed = isTimed(cause) && pauseMs >= 0;
  return CAUSES[cause] + (name ? `: ${name}` : "") +
    (path ? ` (${path})` : "") +
    (timed ? `, after a pause of ${duration(pauseMs)}` : "");
}

function missesIn(session: SessionSummary, isNeverRead: boolean): PlacedMiss[] {
  const { id, misses, turns, conversations } = session;
  const conversationOf = ({ request }: CacheMiss) => {
    // A session numbers its turns from 1, and a run can have gaps.
    const turn = turns[request - 1]?.request === request
      ? turns[request - 1]
      : turns.find((turn) => turn.request === request);
    return conversations[(turn?.conversation ?? 0) - 1];
  };
  return misses.map((miss) => {
    const { kind, fixed = 0 } = conversationOf(miss) ?? {};
    const remedy = remedyFor(miss, kind === "main", isNeverRead);
    const isShort = miss.cause === "expired" && miss.pauseMs! <= LIFE_MS["1h"];
    const topic = isShort
      ? shortPausesIn(kind === "subagent" ? kind : "main")
      : undefined;
    // After /compact or /clear, the fixed start of the prompt is written again all the same.
    const avoidable = remedy === REMEDIES.longBreak
      ? shareAbove(fixed, miss.amount.tokens)
      : 1;
    const amount = add(zeroAmount(), miss.amount, avoidable);
    return { ...miss, amount, summary: id, isNeverRead, remedy, topic };
  });
}

function shareAbove(least: number, tokens: number): number {
  return tokens > least ? 1 - least / tokens : 0;
}

/** Most misses are the client's or the API's own doing. */
function remedyFor(
  { cause, name, owner, pauseMs }: CacheMiss,
  isMain: boolean,
  isNeverRead: boolean,
): Remedy | undefined {
  if (name === BILLING_CHANGED) return REMEDIES.billingBlock;
  if (cause === "system" && isNeverRead) return REMEDIES.varyingSystem;
  if (!isMain) return undefined;
  if (cause === "model" || cause === "settings") return REMEDIES[cause];
  if (cause === "expired") {
    return pauseMs! > LIFE_MS["1h"] ? REMEDIES.longBreak : undefined;
  }
  if (owner?.kind === "mcp") return REMEDIES.servers;
  return OWN_TEXT.includes(owner?.kind ?? "") ? REMEDIES.ownText : undefined;
}

/** `misses` share their cause and their remedy. */
function draftOf(misses: PlacedMiss[]): Draft {
  const [{ cause, remedy, topic }] = misses;
  const weightOf = (some: PlacedMiss[]) =>
    sum(some.map((one) => one.amount.weight));
  const byName = Map.groupBy(
    misses.filter((one) => one.name),
    (one) => one.name,
  );
  /** A miss of the part whose changes cost most. */
  const [[worst] = []] = largestFirst([...byName.values()], weightOf);
  return {
    owner: worst?.owner,
    amount: sumOf(misses.map((miss) => miss.amount)),
    saving: "ceiling",
    evidence: [
      cause !== "expired" && misses.every((miss) => miss.isNeverRead)
        ? "The cache was written and never read. "
        : "",
      `${plural(misses.length, "turn")} paid again for what was cached: `,
      CAUSES[cause],
      worst ? ` (${worst.name})` : "",
      isTimed(cause) ? pausesBefore(misses) : "",
      ".",
    ].join(""),
    note: noteOn(misses),
    topic,
    remedy,
    largest: worst?.now === undefined ? [] : [{
      name: worst.name!,
      tokens: worst.amount.tokens,
      weight: worst.amount.weight,
      part: worst.now,
      summary: worst.summary,
    }],
    turns: largestFirst(misses, (miss) => miss.amount.weight)
      .slice(0, LINKED_MISSES)
      .map(({ summary, request }) => ({ summary, request })),
  };
}

function noteOn(misses: PlacedMiss[]): string | undefined {
  const [{ cause, remedy, topic }] = misses;
  if (remedy === REMEDIES.billingBlock) {
    return "The upstream seems to keep that block, which differs each turn.";
  }
  if (remedy === REMEDIES.longBreak) {
    return "The figure leaves out the fixed start of the prompt, which is written again either way.";
  }
  if (topic) {
    return "A one-hour cache outlasts shorter pauses, but its writes cost more: where that pays, it is a finding of its own.";
  }
  if (cause !== "unknown") return undefined;
  return misses.some((miss) => miss.partial)
    ? "That version of Claude Code did not record its tools and instructions, which may have changed."
    : "The cache may have been evicted, or a gateway may have used another account.";
}

function pausesBefore(misses: PlacedMiss[]): string {
  const pauses = misses.map((miss) => miss.pauseMs ?? -1).filter((ms) =>
    ms >= 0
  )
    .sort((a, b) => a - b);
  if (!pauses.length) return "";
  const ends = new Set([pauses[0], pauses.at(-1)!].map(duration));
  return `, after a pause of ${[...ends].join(" to ")}`;
}

function isTimed(cause: CacheMiss["cause"]): boolean {
  return cause === "unknown" || cause === "expired";
}

function duration(ms: number): string {
  const [size, unit] = ms < 90_000
    ? [1000, "s"]
    : ms < 7_200_000
    ? [60_000, "min"]
    : [3_600_000, "h"];
  return `${formatInteger(ms / size)} ${unit}`;
}
