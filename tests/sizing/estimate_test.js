import { assert, assertAlmostEquals, assertEquals } from "@std/assert";
import { sum } from "../../lib/base/numbers.ts";
import { partsOf } from "../../lib/prompt/parts.ts";
import { readPrompt } from "../../lib/prompt/prompt.ts";
import { requestTable } from "../../lib/terminal/request_table.ts";
import {
  estimatePart,
  estimateText,
  framingOf,
} from "../../lib/sizing/estimate/estimate.ts";
import { preambleOf } from "../../lib/sizing/estimate/models.ts";
import {
  assistant,
  CACHED,
  call,
  prose,
  reference,
  reminder,
  result,
  seeded,
  text,
  tool,
  user,
} from "../support/requests.js";
import { sized } from "../support/sizing.js";

const [OLDER, NEWER] = ["claude-sonnet-4-6", "claude-opus-5"];
const ENGLISH =
  "Before you change anything in the orchard's records, read the instructions that the previous manager left, and explain your reasoning to the owner. "
    .repeat(20);

const partsIn = (body) => partsOf(readPrompt({ messages: [], ...body }));
const estimates = (body, model = NEWER) =>
  partsIn(body).map((part) => estimatePart(part, model));
const ofBlock = (block, model) =>
  sum(estimates({ messages: [user(block)] }, model));
const media = (type, bytes) => ({
  type,
  source: { type: "base64", data: btoa(bytes) },
});
const twoBytes = (...numbers) =>
  String.fromCharCode(...numbers.flatMap((n) => [n >> 8, n & 255]));
const png = (width, height) =>
  media(
    "image",
    `\x89PNG\r\n\x1a\n\0\0\0\rIHDR${twoBytes(0, width, 0, height)}`,
  );
const offline = (body) =>
  sized({ model: NEWER, ...body }, {
    count: () => Promise.resolve({ why: "unusable", error: "no key" }),
  });

Deno.test("a model's id picks its tokenizer, however it is spelled", () => {
  const [older, newer] = [OLDER, NEWER].map((id) => estimateText(ENGLISH, id));
  assertAlmostEquals(newer / older, 1.4, 0.15);
  const ids = [
    ["claude-3-5-haiku-20241022", older],
    ["claude-sonnet-4-20250514", older],
    ["us.anthropic.claude-opus-4-5-20251101-v1:0", older],
    ["claude-haiku-4-5@20251001", older],
    ["anthropic/claude-sonnet-4.6", older],
    ["claude-opus-4-7", newer],
    ["claude-sonnet-5[1m]", newer],
    ["claude-fable-5-2", newer],
    ["gpt-4", newer],
    ["", newer],
  ];
  assertEquals(ids.map(([id]) => [id, estimateText(ENGLISH, id)]), ids);
});

Deno.test("each sort of text has a believable number of characters a token", () => {
  const { below } = seeded(1);
  const bytes = Uint8Array.from({ length: 3_000 }, () => below(256));
  const texts = {
    english: [ENGLISH, 3, 6],
    schema: [JSON.stringify(tool("pick", 20)), 2.5, 4.5],
    markdown: [
      "## Pears\n\n- **Ripe:** see [the list](docs/ripe.md), or run `pick --all`.\n",
      1.8,
      3.5,
    ],
    log: [
      "2026-03-04T10:22:31.042Z INFO crate=1832 weight=12.5kg ok\n",
      1.4,
      2.5,
    ],
    numbered: ["    12\t  const ripe = pears.filter(isRipe);\n", 1.7, 3.2],
    hex: [bytes.toHex(), 1.3, 2],
    base64: [bytes.toBase64(), 1, 1.6],
    spaces: [" ".repeat(5_000), 16, 64],
    rule: ["=".repeat(5_000), 16, 64],
    letter: ["a".repeat(5_000), 1.5, 8],
    digits: ["7".repeat(5_000), 2.5, 3],
    russian: ["Груши созрели, и их пора собирать. ", 2, 3.5],
    chinese: ["梨已经熟了，该摘了。", 0.8, 1.2],
    emoji: ["🍐🍑🍒", 0.5, 1],
    "lone surrogates": ["\ud83c\ud83c\udf50\udf50", 0.5, 1],
  };
  for (const [name, [sample, least, most]] of Object.entries(texts)) {
    for (const model of [OLDER, NEWER]) {
      const chars = sample.length / estimateText(sample, model);
      assert(chars >= least && chars <= most, `${name}, ${model}: ${chars}`);
    }
  }
});

Deno.test("no text is 0 tokens, and any character costs something in bulk", () => {
  assertEquals(estimateText("", NEWER), 0);
  for (let unit = 0; unit <= 0xffff; unit++) {
    assert(estimateText(String.fromCharCode(unit).repeat(4), OLDER) > 0, unit);
  }
});

Deno.test("the billing header and a tool that is not loaded cost nothing", () => {
  const tools = ["pick", "sort"].map((name) =>
    tool(name, 400, { defer_loading: true })
  );
  const [loaded, deferred, header, ...rest] = estimates({
    tools,
    system: [text("x-anthropic-billing-header: cc_version=1;")],
    messages: [
      assistant(call("a", "find")),
      user(result("a", [reference("pick")])),
    ],
  });
  assertEquals([deferred, header, ...rest], [0, 0, 0, 0]);
  assertEquals([loaded], estimates({ tools: [tool("pick", 400, CACHED)] }));
  assert(loaded > estimateText(tools[0].description, NEWER));
});

Deno.test("a result is its content, and has its framing once however it is cut", () => {
  const [own, note] = [prose(900), reminder(prose(300))];
  const partsFor = (content) =>
    partsIn({ messages: [user(result("a", content))] });
  const framing = (parts) => sum(parts.map((part) => framingOf(part, NEWER)));
  const plain = partsFor(own);
  assertEquals(estimatePart(plain[0], NEWER), estimateText(own, NEWER));
  assert(framing(plain) > 0);
  for (const content of [`${own}\n${note}`, [text(own), text(note)]]) {
    const parts = partsFor(content);
    assertEquals([parts.length, framing(parts)], [2, framing(plain)]);
    [own, note].forEach((piece, at) =>
      assertAlmostEquals(
        estimatePart(parts[at], NEWER),
        estimateText(piece, NEWER),
        3,
      )
    );
  }
});

Deno.test("a call's strings are read as they are, not as escaped JSON", () => {
  const content = 'say("ripe");\n'.repeat(200);
  assertAlmostEquals(
    ofBlock(call("a", "Write", { content })),
    estimateText(content, NEWER),
    20,
  );
});

Deno.test("an image is sized by its dimensions, up to what the model keeps", () => {
  const sizes = (block) => [OLDER, NEWER].map((id) => ofBlock(block, id));
  assertEquals(sizes(png(280, 141)), [60, 60]);
  assertEquals(sizes(png(4_000, 4_000)), [1_568, 4_784]);
  assertEquals(sizes(png(5_152, 56)), [56, 92]);
  assertEquals(sizes(result("a", [png(280, 141)])), [60, 60]);
  const metadata = `\xff\xe1${twoBytes(60_002)}${"x".repeat(60_000)}`;
  const jpeg = `\xff\xd8${metadata}\xff\xc0\0\x11\x08${twoBytes(56, 84)}`;
  assertEquals(sizes(media("image", jpeg)), [6, 6]);
  for (const source of [{ data: "not base64!" }, { type: "url" }, null]) {
    assertEquals(sizes({ type: "image", source }), [1_600, 1_600]);
  }
});

Deno.test("a PDF is sized by its pages, or by its length if they are hidden", () => {
  const pdf = (body) => ofBlock(media("document", `%PDF-1.4\n${body}`));
  const page = pdf("");
  assertEquals(pdf(`<</Type /Pages>>${"<</Type/Page>>".repeat(3)}`), 3 * page);
  assertEquals(pdf("x".repeat(490_000)), 10 * page);
});

Deno.test("thinking is sized by its signature where its text is left out", () => {
  const signature = "A".repeat(4_850);
  assertAlmostEquals(
    ofBlock({ type: "thinking", thinking: "", signature }),
    1_000,
    1,
  );
  assertAlmostEquals(
    ofBlock({ type: "redacted_thinking", data: signature }),
    1_000,
    1,
  );
  assertEquals(
    ofBlock({ type: "thinking", thinking: ENGLISH, signature: "A" }),
    estimateText(ENGLISH, NEWER),
  );
});

Deno.test("a request's estimate has the preamble, and its table adds up", async () => {
  const [messages, tools] = [[user(text(ENGLISH))], [tool("pick")]];
  const restOf = ({ summary, parts }) =>
    summary.estimate - sum(parts.map((part) => part.estimate));
  const bare = restOf(await offline({ messages }));
  for (const tool_choice of [undefined, { type: "any" }]) {
    const report = await offline({ messages, tools, tool_choice });
    assertEquals(restOf(report) - bare, preambleOf(NEWER, tool_choice));
    const rows = requestTable(report).split("\n\n")[1].match(/(?<=~)[\d,]+/g);
    assertEquals(
      sum(rows.map((row) => +row.replace(",", ""))),
      report.summary.estimate,
    );
  }
  assert(preambleOf(NEWER, { type: "tool" }) > preambleOf(NEWER));
});
