// Measures what real compactions leave and what Claude then reads again, beside what the advice assumes.
// deno run -RWES --allow-run tests/bench/real_compactions.js FOLDER, where the folder holds transcripts.
import { join } from "@std/path";
import { COMPACTION } from "../../limits.ts";
import { isReply } from "../../lib/claude_code/transcript/lines.ts";
import { billOf, promptTokens } from "../../lib/pricing/bill.ts";
import { judge, quantile, show } from "./figures.js";

/** Growth is compared over so many turns on each side of a compaction. */
const TURNS = 20;

function* transcriptsIn(folder) {
  for (const { name, isDirectory } of Deno.readDirSync(folder)) {
    const path = join(folder, name);
    if (isDirectory) yield* transcriptsIn(path);
    else if (name.endsWith(".jsonl")) yield path;
  }
}

function parsed(text) {
  try {
    return JSON.parse(text) ?? {};
  } catch {
    return {};
  }
}

/** The sizes of the main conversation's prompts, in a new list after each compaction. `seen` keeps out copied replies. */
function stretchesIn(path, seen) {
  const stretches = [[]];
  for (const line of Deno.readTextFileSync(path).split("\n").map(parsed)) {
    if (line.isSidechain) continue;
    if (line.subtype === "compact_boundary") stretches.push([]);
    if (!isReply(line) || seen.has(line.message.id)) continue;
    seen.add(line.message.id);
    stretches.at(-1).push(promptTokens(billOf(line.message.usage)));
  }
  return stretches;
}

const [left, reread, seen] = [[], [], new Set()];
for (const path of [...transcriptsIn(Deno.args[0])].sort()) {
  const stretches = stretchesIn(path, seen);
  const [[first]] = stretches;
  for (const [at, after] of stretches.entries()) {
    if (!at || !first || !after.length) continue;
    const before = stretches[at - 1];
    left.push(after[0] - first);
    if (before.length > TURNS && after.length > TURNS) {
      const growthBefore = before.at(-1) - before.at(-1 - TURNS);
      reread.push(after[TURNS] - after[0] - growthBefore);
    }
  }
}
if (!reread.length) {
  console.error(`error: no compaction has ${TURNS} turns on each side`);
  Deno.exit(1);
}

// A resumed session's first prompt is no fixed start, and the median ignores those.
const measured = {
  left: quantile(left, 0.5),
  reread: reread.reduce((a, b) => a + b) / reread.length,
};
show("compactions", left.length);
show(
  "median of the next prompt, less the session's first",
  measured.left,
  "tokens",
);
show(`compactions with ${TURNS} turns on each side`, reread.length);
show("mean of their growth after, less that before", measured.reread, "tokens");
for (const [name, tokens] of Object.entries(measured)) {
  judge(
    `assumed "${name}" off by`,
    Math.abs(COMPACTION.usual[name] / tokens - 1),
    0.25,
  );
}
