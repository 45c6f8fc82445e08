import { assertEquals, assertMatch } from "@std/assert";
import { cli, jsonLines, scratch } from "../support/process.js";
import { tool, withTools } from "../support/requests.js";
import { recordRun } from "../support/runs.js";

const summary = (full, more) => ({
  type: "summary",
  format: 1,
  model: "m",
  full,
  rest: 0,
  fixes: [],
  error: null,
  ...more,
});
const part = (group, name, tokens) => ({
  type: "part",
  kind: "tool",
  name,
  group,
  path: "/tools/0",
  tokens,
});
const group = (name, tokens) => ({
  type: "group",
  name,
  tokens,
  parts: 1,
  not_counted: 0,
});
const file = (lines, space) =>
  lines.map((line) => `${JSON.stringify(line, null, space)}\n`).join("");

const BEFORE = [
  summary(100),
  part("a", "same", 10),
  part("a", "gone", 30),
  part("a", "grew", 5),
  part("a", "lost", 1),
  group("a", 46),
];
const AFTER = [
  summary(160),
  part("a", "same", 10),
  part("b", "same", 90),
  part("a", "grew", 6),
  part("a", "lost", null),
  group("a", 16),
  group("b", 90),
];

function diff(before, after, ...flags) {
  return cli(["diff", "before", "after", ...flags], {
    cwd: scratch({ before, after }),
  });
}

Deno.test("parts match by group and name, largest change first, however the files were saved", async () => {
  const line = (type, name, before, after, change, group) => ({
    type,
    name,
    ...group && { group },
    before,
    after,
    change,
  });
  const windows = `\ufeff${
    file(AFTER, 2).replaceAll("\n}\n", "\n}\n\n").replaceAll("\n", "\r\n")
  }`;
  for (const after of [file(AFTER), windows, JSON.stringify(AFTER)]) {
    assertEquals(
      jsonLines((await diff(file(BEFORE), after, "--json")).stdout),
      [
        { type: "summary", before: 100, after: 160, change: 60 },
        line("part", "same", 0, 90, 90, "b"),
        line("part", "gone", 30, 0, -30, "a"),
        line("part", "grew", 5, 6, 1, "a"),
        line("part", "lost", 1, null, null, "a"),
        line("group", "b", 0, 90, 90),
        line("group", "a", 46, 16, -30),
      ],
    );
  }
  assertMatch(
    (await diff(file(BEFORE), file(AFTER))).stdout,
    /100 -> 160 tokens \(\+60\)[^]*-30 +30 +0 +tool +gone/,
  );
});

Deno.test("a file that is no report, is newer or is cut off exits 1 and says so", async () => {
  const cases = [
    ['{"messages":[]}', /after is not a report/],
    [file([summary(1), part("a", "b", "12")]), /after is not a report/],
    [file([summary(1, { format: 2 })]), /after has the newer format 2/],
    [file(AFTER).slice(0, -9), /after is cut off/],
    [file([summary(1, { lines: 3 }), part("a", "b", 1)]), /after is cut off/],
    ["", /after is empty/],
  ];
  for (const [after, pattern] of cases) {
    const { code, stderr } = await diff(file(BEFORE), after);
    assertEquals(code, 1);
    assertMatch(stderr, pattern);
  }
});

Deno.test("two folders are compared by their latest runs, with a warning for a server that was still connecting", async () => {
  const waiting = "The following MCP servers are still connecting:\ndb";
  const [before, after] = await Promise.all([
    recordRun([withTools({ system: waiting })], []),
    recordRun([
      withTools({
        system: waiting,
        tools: [...withTools().tools, tool("mcp__db__get")],
      }),
    ], ["--pack"]),
  ]);
  const { code, stdout, stderr } = await cli(["diff", before, after, "--json"]);
  assertEquals([code, jsonLines(stdout).slice(1).map((line) => line.name)], [
    0,
    ["mcp__db__get", "mcp:db"],
  ]);
  assertMatch(
    stderr,
    new RegExp(`^warning: ${before} lacks .*still connecting.*: db\\n$`),
  );
  assertMatch((await cli(["diff", before, scratch()])).stderr, /holds no run/);
});
