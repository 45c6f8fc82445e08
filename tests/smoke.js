// A short test of any build of the product, on Linux, macOS or Windows. It needs only Deno:
//   deno task smoke ./dist/claudetto-capture
//   deno task smoke deno run -A ./main.ts
// The command runs in another folder, so write a relative path in it as ./path.
import { assertEquals, assertMatch, assertStringIncludes } from "@std/assert";
import { join, resolve } from "@std/path";
import { ANSWER, fakeApi } from "./support/fake_api.js";
import { dataIn } from "./support/page.js";
import { jsonLines, ROOT, run, scratch } from "./support/process.js";
import { named, startProxy } from "./support/proxy.js";
import { withTools } from "./support/requests.js";
import { countOf } from "./support/tokenizer.js";

const HISTORY = [
  "history",
  join(ROOT, "docs/example-history"),
  ...["--since", "2026-12-01"],
];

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

/** `history` adds up the example, gives the same from its cache, and writes the page. */
async function checkHistory(command, options) {
  async function history(...flags) {
    const ended = await run([...command, ...HISTORY, ...flags], options);
    assertEquals(ended.code, 0, ended.stdout + ended.stderr);
    return ended.stdout;
  }
  const table = await history();
  assertMatch(table, /\$0\.51 .* 47 turns in 3 sessions/);
  assertEquals(await history(), table);
  assertEquals(jsonLines(await history("--json"))[0].requests, 47);

  await history("--html", "page.html");
  const data = dataIn(join(options.cwd, "page.html"));
  assertStringIncludes(JSON.stringify(data), "season.ts");
}

/** Throws unless `command` works. `env` is added to its cleared environment. */
export async function smokeTest(command, env) {
  const home = scratch();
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
