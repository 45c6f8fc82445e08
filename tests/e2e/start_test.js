import {
  assert,
  assertEquals,
  assertMatch,
  assertRejects,
  assertStringIncludes,
} from "@std/assert";
import { delay } from "@std/async/delay";
import { join } from "@std/path";
import { SAME_SIGNAL_MS } from "../../limits.ts";
import { fakeApi, serve } from "../support/fake_api.js";
import {
  CLI,
  cli,
  DENO,
  ROOT,
  scratch,
  start,
  task,
  until,
} from "../support/process.js";
import { onlyIf } from "../support/programs.js";
import { filesIn, startProxy } from "../support/proxy.js";
import { withTools } from "../support/requests.js";
import { freePort, isFree } from "../support/sockets.js";

async function fails(code, pattern, args, options) {
  const { code: exit, stdout, stderr } = await cli(args, options);
  assertEquals([exit, stdout], [code, ""], `${args}: ${stderr}`);
  assertMatch(stderr, pattern);
  assert(stderr.trimEnd().split("\n").length <= 2, stderr);
  return stderr;
}

Deno.test("a bad command line exits 2 and names the fault", async () => {
  using fake = fakeApi();
  const env = { ANTHROPIC_BASE_URL: fake.url };
  const cases = [
    ...["0", "65536", "-1", "80.5", "1e3", "0x50", ""].map((
      port,
    ) => [/--port/, "--port", port]),
    [/--port needs a value/, "--port="],
    [/--out needs a value/, "--out"],
    [/--out needs a value/, "--out", "--no-count"],
    [/--prot.*Did you mean --port/, "--prot", "80"],
    [/--jsno.*Did you mean --json/, "size", "x", "--jsno"],
    [/unknown flag -x\. See/, "-x"],
    [/unknown flag --quiet\. See/, "--quiet"],
    [/-p\. Did you mean --port/, "--out", "a", "-p", "1"],
    [/-p\. A program to run goes after --/, "--dry-run", "claude", "-p", "hi"],
    [/unexpected word http:\/\/host/, "size", "a", "http://me:pw@host"],
    [/unknown flag ---x/, "---x"],
    [/unknown flag --json/, "--json"],
    [/takes no value/, "--no-count=yes"],
    [/unknown word serve/, "serve"],
    [/unknown word false/, "--dry-run", "false"],
    [/file is missing/, "diff", "a"],
    [/unexpected word b/, "size", "a", "b"],
    [/command must follow/, "--"],
    [/--budget needs a command/, "--budget", "5"],
    [/--budget needs counting/, "--budget", "5", "--no-count", "--", "true"],
    [/--count-all needs counting/, "--count-all", "--no-count"],
    [/--budget must be/, "size", "a", "--budget", "mcp=8k"],
    [/name alone/, "--pass-header", "x-key: secret"],
    [/transport/, "--pass-header", "Host"],
  ];
  for (const [pattern, ...args] of cases) {
    await fails(2, pattern, args, { env });
  }
});

Deno.test("--help, for each command, and --version exit 0", async () => {
  for (const command of [[], ["size"], ["diff"], ["report"]]) {
    const { code, stdout } = await cli([...command, "--help"]);
    assertEquals(code, 0);
    assertMatch(
      stdout,
      new RegExp(`^Usage: claudetto-capture ${command}[^]*Examples:`),
    );
  }
  const { code, stdout } = await cli(["--version"]);
  assertEquals(code, 0);
  assertMatch(stdout, /^claudetto-capture \d+\.\d+\.\d+\n$/);
});

Deno.test("what cannot run exits 1 and names the cause", async () => {
  using fake = fakeApi();
  for (
    const bad of [
      "localhost:9000",
      "ftp://me:hunter2@localhost",
      "http://",
      "me:hunter2@localhost",
    ]
  ) {
    assert(
      !(await fails(1, /--upstream is not an http/, ["--upstream", bad]))
        .includes("hunter2"),
    );
  }
  await fails(1, /ANTHROPIC_BASE_URL is not an http/, [], {
    env: { ANTHROPIC_BASE_URL: "localhost:9000" },
  });
  for (const host of ["127.0.0.1", "localhost", "[::1]"]) {
    const env = { ANTHROPIC_BASE_URL: `http://${host}:${fake.port}/` };
    await fails(1, /loop[^]*exported ANTHROPIC_BASE_URL/, [
      "--port",
      `${fake.port}`,
    ], { env });
  }
  using taken = fakeApi();
  await fails(1, /in use.*--port/, [
    "--upstream",
    fake.url,
    "--port",
    `${taken.port}`,
  ]);
  const out = join(scratch({ file: "" }), "file/out");
  await fails(1, /cannot write in .*--out/, [
    "--upstream",
    fake.url,
    "--port",
    `${freePort()}`,
    "--out",
    out,
  ]);
});

Deno.test("it says where it listens, forwards and saves, and never a password", async () => {
  using fake = fakeApi();
  const port = freePort();
  const env = { ANTHROPIC_BASE_URL: fake.url.replace("//", "//me:hunter2@") };
  await using proxy = start([...CLI, "--port", `${port}`], { env });
  await proxy.said(/ claude\n/);
  const url = `http://127.0.0.1:${port}`;
  for (
    const text of [
      `listening on ${url}`,
      fake.url,
      join(proxy.home, "claudetto-capture"),
      `ANTHROPIC_BASE_URL=${url} ENABLE_TOOL_SEARCH=true claude`,
    ]
  ) {
    assertStringIncludes(proxy.stderr, text);
  }
  await (await fetch(url)).text();
  assertEquals(
    fake.calls[0].headers.get("authorization"),
    `Basic ${btoa("me:hunter2")}`,
  );
  if (Deno.build.os === "linux") {
    await assertRejects(() => Deno.connect({ hostname: "127.0.0.2", port }));
  }
  assertEquals((await proxy.stop("SIGINT")).code, 0);
  assert(!proxy.stderr.includes("hunter2"));
});

Deno.test("an empty ANTHROPIC_BASE_URL is not set", async () => {
  // With no network grant, the flag that it asks for shows its choice.
  const command = [DENO, "run", "--no-prompt", "-E", join(ROOT, "main.ts")];
  const { code, stderr } = await start(command, {
    env: { ANTHROPIC_BASE_URL: "" },
  }).ended;
  assertEquals(code, 1);
  assertStringIncludes(
    stderr,
    "--allow-net=127.0.0.1:8787,api.anthropic.com:443",
  );
});

Deno.test("under deno task, a relative path is relative to where the user typed it", async () => {
  using fake = fakeApi();
  const cwd = scratch();
  await using proxy = await startProxy(fake, ["--no-count"], {
    command: task(),
    cwd,
    out: "my files",
  });
  await proxy.post(withTools());
  assertEquals((await proxy.stop()).code, 0);
  assertEquals(filesIn(join(cwd, "my files"), "request-").length, 1);
});

Deno.test("a second Ctrl-C exits at once, without the report that the first waits for", async () => {
  using fake = fakeApi({ onCount: () => new Promise(() => {}) });
  await using proxy = await startProxy(fake);
  await proxy.post(withTools());
  await until(() => fake.counts.length);
  proxy.kill("SIGINT");
  // The first has been heard once the port is closed. A later one is a new keypress.
  await until(() => isFree(proxy.port));
  await delay(2 * SAME_SIGNAL_MS);
  assertEquals(proxy.code, undefined);
  assertEquals((await proxy.stop("SIGINT")).code, 0);
  assertEquals(filesIn(proxy.out, "report-"), []);
});

/** Has `make` put something where the default folder goes, and expects that to be refused. */
async function assertRefusesFolder(fault, make) {
  using fake = fakeApi();
  const TMPDIR = scratch();
  const dir = join(TMPDIR, "claudetto-capture");
  make(dir);
  const flags = ["--upstream", fake.url, "--port", `${freePort()}`];
  await fails(1, new RegExp(`${fault}.*--out`), flags, { env: { TMPDIR } });
  assertEquals([...Deno.readDirSync(dir)], []);
}

Deno.test("a default folder that is a link is not written to", () =>
  assertRefusesFolder("is a link", (dir) => Deno.symlinkSync(scratch(), dir)));

Deno.test(
  "a default folder of another user's is not written to (needs root)",
  onlyIf(Deno.uid() === 0),
  () =>
    assertRefusesFolder("belongs to another user", (dir) => {
      Deno.mkdirSync(dir);
      Deno.chownSync(dir, 65534, null);
    }),
);

Deno.test("a first start that cannot download says so in two lines", async () => {
  using registry = serve(() => new Response(null, { status: 404 }));
  const env = { DENO_DIR: scratch(), NPM_CONFIG_REGISTRY: registry.url };
  const command = CLI.filter((word) => word !== "--cached-only");
  const { code, stderr } = await start([...command, "history"], { env }).ended;
  assertEquals(code, 1);
  assertMatch(stderr, /^error: cannot download .* needs the network\.\n.*\n$/);
});

Deno.test("a reader that closes the pipe, as head does, gets no warning", async () => {
  const { code, stderr } = await cli(["--help"], { closeStdout: true });
  assertEquals([code, stderr], [0, ""]);
});
