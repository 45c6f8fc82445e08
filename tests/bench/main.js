// deno task bench [NAME...]. Linux only: memory is read from /proc.
import { fromFileUrl } from "@std/path";
import { DENO, start } from "../support/process.js";
import { added, streaming } from "./delay.js";
import { compaction } from "./compaction.js";
import { estimates } from "./estimate.js";
import { cache, history, smallSession } from "./history.js";
import { idlePage } from "./idle_page.js";
import { longConversation } from "./long_conversation.js";
import { longRun } from "./long_run.js";
import { page } from "./page.js";
import { largeTranscript, manySessions, warmLive } from "./scale.js";
import { largeRequest, session } from "./session.js";
import { trim } from "./trim.js";
import { uplink } from "./uplink.js";
import { concurrency, growth } from "./sizing.js";

const BENCHES = {
  added,
  streaming,
  concurrency,
  growth,
  longRun,
  estimates,
  history,
  cache,
  smallSession,
  longConversation,
  manySessions,
  largeTranscript,
  warmLive,
  compaction,
  session,
  largeRequest,
  uplink,
  trim,
  page,
  idlePage,
};

const script = fromFileUrl(import.meta.resolve("./upstream.js"));
await using fake = start([DENO, "run", "-NRWE", "--allow-run", script], {
  limitMs: 1_800_000,
});
const [url] = await fake.said(/http\S+/);
for (const name of Deno.args.length ? Deno.args : Object.keys(BENCHES)) {
  console.log(name);
  await BENCHES[name]({ url });
}
