/** Long results of one tool, which every later turn carries. */
import { LARGE_RESULT, NAMED_PARTS } from "../../limits.ts";
import { largestFirst } from "../base/numbers.ts";
import type { Owner } from "../base/owner.ts";
import { lastName } from "../base/paths.ts";
import { formatInteger, plural } from "../base/text.ts";
import { serverOfTool } from "../claude_code/names.ts";
import type { Draft, PastSessions, Remedy, Rule, Total } from "./rule.ts";
import { evidenceOf, merged, worthOf } from "./savings.ts";
import { changeIn, whereGone } from "./stopped.ts";
import { joined, listed } from "./words.ts";

export const largeResults: Rule = {
  savingsIn({ id, parts }) {
    /** One result can be two parts, where the client later changed how it ends. */
    const calls = new Set<string>();
    return parts.flatMap((part) => {
      const { call, chars, amount, owner, program } = part;
      const isLarge = chars > LARGE_RESULT.chars && toolOf(owner);
      if (!isLarge || call === undefined) return [];
      const cases = calls.has(call) ? 0 : 1;
      calls.add(call);
      return { ...evidenceOf(id, part, amount, cases), program };
    });
  },

  drafts: (totals, history) =>
    [...Map.groupBy(totals, ({ owner }) => toolOf(owner!)!)]
      .map(([tool, some]) => draftOf(tool, some, history)),
};

/** The results of Read belong to the files that it read. */
function toolOf({ kind, name }: Owner): string | undefined {
  if (kind === "file") return "Read";
  return kind === "result" ? name : undefined;
}

/** The program or the file that some results came from, if they have one. */
function sourceOf({ owner, program }: Total): string | undefined {
  return owner!.kind === "file" ? owner!.name : program;
}

function recurs(total: Total): boolean {
  return sourceOf(total) !== undefined &&
    (total.cases >= LARGE_RESULT.times ||
      total.bySession.size >= LARGE_RESULT.sessions);
}

/** Where some programs or files keep giving large results, the finding is about the dearest of those alone. */
function draftOf(tool: string, totals: Total[], history: PastSessions): Draft {
  const named = largestFirst(totals.filter(recurs), worthOf)
    .slice(0, NAMED_PARTS);
  const sources = named.map((total) => sourceOf(total)!);
  const { amount, cases, largest } = merged(named.length ? named : totals);
  const server = serverOfTool(tool);
  const subject = joined(sources.map(lastName));
  return {
    owner: { kind: "result", name: tool },
    amount,
    saving: "ceiling",
    largest,
    evidence: `${subject || tool} gave ${plural(cases, "result")} of over ${
      formatInteger(LARGE_RESULT.chars)
    } characters.`,
    note: `Every later turn paid for that again. The largest: ${
      listed(largest)
    }.`,
    remedy: named.length ? remedyFor(tool, sources) : undefined,
    change: server
      ? changeIn(whereGone(history, [{ kind: "mcp", name: server }]))
      : undefined,
  };
}

function remedyFor(tool: string, sources: string[]): Remedy {
  return tool === "Read"
    ? {
      step: `Split ${
        joined(sources)
      }: with smaller files, Claude reads only the part that it needs`,
      givesUp: "A task that needs all of it takes more reads.",
    }
    : {
      step: `Make ${
        joined(sources.map((program) => `\`${program}\``))
      } quieter: name a quiet flag or a filter in CLAUDE.md, one that still shows errors`,
      givesUp: "Claude may run it again to see more.",
    };
}
