// How closely `history` rebuilds what the real clients sent.
import { assert, assertAlmostEquals, assertEquals } from "@std/assert";
import { join } from "@std/path";
import { openHistory } from "../../lib/history/history.ts";
import { rowsIn } from "../../lib/ledger/owner_table.ts";
import { CLAUDE, OLDER_CLAUDE, SNAPSHOT_CLAUDE } from "../support/claude.js";
import { ANSWER, fakeApi } from "../support/fake_api.js";
import { total } from "../support/ledger.js";
import { until } from "../support/process.js";
import { named } from "../support/proxy.js";
import {
  converse,
  richSetup,
  script,
  TASK,
  terminal,
} from "../support/session.js";
import { unitsOf } from "../support/tokenizer.js";
import { historyOf } from "../support/transcripts.js";

const readPear = (
  { cwd },
) => ["Read", { file_path: join(cwd, "src/pear.txt") }];
const LOAD = ["ToolSearch", { query: "select:WebFetch" }];

/** The only session in a folder, with its parts. */
async function analysisIn(dir) {
  using history = await openHistory({ places: [dir] });
  const [summary] = await history.summaries({ since: 0, until: Infinity });
  return await history.analysis(summary);
}

/** The tool that `LOAD` brings has about the size that the fake billed for it. */
function assertLoadedSize({ detail }, fake) {
  const { tokens } = fake.messages.flatMap(({ body }) => unitsOf(body))
    .find(({ block }) => block.content?.[0]?.type === "tool_reference");
  const loaded = detail.parts.find(({ name, turns }) =>
    name === "WebFetch" && turns
  );
  assertAlmostEquals(loaded.tokens, tokens, 0.25 * tokens);
}

Deno.test("a snapshot gives the tools and system text of every turn", async () => {
  const setup = richSetup();
  const commands = ["ls", "pwd", "date", "id", "uname"].map((
    command,
  ) => ["Bash", { command }]);
  using fake = fakeApi({
    say: script(
      [readPear(setup), ["Agent", TASK], LOAD, undefined, ...commands],
      commands.slice(0, 1),
    ),
  });
  const prompts = ["Read it. @notes.txt", "/compact", "Thanks."];
  await converse(fake.url, setup, prompts, SNAPSHOT_CLAUDE);
  const { owner, conversation, cache_miss, finding, turn, stderr } =
    await historyOf(setup.projects);

  assertEquals([stderr, cache_miss], ["", []]);
  assertEquals(conversation.map(({ kind }) => kind), [
    "main",
    "subagent",
    "main",
  ]);
  const unsized = named(owner, "unsized").tokens_sent;
  assert(unsized < 0.05 * total(owner, "tokens_sent"), `${unsized} unsized`);
  const bash = named(owner, "tool:Bash");
  const { tokens } = unitsOf(fake.messages[0].body)
    .find(({ block }) => block.name === "Bash");
  assertAlmostEquals(bash.tokens_sent / turn.length, tokens, 0.25 * tokens);
  assertLoadedSize(await analysisIn(setup.projects), fake);
  assert(finding.some(({ owner }) => owner === "tool:Workflow"));
});

Deno.test("a session of one turn has its snapshot too", async () => {
  const setup = richSetup();
  using fake = fakeApi();
  await converse(fake.url, setup, ["Hello."], SNAPSHOT_CLAUDE);
  const { owner } = await historyOf(setup.projects);
  assert(
    named(owner, "unsized").tokens_sent < 0.05 * total(owner, "tokens_sent"),
  );
});

Deno.test("with no snapshot, only the start is unsized, and a loaded tool has its size", async () => {
  const setup = richSetup();
  using fake = fakeApi({ say: script([LOAD, readPear(setup)]) });
  await converse(fake.url, setup, ["Read it.", "/ship"], OLDER_CLAUDE);
  const { summary, detail } = await analysisIn(setup.projects);
  const tokensOf = (kind) =>
    total(rowsIn(summary.costs).filter((row) => row.kind === kind), "tokens");
  assertEquals([tokensOf("unrecorded") > 0, tokensOf("unsized")], [true, 0]);
  assertLoadedSize({ detail }, fake);
});

/** The file is read in turn 1, and the model changes with turn 3. */
async function assertOnePartEach({ projects }) {
  const { summary, detail: { parts, steps } } = await analysisIn(projects);
  const { turns, conversations, costs } = summary;
  assertEquals(
    new Set(turns.slice(1, 3).map(({ labels }) => labels.model)).size,
    2,
  );
  assertEquals(conversations.length, 1);

  const files = parts.filter(({ owner }) => owner.kind === "file");
  const rows = rowsIn(costs).filter(({ kind }) => kind === "file");
  assertEquals(
    files.map(({ entered, turns, amount }) => [entered, turns, amount.cost]),
    [[2, turns.length - 1, total(rows, "cost")]],
  );
  const { added, left } = steps()[2];
  const before = parts.filter(({ entered }) => entered < 3);
  const bare = (part) =>
    part.text().replace(/<\/?system-reminder>/g, "").trim();
  const oldTexts = new Set(before.map(bare).filter(Boolean));
  const asNew = added.map((id) => parts[id]).filter(({ entered }) =>
    entered === 3
  );
  assertEquals(asNew.map(bare).filter((text) => oldTexts.has(text)), []);
  assertEquals(left.map((id) => parts[id].name), []);
}

Deno.test("after /model, each text is still one part", async () => {
  const setup = richSetup();
  using fake = fakeApi({ say: script([readPear(setup)]) });
  await using user = await terminal([CLAUDE, ...setup.args], {
    ...setup,
    env: { ...setup.env, ANTHROPIC_BASE_URL: fake.url },
  });
  await user.sees(/^─{100}$/m);
  await user.enter("Read it.");
  await user.sees(new RegExp(ANSWER));
  await user.enter("/model claude-sonnet-4-6");
  await user.sees(/Switch model|Set model/);
  if (!/Set model/.test(user.screen)) await user.tmux("send-keys", "Enter");
  await user.sees(/Set model/);
  await user.enter("Go on.");
  await until(async () => (await analysisIn(setup.projects)).summary.turns[2]);
  await assertOnePartEach(setup);
});

for (
  const [name, client] of [["2.1.293", SNAPSHOT_CLAUDE], [
    "2.1.112",
    OLDER_CLAUDE,
  ]]
) {
  Deno.test(`on ${name}, a resume with another model keeps each text one part`, async () => {
    const setup = richSetup();
    using fake = fakeApi({ say: script([readPear(setup)]) });
    const prompts = [
      ["Read it.", "--model", "claude-opus-4-7"],
      ["Go on.", "--model", "claude-sonnet-4-6"],
    ];
    await converse(fake.url, setup, prompts, client);
    await assertOnePartEach(setup);
  });
}
