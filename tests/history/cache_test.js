// The cache may change how long a run takes, and nothing else.
import { assert, assertEquals, assertNotEquals } from "@std/assert";
import { delay } from "@std/async/delay";
import { existsSync } from "node:fs";
import { DatabaseSync } from "node:sqlite";
import { join } from "@std/path";
import { STAMP_STEP_MS } from "../../limits.ts";
import { DAY_MS, HOUR_MS } from "../../lib/base/time.ts";
import { readHistory } from "../../lib/history/history_source.ts";
import { readPrices } from "../../lib/pricing/prices.ts";
import { filesOf, plainSession, SONNET } from "../support/plain_lines.js";
import { probedCli } from "../support/probe.js";
import {
  CLI,
  cli,
  copyOfProduct,
  run,
  scratch,
  start,
  until,
} from "../support/process.js";
import { prose, seeded } from "../support/requests.js";
import { DAY, SINCE, transcript } from "../support/transcripts.js";

const fileIn = (HOME) => join(HOME, ".cache/claudetto-capture/history.sqlite");

function entriesIn(file, sql = "SELECT * FROM entries") {
  using db = new DatabaseSync(file);
  db.exec("PRAGMA busy_timeout = 5000");
  return db.prepare(sql).all();
}

/** Until the files that were just written may be cached. */
const settle = () => delay(STAMP_STEP_MS);

const work = (id, hours = 0, turns = 5) =>
  transcript({ id, start: DAY + hours * HOUR_MS }).open()
    .use("Read", { file_path: "/a.ts" }, `_private ${prose(3000)}`).chat(turns)
    .answer().text();

Deno.test("whatever happens to transcripts, cache, period and prices, the result is that of no cache", async () => {
  // Files that changed a moment ago are not cached, so the clock runs ahead.
  const { now } = Date;
  using restore = new DisposableStack();
  restore.defer(() => Date.now = now);
  Date.now = () => now() + HOUR_MS;
  for (let seed = 1; seed <= 6; seed++) {
    const { below, pick, chance } = seeded(seed);
    const [dir, cache] = [scratch({ "p/s0/subagents/none": "" }), {
      dir: scratch(),
      build: "1",
    }];
    const database = join(cache.dir, "history.sqlite");
    const sessions = new Map();
    const save = (one) => {
      sessions.set(one.fields.sessionId, one);
      Deno.writeTextFileSync(
        join(dir, `p/${one.fields.sessionId}.jsonl`),
        one.text(),
      );
    };
    const more = (one) =>
      one.wait(below(600)).turns(1 + below(4), { first: 5000 + below(90_000) });
    const steps = [
      (_, id) =>
        save(more(plainSession(id, { start: DAY + below(48) * HOUR_MS }))),
      (one) => save(more(one)),
      (one) =>
        save(
          one.write({
            type: "cost-state",
            startTime: 1,
            totalCostUSD: one.lines.length,
          }),
        ),
      function fork(one, id) {
        const copy = plainSession(id, { start: one.time });
        copy.lines = structuredClone(one.lines);
        // The copy can have a later line of a reply than the original has.
        const { usage } = copy.lines.findLast(({ type }) =>
          type === "assistant"
        ).message;
        usage.output_tokens += below(2);
        save(chance(0.7) ? more(copy) : copy);
      },
      function rewriteAtTheSameSize(one) {
        one.lines[1].message.usage.output_tokens = 10 + below(90);
        save(one);
      },
      function remove({ fields: { sessionId } }) {
        sessions.delete(sessionId);
        Deno.removeSync(join(dir, `p/${sessionId}.jsonl`));
      },
      () =>
        Deno.writeTextFileSync(
          join(dir, "p/s0/subagents/agent-1.jsonl"),
          more(plainSession("s0", { isSidechain: true })).text(),
        ),
      () =>
        Deno.writeTextFileSync(
          join(dir, "p/s0/subagents/agent-1.meta.json"),
          JSON.stringify({ agentType: pick(["Explore", "Plan"]) }),
        ),
      function damage() {
        // A run that meets a fault in the file removes it.
        if (!existsSync(database)) return;
        const bytes = Deno.readFileSync(database);
        for (let count = below(40); count > 0; count--) {
          bytes[below(bytes.length)] = below(256);
        }
        Deno.writeFileSync(
          database,
          chance(0.2) ? bytes.subarray(0, below(bytes.length)) : bytes,
        );
      },
    ];
    for (let step = 0; step < 30; step++) {
      (sessions.size ? pick(steps) : steps[0])(
        pick([...sessions.values()]),
        `s${step}`,
      );
      for (let asked = 0; asked < 2; asked++) {
        const question = {
          dir,
          since: pick([0, 0, DAY + below(72) * HOUR_MS]),
          until: pick([Infinity, Infinity, DAY + (24 + below(72)) * HOUR_MS]),
          session: chance(0.2) ? pick([...sessions.keys()]) : undefined,
          prices: readPrices(
            chance(0.3) ? { [SONNET]: { input: 1 + below(2), output: 9 } } : {},
          ),
        };
        assertEquals(
          await readHistory({ ...question, cache }),
          await readHistory(question),
          `seed ${seed}, step ${step}`,
        );
      }
    }
  }
});

Deno.test("a transcript that is rewritten at once, with its size and date kept, is read again", async () => {
  const [dir, cache] = [scratch(), { dir: scratch(), build: "1" }];
  const path = join(dir, "a.jsonl");
  const session = plainSession("a").turns(1);
  for (const output of [21, 22, 23]) {
    session.lines[1].message.usage.output_tokens = output;
    Deno.writeTextFileSync(path, session.text());
    Deno.utimeSync(path, new Date(DAY + HOUR_MS), new Date(DAY + HOUR_MS));
    assertEquals(
      (await readHistory({ dir, cache })).turns[0].usage.output_tokens,
      output,
    );
  }
});

Deno.test("a second run reads only what changed, and another build or time zone reads again", async () => {
  const root = copyOfProduct();
  function sayWhatIsRead() {
    const { openSync } = Deno;
    Deno.openSync = (path, options) => {
      const [, session] = /(\w+)\.jsonl$/.exec(path) ?? [];
      if (session) console.error("read", session);
      return openSync(path, options);
    };
  }
  const probed = probedCli(sayWhatIsRead, undefined, root);
  const HOME = scratch({
    ".claude/projects/p/a.jsonl": work("a"),
    ".claude/projects/p/b.jsonl": work("b", 14.99, 20),
  });
  const read = async (flags = [], TZ = "UTC") => {
    const command = [...probed, "history", ...SINCE, ...flags];
    const { stderr } = await run(command, { env: { HOME, TZ } });
    return [...new Set(stderr.split("\n"))].filter(Boolean).sort().join();
  };
  await settle();
  assertEquals(await read(["--no-cache"]), "read a,read b");
  assertEquals([...Deno.readDirSync(HOME)].map(({ name }) => name), [
    ".claude",
  ]);
  assertEquals(await read(), "read a,read b");
  for (
    const flags of [[], ["--by", "owner,day"], ["--compare"], [
      "--no-text",
      "--json",
    ], ["--session", "latest"]]
  ) {
    assertEquals((await read(flags)).includes("read"), false, String(flags));
  }
  Deno.writeTextFileSync(
    join(HOME, ".claude/projects/p/a.jsonl"),
    work("a", 0, 6),
  );
  await settle();
  assertEquals(await read(), "read a");
  assertEquals(await read([], "Europe/Berlin"), "read b");
  Deno.utimeSync(join(root, "lib/base/text.ts"), 0, 0);
  assertEquals(await read(), "read a,read b");
});

Deno.test("it is private, holds no text, and forgets what was deleted or long unread", async () => {
  const HOME = scratch();
  const [dir, other] = [
    scratch({ "p/a.jsonl": work("a"), "p/b.jsonl": work("b", 1) }),
    scratch({ "p/c.jsonl": work("c") }),
  ];
  const history = (place) =>
    cli(["history", place, ...SINCE], { env: { HOME } });
  const sessionsHeld = () =>
    entriesIn(fileIn(HOME), "SELECT DISTINCT path FROM entries").length;
  await settle();
  await history(dir);
  await history(other);
  const modeOf = (path) => Deno.statSync(path).mode & 0o777;
  assertEquals([
    modeOf(join(fileIn(HOME), "..")),
    modeOf(fileIn(HOME)),
    sessionsHeld(),
  ], [0o700, 0o600, 3]);
  const held = entriesIn(fileIn(HOME)).map(({ value }) =>
    new TextDecoder("latin1").decode(value)
  ).join();
  assertEquals([held.includes("/a.ts"), held.includes("_private")], [
    true,
    false,
  ]);

  const before = entriesIn(fileIn(HOME));
  Deno.removeSync(join(dir, "p/b.jsonl"));
  await history(join(dir, "p"));
  const kept = new Set(entriesIn(fileIn(HOME)).map(({ path }) => path));
  const bytes = new TextDecoder("latin1").decode(
    Deno.readFileSync(fileIn(HOME)),
  );
  assertEquals([
    kept.size,
    before.filter(({ path }) => !kept.has(path) && bytes.includes(path)),
  ], [2, []]);

  entriesIn(fileIn(HOME), `UPDATE entries SET used = used - ${31 * DAY_MS}`);
  await history(other);
  assertEquals(sessionsHeld(), 1);
});

Deno.test("asking for a folder that was deleted erases its prompts", async () => {
  const HOME = scratch();
  const [gone, other] = ["_gone", "_kept"].map((words) =>
    scratch({
      "p/a.jsonl": transcript({ id: words }).open(words).answer().text(),
    })
  );
  const history = (...places) =>
    cli(["history", ...places, ...SINCE], { env: { HOME } });
  const held = () => {
    const bytes = new TextDecoder("latin1").decode(
      Deno.readFileSync(fileIn(HOME)),
    );
    return ["_gone", "_kept"].filter((words) => bytes.includes(words));
  };
  await settle();
  await history(gone, other);
  assertEquals(held(), ["_gone", "_kept"]);
  Deno.removeSync(gone, { recursive: true });
  assertEquals([(await history(gone)).code, held()], [1, ["_kept"]]);
});

Deno.test("it goes where XDG_CACHE_HOME says, and one that cannot be written changes nothing", async () => {
  const dir = scratch(filesOf(plainSession("a").turns(3)));
  const history = async (env, ...flags) => {
    const { code, stdout, stderr } = await cli([
      "history",
      dir,
      "--json",
      ...SINCE,
      ...flags,
    ], { env });
    return [code, stdout, stderr];
  };
  const expected = await history({}, "--no-cache");
  const XDG_CACHE_HOME = scratch();
  await settle();
  assertEquals(await history({ XDG_CACHE_HOME }), expected);
  assertNotEquals(
    entriesIn(join(XDG_CACHE_HOME, "claudetto-capture/history.sqlite")),
    [],
  );
  for (
    const file of [
      ".cache",
      ".cache/claudetto-capture",
      ".cache/claudetto-capture/history.sqlite/x",
    ]
  ) {
    assertEquals(
      await history({ HOME: scratch({ [file]: "in the way" }) }),
      expected,
      file,
    );
  }
});

Deno.test("a run that is killed, and two at once, do no harm", async () => {
  const files = Array.from(
    { length: 40 },
    (_, at) => [`p/s${at}.jsonl`, work(`s${at}`, at, 60)],
  );
  const [dir, HOME] = [scratch(Object.fromEntries(files)), scratch()];
  const args = ["history", dir, "--json", ...SINCE];
  const expected = (await cli([...args, "--no-cache"])).stdout;
  const killed = start([...CLI, ...args], { env: { HOME } });
  await until(() => {
    try {
      return Deno.statSync(fileIn(HOME)).size;
    } catch {
      return false;
    }
  });
  assertNotEquals((await killed.stop("SIGKILL")).code, 0);
  for (const count of [2, 1]) {
    const ended = await Promise.all(
      Array.from({ length: count }, () => cli(args, { env: { HOME } })),
    );
    for (const { stdout, stderr } of ended) {
      assert(stdout === expected && !stderr, stderr);
    }
  }
});
