import { delay } from "@std/async/delay";
import { join } from "@std/path";
import { rmSync } from "node:fs";
import { STAMP_STEP_MS } from "../../limits.ts";
import { sum } from "../../lib/base/numbers.ts";
import { plainSession } from "../support/plain_lines.js";
import { CCUSAGE } from "../support/claude.js";
import {
  CLI,
  DENO,
  memoryMb,
  ROOT,
  run,
  scratch,
  start,
  which,
} from "../support/process.js";
import { manyTools, prose, seeded } from "../support/requests.js";
import { SINCE, textOf, transcript } from "../support/transcripts.js";
import { judge, quantile, show } from "./figures.js";

export const SESSIONS = 500;
const TURNS = 150;

/** The least that any reader must do. */
const PARSE_ONLY = `
  import { createReadStream, readdirSync } from "node:fs";
  import { createInterface } from "node:readline";
  for (const name of readdirSync(Deno.args[0], { recursive: true })) {
    if (!name.endsWith(".jsonl")) continue;
    for await (const line of createInterface({ input: createReadStream(Deno.args[0] + "/" + name) })) JSON.parse(line);
  }`;

/** About 2 MB: 150 recorded turns whose results, as in real transcripts, are saved twice. */
export function benchSession(index, setup = manyTools(0.3)) {
  const { below } = seeded(index);
  const source = prose(60_000, 1).replace(/(.{50}) /g, '$1("x", 12);\n');
  const count = ({ messages }) => JSON.stringify(messages).length / 2.5 | 0;
  const thread = transcript({
    id: `session-${index}`,
    project: `/home/dev/project${index % 7}`,
    start: Date.now() - (SESSIONS - index) * 3_600_000,
    setup,
    count,
  }).open();
  for (let turn = 0; turn < TURNS; turn++) {
    const from = below(20_000);
    const output = `${index} ${turn} ${
      source.slice(from, from + (turn % 15 ? below(7000) : 30_000))
    }`;
    if (turn % 2) {
      thread.use("Read", { file_path: `/src/${turn % 40}.ts` }, output);
    } else thread.use("Bash", { command: `make ${turn}` }, output);
    thread.lines.at(-1).toolUseResult = { stdout: output };
  }
  return textOf(thread.lines);
}

/** A HOME with this many sessions. */
export function benchHome(sessions) {
  const HOME = scratch();
  for (let index = 0; index < sessions; index++) {
    const dir = join(HOME, `.claude/projects/project${index % 7}`);
    Deno.mkdirSync(dir, { recursive: true });
    Deno.writeTextFileSync(
      join(dir, `session-${index}.jsonl`),
      benchSession(index),
    );
  }
  return HOME;
}

export async function timed(command, HOME) {
  const began = performance.now();
  const process = start(command, { env: { HOME }, limitMs: 900_000 });
  const ended = process.ended.then(() => performance.now());
  let mb = 0;
  for (; process.code === undefined; await delay(100)) {
    mb = Math.max(mb, memoryMb(process.pid));
  }
  if (process.code) throw new Error(`${command.at(-1)}: ${process.stderr}`);
  return { s: (await ended - began) / 1000, mb, stdout: process.stdout };
}

/** `history` on 1 GB of transcripts, beside a script that only parses them, ccusage and codeburn. */
export async function history() {
  if (!which("codeburn")) {
    throw new Error(
      "codeburn is not on PATH: npm install -g codeburn@0.9.15, with Node 22",
    );
  }
  const [small, large] = [SESSIONS / 10, SESSIONS].map(benchHome);
  const script = join(scratch({ "parse.mjs": PARSE_ONLY }), "parse.mjs");
  const uncached = [...CLI, "history", "--no-cache"];
  const parse = [DENO, "run", "-R", script, join(large, ".claude/projects")];
  let peak = 0;
  const [parsing, tenth, ours, codeburn] = await inTurn(
    3,
    async () => (await timed(parse, large)).s,
    async () => (await timed(uncached, small)).s,
    async () => {
      const { s, mb, stdout } = await timed(uncached, large);
      if (!stdout.includes(`${SESSIONS} sessions`)) throw new Error(stdout);
      peak = Math.max(peak, mb);
      return s;
    },
    async () => {
      rmSync(join(large, ".cache/codeburn"), { recursive: true, force: true });
      return (await timed(["codeburn", "optimize"], large)).s;
    },
  );
  show("transcripts", SESSIONS * benchSession(0).length / 1e6, "MB");
  show("parsing each line", parsing, "s");
  show("history", ours, "s");
  judge("history / parsing each line", ours / parsing, 5);
  judge("history: peak memory", peak, 400, "MB");
  judge("ten times the sessions / once", ours / tenth, 10);
  judge("history / codeburn optimize", ours / codeburn, 1);
}

/** The median of each measure. They take turns, as a machine's speed drifts. */
export async function inTurn(rounds, ...measures) {
  const figures = measures.map(() => []);
  for (let round = 0; round < rounds; round++) {
    for (const [at, measure] of measures.entries()) {
      figures[at].push(await measure());
    }
  }
  return figures.map((some) => quantile(some, 0.5));
}

/** A first run, and runs after a session grew, beside `--no-cache` and ccusage. */
export async function cache() {
  const HOME = benchHome(SESSIONS);
  const seconds = async (flags, home = HOME) =>
    (await timed([...CLI, "history", ...flags], home)).s;
  const folder = join(HOME, ".cache/claudetto-capture");
  const [uncached, first] = await inTurn(
    3,
    () => seconds(["--no-cache"]),
    () => {
      rmSync(folder, { recursive: true, force: true });
      return seconds([]);
    },
  );
  show("--no-cache", uncached, "s");
  judge("first run / --no-cache", first / uncached, 1.15);
  const bytes = SESSIONS * benchSession(0).length;
  judge(
    "cache / transcripts",
    Deno.statSync(join(folder, "history.sqlite")).size / bytes,
    0.05,
  );

  const last = `.claude/projects/project${(SESSIONS - 1) % 7}/session-${
    SESSIONS - 1
  }.jsonl`;
  let added = 0;
  function grow(home) {
    const more = plainSession(`session-${SESSIONS - 1}`, {
      start: Date.now() - 5000,
    });
    Deno.writeTextFileSync(
      join(home, last),
      more.turns(1, { first: 200_000 + ++added }).text(),
      { append: true },
    );
    return home;
  }
  for (const flags of [[], ["--by", "branch"], ["--by", "owner"]]) {
    const [again, ccusage] = await inTurn(
      9,
      () => seconds(flags, grow(HOME)),
      async () =>
        (await timed([...CCUSAGE, "daily", "--offline", "--json"], HOME)).s,
    );
    const name = ["second run", ...flags].join(" ");
    show(name, again, "s");
    judge(`${name} / ccusage`, again / ccusage, 1.5);
    judge(`${name} / first`, again / first, 0.15);
  }
  const alone = scratch({ [last]: Deno.readFileSync(join(HOME, last)) });
  const latest = (home) => () => seconds(["--session", "latest"], grow(home));
  const [amongAll, byItself] = await inTurn(5, latest(HOME), latest(alone));
  judge("--session latest / that session alone", amongAll / byItself, 2);
}

/** The CPU time of `history` on one small session, beside that of the release before the cache. */
export async function smallSession() {
  const released = scratch();
  await run(["sh", "-c", 'git archive 38b6695 | tar -x -C "$0"', released], {
    cwd: ROOT,
  });
  const dir = scratch({
    "p/s1.jsonl": transcript().open().chat(10).answer().text(),
  });
  await delay(STAMP_STEP_MS);
  const cpu = (root, env) => async () => {
    const command = [
      ...CLI.slice(0, -1),
      join(root, "main.ts"),
      "history",
      dir,
      ...SINCE,
    ];
    const { stdout, stderr } = await run([
      "bash",
      "-c",
      'TIMEFORMAT="%U %S"; time "$@"',
      "bash",
      ...command,
    ], { env });
    if (!stdout) throw new Error(stderr);
    return sum(stderr.trim().split(" ").map(Number));
  };
  const [before, empty, cached] = await inTurn(
    15,
    cpu(released),
    cpu(ROOT),
    cpu(ROOT, { HOME: scratch() }),
  );
  show("38b6695", before, "s");
  judge("with an empty cache / 38b6695", empty / before, 0.7);
  judge("from the cache / 38b6695", cached / before, 0.7);
}
