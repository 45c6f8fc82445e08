// A short test of any build of the product, on Linux, macOS or Windows. It needs only Deno:
//   deno task smoke ./dist/claudetto-capture
//   deno task smoke deno run -A ./main.ts
// The command runs in another folder, so write a relative path in it as ./path.
import { assertEquals, assertMatch, assertStringIncludes } from "@std/assert";
import { join, resolve } from "@std/path";
import { ANSWER, fakeApi } from "./support/fake_api.js";
import { dataIn } from "./support/page.js";
import { jsonLines, run, scratch } from "./support/process.js";
import { named, startProxy } from "./support/proxy.js";
import { prose, withTools } from "./support/requests.js";
import { countOf } from "./support/tokenizer.js";
import { SINCE, transcript } from "./support/transcripts.js";

/** Two sessions of three turns, each of which reads a file. */
function transcripts() {
  const session = (id) =>
    transcript({ id }).open()
      .use("Read", { file_path: "/orchard/pears.txt" }, prose(3000))
      .answer().ask("Thanks.").answer().text();
  return {
    ".claude/projects/orchard/a.jsonl": session("a"),
    ".claude/projects/orchard/b.jsonl": session("b"),
  };
}

/** The proxy forwards a request, saves it, counts its parts and prints their table. */
async function checkProxy(command, options) {
  using fake = fakeApi();
  await using proxy = await startProxy(fake, [], { ...options, command });
  const request = withTools({ stream: true });
  assertStringIncludes((await proxy.post(request)).text, ANSWER);
  assertEquals(fake.messages.map(({ body }) => body), [request]);
  assertEquals(JSON.parse((await proxy.saved())[0]), request);

  const { summary, parts } = await proxy.report();
  const others = request.tools.filter(({ name }) => name !== "Bash");
  const bash = countOf(request) - countOf({ ...request, tools: others });
  assertEquals(summary.full, countOf(request));
  assertEquals(named(parts, "Bash").tokens, bash);
  await proxy.said(new RegExp(`${bash} .* Bash`));
}

/** `history` finds the transcripts, adds them up, gives the same again, and writes the page. */
async function checkHistory(command, options) {
  async function history(...flags) {
    const ended = await run(
      [...command, "history", ...SINCE, ...flags],
      options,
    );
    assertEquals(ended.code, 0, ended.stdout + ended.stderr);
    return ended.stdout;
  }
  const table = await history();
  assertMatch(table, /^\$0\.\d+ .* 6 turns in 2 sessions[^]*pears\.txt/);
  assertEquals(await history(), table);
  assertEquals(jsonLines(await history("--json"))[0].requests, 6);

  await history("--html", "page.html");
  const data = dataIn(join(options.cwd, "page.html"));
  assertStringIncludes(JSON.stringify(data), "pears.txt");
}

/** Throws unless `command` works. `env` is added to its cleared environment. */
export async function smokeTest(command, env) {
  const home = scratch(transcripts());
  const options = {
    cwd: join(scratch({ "my project/notes.txt": "" }), "my project"),
    env: { HOME: home, USERPROFILE: home, ...env },
  };
  await checkProxy(command, options);
  await checkHistory(command, options);
}

if (import.meta.main) {
  if (!Deno.args.length) {
    console.error("Usage: deno task smoke COMMAND [ARGUMENT...]");
    Deno.exit(2);
  }
  const isRelativePath = (word) => /^\.\.?[\\/]/.test(word);
  await smokeTest(
    Deno.args.map((word) => isRelativePath(word) ? resolve(word) : word),
  );
  console.log("The proxy, history and --html work.");
}
