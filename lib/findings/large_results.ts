/** Long results of one tool, which every later turn carries. */
import { LARGE_RESULT } from "../../limits.ts";
import { formatInteger, plural } from "../base/text.ts";
import { readCapIn, showsLoweredCap } from "../claude_code/capped_results.ts";
import { serverOfTool } from "../claude_code/names.ts";
import type { PartFacts } from "../ledger/facts.ts";
import { add, zeroAmount } from "../pricing/amount.ts";
import type { Evidence, Remedy, Rule } from "./rule.ts";
import { evidenceOf, noEvidence } from "./savings.ts";
import { followedSince, goneSince } from "./stopped.ts";
import { listed } from "./words.ts";

const { chars: CAP_CHARS, tokens: CAP_TOKENS, previewChars } = LARGE_RESULT;

const REMEDIES = new Map<string, Remedy>([
  ["Bash", {
    step: `Cap Bash output at ${formatInteger(CAP_CHARS)} characters`,
    settings: { bashOutputMaxChars: CAP_CHARS },
    givesUp: "Longer output becomes a preview and a file.",
  }],
  ["Read", {
    step: `Cap what Read returns at ${formatInteger(CAP_TOKENS)} tokens`,
    settings: {
      env: { CLAUDE_CODE_FILE_READ_MAX_OUTPUT_TOKENS: String(CAP_TOKENS) },
    },
    givesUp: "A file that Claude needs whole takes several reads.",
  }],
]);

const FOR_SERVERS: Remedy = {
  step: `Cap the results of MCP servers at ${formatInteger(CAP_TOKENS)} tokens`,
  settings: { env: { MAX_MCP_OUTPUT_TOKENS: String(CAP_TOKENS) } },
  givesUp: "A longer result becomes an error and a file, with no preview.",
};

export const largeResults: Rule = {
  savingsIn({ id, parts }) {
    /** One result can be two parts, where the client later changed how it ends. */
    const calls = new Set<string>();
    return parts.flatMap((part): Evidence | Evidence[] => {
      const { call, chars, amount } = part;
      const tool = toolOf(part);
      if (!tool) return [];
      const owner = { kind: "result", name: tool } as const;
      if (chars <= CAP_CHARS || call === undefined) {
        return showsCap(tool, part)
          ? { ...noEvidence(), owner, isFollowed: true }
          : [];
      }
      const kept = tool === "Read"
        ? CAP_TOKENS / part.tokens
        : previewChars / chars;
      if (kept >= 1) return [];
      const cases = calls.has(call) ? 0 : 1;
      calls.add(call);
      const saved = add(zeroAmount(), amount, 1 - kept);
      // Read's cap does not count line numbers, so a result can be well over it.
      const isFollowed = tool === "Read" && kept > 1 / 2 ? undefined : false;
      return { ...evidenceOf(id, part, saved, cases), owner, isFollowed };
    });
  },

  drafts: (totals, history) =>
    totals.map((total) => {
      const { owner, amount, cases, largest } = total;
      const tool = owner!.name!;
      const server = serverOfTool(tool);
      const remedy = server ? FOR_SERVERS : REMEDIES.get(tool);
      return {
        owner,
        amount,
        largest,
        isUpperBound: true,
        topic: remedy?.step,
        evidence: `${tool} gave ${plural(cases, "result")} of over ${
          formatInteger(CAP_CHARS)
        } characters.`,
        note: `Every later turn paid for that again. The largest: ${
          listed(largest)
        }.`,
        remedy: remedy && { ...remedy, canApply: true },
        stopped: followedSince(history, total) ??
          (server
            ? goneSince(history, [{ kind: "mcp", name: server }])
            : undefined),
      };
    }),
};

/** Read's results belong to their files, and the note that one was cut short is the client's. */
function toolOf({ owner }: PartFacts): string | undefined {
  if (owner.kind === "file" || owner.kind === "client") return "Read";
  return owner.kind === "result" ? owner.name : undefined;
}

function showsCap(tool: string, { tokens, text }: PartFacts): boolean {
  if (tokens > previewChars) return false;
  return tool === "Read"
    ? (readCapIn(text()) ?? Infinity) <= CAP_TOKENS
    : showsLoweredCap(text());
}
