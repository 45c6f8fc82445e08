// What we parse ourselves, fed with damaged and degenerate input. A parser that
// was quadratic would take hours on the large inputs, so no clock is needed.
import { assert, assertEquals } from "@std/assert";
import { billOf } from "../lib/pricing/bill.ts";
import { diffReports } from "../lib/sizing/diff.ts";
import { BadInput, parseJson, splitRecords } from "../lib/base/json.ts";
import { toJsonLines } from "../lib/base/json_lines.ts";
import { cleanBody } from "../lib/capture/clean_body.ts";
import { createSecrets } from "../lib/capture/redact.ts";
import { readUsage } from "../lib/capture/usage.ts";
import { diffTable } from "../lib/terminal/diff_table.ts";
import { requestTable } from "../lib/terminal/request_table.ts";
import { partsOf } from "../lib/prompt/parts.ts";
import { readPrompt } from "../lib/prompt/prompt.ts";
import { reportLines } from "../lib/sizing/report.ts";
import { readReply, readReport } from "../lib/runs/schemas.ts";
import { eventsOf, sse } from "./support/fake_api.js";
import { randomConversation } from "./support/generate.js";
import { example, request, seeded, text } from "./support/requests.js";
import { usageOf } from "../lib/query/turn_tokens.ts";
import { usageTable } from "../lib/terminal/usage_table.ts";
import { readHistory } from "../lib/history/history_source.ts";
import { readTurns, total } from "./support/ledger.js";
import { scratch } from "./support/process.js";
import { textOf, transcript } from "./support/transcripts.js";
import { sized } from "./support/sizing.js";

const ODD = [null, -1, 1.5, "", "x", true, [], [null], {}, { type: 7 }, {
  toString: 1,
}];
const STREAM = {
  status: 200,
  contentType: "text/event-stream",
  encoding: null,
};

/** A copy with some values replaced by odd ones. */
function warped(value, random) {
  if (random.chance(0.02)) return random.pick(ODD);
  if (Array.isArray(value)) return value.map((inner) => warped(inner, random));
  if (typeof value !== "object" || !value) return value;
  return Object.fromEntries(
    Object.entries(value).map(([key, inner]) => [key, warped(inner, random)]),
  );
}

function damaged(text, { below, pick }) {
  const at = below(text.length);
  return text.slice(0, at) + pick(["", "\n", '"', "}", "\\", "\0", "\n\n"]) +
    text.slice(at + pick([0, 1, 40, 1e6]));
}

/** Gives null where the input is refused in the one proper way. */
async function orRefused(read) {
  try {
    return await read();
  } catch (error) {
    if (error instanceof BadInput) return null;
    throw error;
  }
}

Deno.test("a warped request is refused or sized, and its parts add up", async () => {
  let sizedCount = 0;
  for (let seed = 0; seed < 300; seed++) {
    const random = seeded(seed);
    const body = warped(randomConversation(random), random);
    const count = (sent) => Promise.resolve(JSON.stringify(sent).length);
    const report = await orRefused(() =>
      sized(body, { count, uploadBytes: random.pick([0, 1e9]) })
    );
    if (!report) continue;
    sizedCount++;
    const { summary: { full, rest }, parts, groups } = report;
    const table = requestTable(report);
    assert(!/NaN|undefined|Infinity/.test(table), `seed ${seed}`);
    assertEquals(
      [total(parts, "tokens") + rest, total(groups, "tokens") + rest],
      [full, full],
      `seed ${seed}`,
    );
    assert(
      table.includes(`${full.toLocaleString("en")} tokens`) &&
        table.split("\n").length > Math.min(parts.length, 5),
      `seed ${seed}`,
    );
    const { group } = readTurns([{
      request: 1,
      body,
      counts: report,
      reply: { usage: { input_tokens: full } },
    }]);
    assertEquals(total(group, "tokens_sent"), full, `seed ${seed}`);
  }
  assert(sizedCount > 100);
});

Deno.test("a damaged report file is refused or compared", async () => {
  const report = await sized(example());
  let compared = 0;
  for (let seed = 0; seed < 500; seed++) {
    const random = seeded(seed);
    const lines = reportLines(report);
    const file = seed % 2
      ? damaged(await toJsonLines(lines), random)
      : await toJsonLines(
        lines.map((line) => random.chance(0.5) ? warped(line, random) : line),
      );
    const read = await orRefused(() =>
      readReport(splitRecords(file).flatMap(parseJson))
    );
    if (!read) continue;
    compared++;
    // What was taken is what the file says.
    const [summary, ...rest] = splitRecords(file).map((text) =>
      JSON.parse(text)
    ).flat();
    const figures = (parts) => parts.map(({ name, tokens }) => [name, tokens]);
    assertEquals(
      figures(read.parts),
      figures(rest.filter((line) => line?.type === "part")),
      `seed ${seed}`,
    );
    const diff = diffReports(report, read);
    assertEquals(
      diff.summary.change,
      summary.full && summary.full - report.summary.full,
      `seed ${seed}`,
    );
    const table = diffTable(diff, [...report.parts, ...read.parts]);
    assert(
      table.startsWith("2,684 -> ") && !/NaN|undefined/.test(table),
      `seed ${seed}`,
    );
  }
  assert(compared > 20 && compared < 480, `${compared}`);
});

Deno.test("a report cut off at any byte is never read as whole", async () => {
  const file = await toJsonLines(reportLines(await sized(request())));
  for (let end = 0; end < file.length - 1; end++) {
    assertEquals(
      await orRefused(() =>
        readReport(splitRecords(file.slice(0, end)).flatMap(parseJson))
      ),
      null,
    );
  }
});

Deno.test("a damaged reply gives whole figures or no usage", async () => {
  const usage = {
    input_tokens: 5,
    cache_read_input_tokens: 9,
    output_tokens: 3,
  };
  const events = eventsOf({ model: "m", content: [text("hi")], usage });
  let whole = 0;
  for (let seed = 0; seed < 300; seed++) {
    const random = seeded(seed);
    const stream = damaged(
      sse(
        ...events.map((event) => warped(event, random) ?? {}).filter((
          { type },
        ) => typeof type !== "object"),
      ),
      random,
    );
    const facts = await readUsage(STREAM, new Response(stream).body);
    const reply = readReply({ type: "usage", request: 1, usage: facts.usage });
    const { input, cache_read } = billOf(reply.usage ?? {});
    assert(
      [0, 5].includes(input) && [0, 9].includes(cache_read),
      `seed ${seed}`,
    );
    if (input && cache_read) whole++;
  }
  assert(whole > 200, `${whole}`);
});

Deno.test("a damaged transcript loses no reply whose own lines are whole", async () => {
  for (const recorded of [true, false]) {
    const { lines } = transcript({ recorded }).open().use("Bash", {
      command: "ls",
    }, "a b").use("Skill", { skill: "x" }, "Launching skill: x").chat(4);
    const isReply = (line) => line.type === "assistant";
    const clean = await readHistory({
      dir: scratch({ "s1.jsonl": textOf(lines) }),
      since: 0,
    });
    for (let seed = 0; seed < 120; seed++) {
      const random = seeded(seed);
      const spareReplies = seed % 3 > 0;
      const file = lines.map((line) => {
        if (spareReplies && isReply(line) || random.chance(0.7)) {
          return JSON.stringify(line);
        }
        return random.chance(0.3)
          ? damaged(JSON.stringify(line), random)
          : JSON.stringify(warped(warped(line, random), random));
      }).join("\n");
      const report = await readHistory({
        dir: scratch({ "s1.jsonl": file }),
        since: 0,
      });
      const { turns, owners, warnings } = report;
      const usage = usageOf(turns);
      if (spareReplies) {
        assertEquals(usage, usageOf(clean.turns), `seed ${seed}`);
      }
      assert(
        warnings.filter((text) => text.includes("could not be used")).length <=
          1,
        `seed ${seed}`,
      );
      assert(!/NaN|undefined/.test(usageTable(report)), `seed ${seed}`);
      if (!spareReplies) continue;
      assertEquals(
        total(owners, "tokens"),
        usage.cache_creation_input_tokens + usage.cache_read_input_tokens,
        `seed ${seed}`,
      );
    }
  }
});

Deno.test("long runs of one thing are cut in linear time", () => {
  const openers = [
    "",
    "Contents of /a.md (b):\n",
    "The following skills are available for use with the Skill tool:\n",
    "The following deferred tools are now available via ToolSearch\n",
    "# MCP Server Instructions\n",
  ];
  const lines = [
    ["", "`"],
    ["", " "],
    ["#", " "],
    ["- ", ":"],
    ["- ", "a "],
    ["mcp__", "a_"],
    ["Contents of ", "a ("],
    ["## ", "."],
  ];
  for (const opener of openers) {
    for (const [start, unit] of lines) {
      const system = `${opener}${start}${unit.repeat(500_000)}x`;
      assert(partsOf(readPrompt(request({ system }))).length < 6);
    }
  }
  for (
    const unit of [
      "```\n",
      "\n",
      "# a\n",
      "- a: b\n\nc\n",
      "```\n</system-reminder>\n",
      "<system-reminder>\n",
    ]
  ) {
    const system = openers[2] + unit.repeat(100_000);
    assert(partsOf(readPrompt(request({ system }))).length <= 200_001);
  }
});

Deno.test("long runs of one thing are scanned in linear time", async () => {
  const secrets = createSecrets();
  secrets.add(["sk-aaaaaaaaaaaaaaaa/b"]);
  for (const unit of ["\\", '"', " ", "\n", "} ", "sk-aaaaaaaaaaaaaa"]) {
    const run = unit.repeat(1_000_000);
    assertEquals(splitRecords(`{}${run}x`).length, 1);
    assertEquals(
      cleanBody(new TextEncoder().encode(JSON.stringify([run])), secrets).value,
      [run],
    );
  }
  const piece = new TextEncoder().encode("a".repeat(200));
  const endless = ReadableStream.from(
    Array.from({ length: 50_000 }, () => piece),
  );
  assertEquals((await readUsage(STREAM, endless)).usage, null);
});
