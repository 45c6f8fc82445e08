// The page's data, by calling what makes it.
import { assert, assertEquals, assertMatch } from "@std/assert";
import { PAGE_ROWS, PAGE_TEXT } from "../../limits.ts";
import { rowsIn, tableOf } from "../../lib/ledger/owner_table.ts";
import { withoutText } from "../../lib/query/no_text.ts";
import { usageReportOf } from "../../lib/query/usage_report.ts";
import { sum } from "../../lib/base/numbers.ts";
import { bytesOnPage } from "../../lib/page/data/embed.ts";
import { dataEmbedder } from "../../lib/page/data/embedded_data.ts";
import { pageIndexOf } from "../../lib/page/data/page_index.ts";
import { rankedParts } from "../../lib/page/data/parts.ts";
import {
  changeOf,
  sessionDetailOf,
} from "../../lib/page/data/session_detail.ts";
import { matcher } from "../../lib/page/data/search.ts";
import { nowInWords } from "../../lib/query/answer_words.ts";
import { nowOf } from "../../lib/query/now.ts";
import { textPool } from "../../lib/page/data/texts.ts";
import { billed, conversation, readTurns, total } from "../support/ledger.js";
import { assistant, CACHED, prose, text, user } from "../support/requests.js";

const MODE = { of: "run", live: false, noText: false };

function analysis(paths, id = "a") {
  const talk = conversation();
  for (const file_path of paths) {
    talk.use("Read", { file_path }, file_path + prose(3000));
  }
  const { summary, detail } = readTurns(billed(talk.bodies));
  return { summary: { ...summary, id }, detail };
}

Deno.test("each turn's stack is its bill, also where the bill is far from its parts", () => {
  const turns = billed(
    conversation().use("Bash", {}, prose(4000)).chat(2).bodies,
  );
  turns[2].reply.usage = { input_tokens: 77, output_tokens: 1 };
  turns[3].reply.usage.input_tokens += 50_000;
  const one = readTurns(turns);
  const detail = sessionDetailOf(one, rankedParts(one));
  for (const { stack, bill } of detail.turns) {
    assertEquals(
      sum(Object.values(stack)),
      bill.read + bill.written + bill.fresh,
    );
  }
  assertEquals(detail.turns.map(({ stack }) => "result" in stack), [
    false,
    true,
    true,
    true,
  ]);
  assert(
    Math.abs(total(detail.summary.owners, "cost") - one.run.cost_usd) < 1e-5,
  );
});

Deno.test("a change is shown in whole words, however deep in a text it is", () => {
  assertEquals(changeOf("on 2026-12-01 at noon", "on 2026-12-02 at noon"), {
    before: "on 2026-12-",
    was: "01",
    now: "02",
    after: " at noon",
  });
  assertEquals(changeOf("a 🍐", "a 🍎"), {
    before: "a ",
    was: "🍐",
    now: "🍎",
    after: "",
  });
  assertEquals(changeOf("go go", "go go go"), {
    before: "go ",
    was: "go",
    now: "go go",
    after: "",
  });
  assertEquals(changeOf("same", "same"), undefined);
  const long = prose(200_000);
  const deep = changeOf(`${long} fig ${long}`, `${long} yew ${long}`);
  assertEquals([deep.was, deep.now, bytesOnPage(deep) < 1000], [
    "fig",
    "yew",
    true,
  ]);
});

Deno.test("texts keep to their room however markup swells them, and the dearest stay whole", () => {
  const pool = textPool();
  const textOf = (rank) => `${rank} ${"<".repeat(40_000)}`;
  const keys = Array.from(
    { length: 600 },
    (_, rank) =>
      pool.offer({ rank, item: { inConversation: true } }, () => textOf(rank)),
  );
  assertEquals(pool.offer({ rank: 0, item: {} }, () => textOf(599)), keys[599]);
  const { texts, whole } = pool.fitted(Infinity);
  const share = bytesOnPage(texts) / PAGE_TEXT.bytes;
  assert(share > 0.9 && share <= 1 && !whole, `${share}`);
  assertEquals([texts[keys[599]].text, texts[keys[0]]], [
    textOf(599),
    undefined,
  ]);
  assert(texts[keys[500]].text.length < texts[keys[500]].chars);
});

Deno.test("a page that is full leaves out the cheapest sessions, and says so", () => {
  const analyses = [
    analysis(["/1"], "cheap"),
    analysis(["/1", "/2", "/3"], "dear"),
  ];
  function filled(room) {
    const embedder = dataEmbedder(false, room);
    for (const one of analyses) embedder.add(one, rankedParts(one));
    const index = pageIndexOf(
      MODE,
      usageReportOf(analyses.map(({ summary }) => summary)),
      new Map(),
    );
    return { ...embedder.close(index), index };
  }
  const roomy = filled();
  assertEquals([Object.keys(roomy.details), roomy.index.leftOut], [[
    "cheap",
    "dear",
  ], []]);
  const full = filled(roomy.details.dear.length + 9);
  assertEquals([Object.keys(full.details), full.index.summary], [
    ["dear"],
    roomy.index.summary,
  ]);
  assertMatch(full.index.leftOut[0], /turns and items of 1 run/);
});

Deno.test("owners past the limit are folded, and still add up", () => {
  const { summary } = analysis(["/1"]);
  const rows = rowsIn(summary.costs);
  const file = rows.find(({ kind }) => kind === "file");
  for (let at = 0; at < PAGE_ROWS.owners + 50; at++) {
    rows.push({ ...file, owner: { kind: "file", name: `/more/${at}` } });
  }
  const report = usageReportOf([{ ...summary, costs: tableOf(rows) }]);
  const index = pageIndexOf(MODE, report, new Map());
  assert(index.summary.owners.length < PAGE_ROWS.owners + 10);
  assertEquals(
    total(index.summary.owners, "tokens"),
    total(rows, "tokens"),
  );
  assertMatch(index.leftOut[0], /cheapest names/);
});

Deno.test("without text, alike file names stay apart, and the same in every session", async () => {
  const source = withoutText({
    analysis: (paths) => Promise.resolve(analysis(paths)),
  });
  const names = async (...paths) =>
    rowsIn((await source.analysis(paths)).summary.costs).flatMap((
      { kind, owner },
    ) => kind === "file" ? owner.name : []);
  assertEquals(await names("/a/x.c", "/b/x.c"), ["x.c", "x.c #2"]);
  assertEquals(await names("/d/x.c", "/b/x.c"), ["x.c #3", "x.c #2"]);
});

Deno.test("a search finds a file however its name is written", () => {
  const finds = (find, name = "/src/my lib/a.go") => matcher(find)(name);
  const ways = [
    "A.go",
    "./a.go",
    "../a.go",
    '"a.go"',
    "'a.go'",
    "`a.go`",
    "@a.go",
    "@./a.go",
    '@"my lib/a.go"',
    "~/src/my",
    "a.go:12",
    "lib\\a.go",
  ];
  assertEquals(ways.filter((find) => !finds(find)), []);
  assertEquals(["./b.go", "@", '"'].filter((find) => finds(find)), []);
  assert(finds("src/a.go", "C:\\src\\a.go"));
});

Deno.test("a cache is never warm for longer than it lasts", () => {
  const turns = billed(
    conversation({ system: [text(prose(9000), CACHED)] }).chat(2).bodies,
  );
  const now = nowOf(readTurns(turns).summary);
  const lastTurn = now.cacheExpires - now.cacheLifeMs;
  const minutesAt = (ms) =>
    /warm for (\d+) min/.exec(nowInWords(now, lastTurn + ms)[1])[1];
  assertEquals([-90_000, -1, 0, 60_000, 299_999].map(minutesAt), [
    "5",
    "5",
    "5",
    "4",
    "1",
  ]);
});

Deno.test("in a run, a compaction and what follows it are in the main chain", () => {
  const { bodies } = conversation().chat(1);
  const last = bodies.at(-1);
  const one = readTurns(billed([
    ...bodies,
    {
      ...last,
      messages: [
        ...last.messages,
        assistant(text("Done.")),
        user(text(
          "Your task is to create a detailed summary of the conversation so far.",
        )),
      ],
    },
    {
      ...last,
      messages: [
        user(
          text("This session is being continued from a previous conversation."),
        ),
      ],
    },
  ]));
  const { turns, conversations } = sessionDetailOf(one, rankedParts(one));
  assertEquals(conversations.map(({ kind }) => kind), [
    "main",
    "compaction",
    "main",
  ]);
  assertEquals(new Set(turns.map(({ chain }) => chain)), new Set([0]));
});
