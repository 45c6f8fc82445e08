import { delay } from "@std/async/delay";
import { join } from "@std/path";
import { PAGE_SCRIPT, WATCH_DOUBT_MS } from "../../limits.ts";
import { startLive } from "../support/page.js";
import { scratch } from "../support/process.js";
import { DAY, SINCE, transcript } from "../support/transcripts.js";
import { judge, show } from "./figures.js";

const SESSIONS = 10_000;
/** Long enough for two of the looks at every file that the server takes even so. */
const POLLS = 2 * WATCH_DOUBT_MS / PAGE_SCRIPT.pollMs;
/** Linux counts a process's CPU time in hundredths of a second. */
const TICK_MS = 10;

function cpuMs(pid) {
  const { stdout } = new Deno.Command("cat", { args: [`/proc/${pid}/stat`] })
    .outputSync();
  const [user, system] = new TextDecoder().decode(stdout).split(") ")[1]
    .split(" ").slice(11, 13);
  return (Number(user) + Number(system)) * TICK_MS;
}

/** What an open page costs the server while no transcript changes. */
export async function idlePage() {
  const sessions = Array.from({ length: SESSIONS }, (_, at) => [
    `project${at % 50}/s${at}.jsonl`,
    transcript({ id: `s${at}`, start: DAY + at * 6e4, recorded: false })
      .open(`Task ${at}.`).chat(1),
  ]);
  const dir = scratch(
    Object.fromEntries(sessions.map(([path, one]) => [path, one.text()])),
  );
  await using server = await startLive(["history", dir, ...SINCE], {
    limitMs: 900_000,
  });
  let version = "";
  async function poll() {
    const response = await fetch(`${server.url}index?version=${version}`);
    const answer = await response.json();
    version = answer.version;
    return answer.index;
  }
  const { length } = (await poll()).sessions;
  if (length !== SESSIONS) throw new Error(`${length} sessions`);

  // V8 is still tidying up after the start.
  await delay(WATCH_DOUBT_MS);
  await poll();
  const before = cpuMs(server.pid);
  for (let count = 0; count < POLLS; count++) {
    await delay(PAGE_SCRIPT.pollMs);
    if (await poll()) throw new Error("an idle poll gave a new index");
  }
  const perPoll = (cpuMs(server.pid) - before) / POLLS;

  const own = cpuMs(Deno.pid);
  for (let round = 0; round < 10; round++) {
    for (const [path] of sessions) Deno.statSync(join(dir, path));
  }
  const perStat = (cpuMs(Deno.pid) - own) / 10;
  show("10,000 sessions: CPU for an idle poll", perPoll, "ms");
  judge("that / asking for each file's size once", perPoll / perStat, 0.25);

  const [path, session] = sessions[0];
  const written = session.text().length;
  const added = session.chat(1).text().slice(written);
  const began = performance.now();
  Deno.writeTextFileSync(join(dir, path), added, { append: true });
  while (!await poll()) await delay(PAGE_SCRIPT.pollMs);
  show(
    "a new turn of the oldest session is served after",
    (performance.now() - began) / 1000,
    "s",
  );
}
