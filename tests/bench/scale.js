// `history` at the ends of its range: very many sessions, one very large one, and a live page on 1 GB.
import { delay } from "@std/async/delay";
import { join } from "@std/path";
import { STAMP_STEP_MS } from "../../limits.ts";
import { startLive } from "../support/page.js";
import { CLI, scratch } from "../support/process.js";
import { manyTools, prose, seeded } from "../support/requests.js";
import { textOf, transcript } from "../support/transcripts.js";
import { judge, show } from "./figures.js";
import { benchHome, inTurn, SESSIONS, timed } from "./history.js";

const SCRIPTED_SESSIONS = 20_000;
const TRANSCRIPT_BYTES = 500e6;
const TURNS_BETWEEN_COMPACTIONS = 100;

const count = ({ messages }) => JSON.stringify(messages).length / 2.5 | 0;

function newHome() {
  const HOME = scratch();
  const dir = join(HOME, ".claude/projects/project");
  Deno.mkdirSync(dir, { recursive: true });
  return { HOME, dir };
}

/**
 * A HOME with sessions of two turns, as a script that calls `claude -p` leaves them.
 * Each has a prompt, branch and file of its own, so that few rows are alike.
 */
export function scriptedHome() {
  const { HOME, dir } = newHome();
  const [setup, code] = [manyTools(0.3), prose(3000)];
  for (let at = 0; at < SCRIPTED_SESSIONS; at++) {
    const id = crypto.randomUUID();
    const start = Date.now() - (at + 1) * 60_000;
    const fields = { gitBranch: `review/change-${at}` };
    const file_path = `/home/dev/orchard/src/part_${at}.ts`;
    const session = transcript({ id, start, fields, setup, count })
      .open(`Review change ${id}.`)
      .use("Read", { file_path }, code.slice(at % 2000)).answer();
    Deno.writeTextFileSync(join(dir, `${id}.jsonl`), session.text());
  }
  return HOME;
}

/**
 * A HOME with one transcript that was compacted again and again. With `isReal`, its text
 * is as in real ones: each result has a character that doubles its size in memory, and Claude writes files.
 */
export function largeHome(isReal) {
  const { HOME, dir } = newHome();
  const { below } = seeded(1);
  const source = prose(60_000, 1).replace(
    /(.{50}) /g,
    `$1;\n${isReal ? "→" : ""}`,
  );
  const some = (label) =>
    `${label} ${source.slice(below(20_000)).slice(0, below(14_000))}`;
  const path = join(dir, "large.jsonl");
  for (let bytes = 0, stretch = 0; bytes < TRANSCRIPT_BYTES; stretch++) {
    const start = Date.now() - 20 * 86_400_000 + stretch * 1_200_000;
    const thread = transcript({
      id: `part${stretch}`,
      start,
      recorded: !isReal,
      count,
    })
      .open(
        `This session is being continued from a previous conversation. ${
          some(stretch)
        }`,
      );
    for (let turn = 0; turn < TURNS_BETWEEN_COMPACTIONS; turn++) {
      const [file_path, text] = [
        `/src/${turn % 40}.ts`,
        some(`${stretch} ${turn}`),
      ];
      if (isReal && turn % 4 === 0) {
        thread.use("Write", { file_path, content: text }, "Done.");
      } else thread.use("Read", { file_path }, text);
    }
    const boundary = { type: "system", subtype: "compact_boundary" };
    const text = textOf(
      [...thread.answer().lines, boundary].map((line) => ({
        ...line,
        sessionId: "large",
      })),
    );
    Deno.writeTextFileSync(path, text, { append: true });
    bytes += new TextEncoder().encode(text).length;
  }
  return HOME;
}

export async function manySessions() {
  const HOME = scriptedHome();
  await delay(STAMP_STEP_MS);
  for (const name of ["a first run", "from the cache"]) {
    const { mb, s, stdout } = await timed([...CLI, "history"], HOME);
    if (!stdout.includes("20,000 sessions")) throw new Error(stdout);
    show(`20,000 sessions, ${name}`, s, "s");
    judge("its peak memory", mb, 500, "MB");
  }
}

export async function largeTranscript() {
  for (const [isReal, most] of [[false, 800], [true, 1200]]) {
    const { mb, s } = await timed([...CLI, "history"], largeHome(isReal));
    show(`one transcript of 500 MB${isReal ? ", with real text" : ""}`, s, "s");
    judge("its peak memory", mb, most, "MB");
  }
}

export async function warmLive() {
  const HOME = benchHome(SESSIONS);
  await delay(STAMP_STEP_MS);
  const table = async () => (await timed([...CLI, "history"], HOME)).s;
  async function overview() {
    const began = performance.now();
    await using server = await startLive(["history"], { env: { HOME } });
    const html = await (await fetch(server.url)).text();
    if (!html.includes(`"turns":${SESSIONS * 150},`)) {
      throw new Error("the overview is not whole");
    }
    return (performance.now() - began) / 1000;
  }
  await table();
  const [cached, live] = await inTurn(5, table, overview);
  show("--live, to a whole overview", live, "s");
  judge("that / the cached table", live / cached, 3);
}
