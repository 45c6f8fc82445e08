// Whole tables against stored copies. STORE_TABLES=1 stores them anew.
import { assert, assertAlmostEquals, assertEquals } from "@std/assert";
import { join } from "@std/path";
import { checkBudget } from "../../lib/sizing/budget.ts";
import { diffReports } from "../../lib/sizing/diff.ts";
import { diffTable } from "../../lib/terminal/diff_table.ts";
import { requestTable } from "../../lib/terminal/request_table.ts";
import { usageTable } from "../../lib/terminal/usage_table.ts";
import { readHistory } from "../../lib/history/history_source.ts";
import { EXAMPLE_HISTORY } from "../support/example_history.js";
import { billed, readTurns } from "../support/ledger.js";
import { example, prose, request } from "../support/requests.js";
import { exampleAfter } from "../support/runs.js";
import { sized } from "../support/sizing.js";

function assertStored(name, table) {
  const path = join(import.meta.dirname, `${name}.txt`);
  if (Deno.env.get("STORE_TABLES")) Deno.writeTextFileSync(path, table);
  assertEquals(table, Deno.readTextFileSync(path));
  assert(table.split("\n").every((line) => line.length <= 80));
}

function withHooks() {
  const body = example();
  const hook = `Stop hook success: ${prose(600)}`;
  const skills =
    "The following skills are available for use with the Skill tool:\n\n- kit:lint: Lints.";
  body.messages[1].content.push({
    type: "text",
    text: [skills, hook, hook, hook].join("\n\n"),
  });
  return body;
}

const BODIES = [
  request({ system: "Name this chat." }),
  ...Array.from({ length: 12 }, (_, turns) => exampleAfter(turns)),
];

Deno.test("a request's table folds an owner's identical parts", async () => {
  assertStored("request", requestTable(await sized(withHooks())));
});

Deno.test("a request's table has plain names, and only a repeat gets a place", async () => {
  const { summary, parts: [part], groups } = await sized(example());
  const memory = "memory:/shop/CLAUDE.md";
  const rows = [
    [
      "context",
      "hook:SessionStart",
      "SessionStart:startup hook",
      "hook SessionStart hook",
    ],
    [
      "context",
      "hook:SessionStart",
      "SessionStart:startup hook #2",
      "hook SessionStart hook (2nd)",
    ],
    [
      "context",
      "hook:SessionStart",
      "SessionStart:startup hook #11",
      "hook SessionStart hook (11th)",
    ],
    [
      "context",
      "hook:PostToolUse",
      "PostToolUse:Read hook",
      "hook PostToolUse hook for Read",
    ],
    ["conversation", "user", "user: Fix #2", "prompt Fix #2"],
    ["conversation", "result:Bash", "Bash ls (result)", "result Bash ls"],
    [
      "conversation",
      undefined,
      "Bash pwd (result)",
      "message Bash pwd (result)",
    ],
    ["agents", "agent:Plan", "Plan", "subagent Plan"],
    [
      memory,
      memory,
      "CLAUDE.md > Issue #3",
      "memory shop/CLAUDE.md > Issue #3",
    ],
  ];
  const parts = rows.map(([group, owner, name], at) => (
    { ...part, kind: "section", group, owner, name, tokens: 1000 - 100 * at }
  ));
  const table = requestTable({ summary, parts, groups });
  assertEquals(
    table.split("\n").slice(3, 3 + rows.length)
      .map((line) => line.replace(/^.*[█-▏] +/, "").replace(/ +/g, " ")),
    rows.map((row) => row.at(-1)),
  );
});

Deno.test("a diff's table", async () => {
  const [before, after] = [await sized(example()), await sized(withHooks())];
  assertStored(
    "diff",
    diffTable(diffReports(before, after), [...before.parts, ...after.parts]),
  );
});

Deno.test("a run's table", async () => {
  const turns = billed(BODIES);
  turns[1].counts = await sized(BODIES[1]);
  assertStored("run", usageTable(readTurns(turns).report));
});

Deno.test("a run's table has no dollars for a model with no price, and its shares add up with estimates", () => {
  const turns = billed(BODIES.map((body) => ({ ...body, model: "claude-x" })));
  for (const { reply } of turns.slice(1)) reply.usage.input_tokens += 9000;
  const table = usageTable(readTurns(turns).report);
  assertStored("unpriced", table);
  assertAlmostEquals(
    [...table.matchAll(/ {2}([\d.]+)%/g)].reduce(
      (sum, [, share]) => sum + Number(share),
      0,
    ),
    100,
    0.5,
  );
});

Deno.test("a history's table", async () => {
  assertStored(
    "history",
    usageTable(await readHistory({ dir: EXAMPLE_HISTORY, since: 0 })),
  );
});

Deno.test("a budget takes a group, an owner, a kind of owner or a plugin, and suggests the nearest name", async () => {
  const report = await sized(withHooks());
  const say = (name) => checkBudget({ name, limit: 100 }, report).text;
  assertStored(
    "budgets",
    [
      "tools",
      "tool:Edit",
      "mcp",
      "hook",
      "hook:Stop",
      "skill:release",
      "plugin:kit",
    ].map(say).join("\n") + "\n",
  );
  assertEquals(say("skill:relaese").split(" ").at(-1), "skill:release");
  assertEquals(say("skils").split(" ").at(-1), "skills");
  assertEquals(
    say("style"),
    "the request has no group or owner style, so it counts as 0",
  );
});
