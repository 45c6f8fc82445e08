/** Makes the data of one run or session: its turns, and the parts that each carried. */
import { CHANGE_CHARS, PAGE_ROWS } from "../../../limits.ts";
import type { TurnRow } from "../../ledger/cost_row.ts";
import { billOf, writtenTokens } from "../../pricing/bill.ts";
import type {
  CacheMiss,
  PartRow,
  SessionAnalysis,
} from "../../ledger/summary.ts";
import { missCause } from "../../findings/cache_miss.ts";
import { nowOf } from "../../query/now.ts";
import { usageReportOf } from "../../query/usage_report.ts";
import { shorten, sliceWhole } from "../../base/text.ts";
import { chainsOf } from "./chains.ts";
import { costsOf } from "./costs.ts";
import type { RankedPart } from "./parts.ts";
import { roundAmount } from "./amounts.ts";
import { stacksOf } from "./stacks.ts";
import { summaryOf } from "./summary.ts";
import { turnAddresses } from "./turn_addresses.ts";
import { labelsOf } from "./labels.ts";
import type { MissItem, SessionDetail, TextChange, TurnItem } from "./types.ts";

/** `ranked` is what `rankedParts` returns for the same analysis. */
export function sessionDetailOf(
  { summary: session, detail }: SessionAnalysis,
  ranked: RankedPart[],
  isLive = false,
): SessionDetail {
  const [parts, steps] = [detail.parts, detail.steps()];
  const listed = ranked.slice(0, PAGE_ROWS.partsOfOne).map(({ item }) => item);
  const ids = new Set(listed.map(({ id }) => id));
  const stacks = stacksOf(session, parts, steps);
  const misses = new Map(session.misses.map((miss) => [miss.request, miss]));
  const summaries = new Set(
    parts.filter(({ owner }) => owner.kind === "summary")
      .map(({ entered }) => entered),
  );
  const chains = chainsOf(session, steps, summaries);
  const addresses = isLive ? turnAddresses(session, steps) : undefined;
  // A turn that is outside the period has a negative number.
  const wentOn = steps.some(({ request, from = 0 }) => request < 0 && from > 0);
  return {
    id: session.id,
    summary: summaryOf(usageReportOf([session])),
    conversations: session.conversations,
    turns: session.turns.map((turn) => {
      const miss = misses.get(turn.request);
      return {
        ...turnItem(turn),
        address: addresses?.get(turn.request),
        chain: chains.get(turn.conversation),
        stack: stacks.get(turn)!,
        compacted: summaries.has(turn.request) || undefined,
        miss: miss && missItem(miss, parts),
      };
    }),
    prompts: costsOf(session).prompts,
    now: wentOn || session.dryRun ? undefined : nowOf(session),
    parts: listed,
    partsLeftOut: ranked.length - listed.length,
    steps: steps.map((step) => ({
      request: step.request,
      from: step.from,
      added: step.added.filter((id) => ids.has(id)),
      left: step.left.filter((id) => ids.has(id)),
    })),
  };
}

function turnItem(turn: TurnRow): Omit<TurnItem, "stack"> {
  const { request, conversation, labels, started, usage } = turn;
  const bill = usage && billOf(usage);
  return {
    ...labelsOf(labels),
    ...roundAmount(turn),
    prompt: labels.prompt?.id,
    request,
    conversation,
    started,
    bill: bill && {
      read: bill.cache_read,
      written: writtenTokens(bill),
      fresh: bill.input,
      output: bill.output,
    },
  };
}

function missItem(miss: CacheMiss, parts: PartRow[]): MissItem {
  const { was, now, amount } = miss;
  const textAt = (id?: number) => id === undefined ? "" : parts[id].text();
  return {
    why: missCause({ ...miss, path: null }),
    ...roundAmount(amount),
    was,
    now,
    change: changeOf(textAt(was), textAt(now)),
  };
}

/** Returns the stretch from the first word that differs to the last, or undefined for equal texts. */
export function changeOf(was: string, now: string): TextChange | undefined {
  if (was === now) return undefined;
  const { changed, around } = CHANGE_CHARS;
  const shorter = Math.min(was.length, now.length);
  let [head, tail] = [0, 0];
  while (head < shorter && was[head] === now[head]) head++;
  while (head + tail < shorter && was.at(-1 - tail) === now.at(-1 - tail)) {
    tail++;
  }
  const inWord = (char = "") => /[\p{L}\p{N}\p{Cs}]/u.test(char);
  for (let n = 0; n < around && inWord(was[head - 1]); n++) head--;
  for (let n = 0; n < around && inWord(was[was.length - tail]); n++) tail--;
  const end = was.length - tail;
  return {
    before: (head > around ? "…" : "") + sliceWhole(was, head - around, head),
    was: shorten(was.slice(head, end), changed),
    now: shorten(now.slice(head, now.length - tail), changed),
    after: shorten(was.slice(end), around),
  };
}
