import { assertEquals } from "@std/assert";
import { parseOwner } from "../../lib/base/owner.ts";
import { trimTable } from "../../lib/trim/table.ts";

const verdict = (name, status, tokens, reason) => ({
  owner: parseOwner(name),
  status,
  tokens,
  reason,
});

Deno.test("trim's screen", () => {
  const result = {
    before: 18000,
    after: 15800,
    basis: "counted",
    written: null,
    settings: { deniedMcpServers: [{ serverName: "user.dot" }] },
    tokens_sent: 95000,
    cost_usd: 0.28,
    notes: [],
    verdicts: [
      verdict("mcp:user_dot", "cut", 1900, "never used in 5 sessions"),
      verdict(
        "memory:/home/dev/orchard/docs/CLAUDE.md",
        "cut",
        300,
        "named by --cut",
      ),
      verdict("tool:WebFetch", "kept", 3, "it is too small"),
      verdict("tool:WebSearch", "kept", 3, "it is too small"),
    ],
    advised: [{
      settings: { promptCacheTtl: "1h" },
      amount: { cost: 4.1 },
      evidence: "It expired.",
      givesUp: "Writes cost more.",
    }, {
      settings: { env: { CLAUDE_CODE_SUBAGENT_MODEL: "sonnet" } },
      whySkipped: "it is set already",
    }],
  };
  assertEquals(
    trimTable(result, { path: "settings.json", write: "trim --write" }),
    `The prompt goes from 18,000 to 15,800 tokens (counted): 12.2% less.
Over your history, that would have saved 95,000 tokens, or $0.28.

Never used in 5 sessions:
 tokens  turn off      what stops working
  1,900  mcp:user_dot  the server, with its tools and prompts

Named by --cut:
 tokens  turn off      what stops working
    300  memory:/home/dev/orchard/docs/CLAUDE.md
                       Claude reading it and its imports

Kept tool:WebFetch: it is too small. Likewise tool:WebSearch.

Setting promptCacheTtl to "1h" would have saved about $4.10. It expired. Writes
  cost more.

Not setting CLAUDE_CODE_SUBAGENT_MODEL to "sonnet": it is set already.

Settings for settings.json:
{
  "deniedMcpServers": [
    { "serverName": "user.dot" }
  ]
}

Nothing was changed. To write them:
  trim --write
To leave one on, add \`--keep mcp:user_dot\` or the like.
`,
  );
});
