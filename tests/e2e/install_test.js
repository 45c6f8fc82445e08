import {
  assert,
  assertEquals,
  assertMatch,
  assertStringIncludes,
} from "@std/assert";
import { dirname, join } from "@std/path";
import config from "../../deno.json" with { type: "json" };
import { smokeTest } from "../smoke.js";
import { NODE } from "../support/claude.js";
import { fakeApi } from "../support/fake_api.js";
import {
  copyOfProduct,
  DENO,
  ROOT,
  run,
  scratch,
  until,
} from "../support/process.js";
import { startProxy } from "../support/proxy.js";
import { EXAMPLE } from "../support/requests.js";
import { isFree } from "../support/sockets.js";

/** Installers need the machine's way to its package registry, and nothing else of it. */
const REGISTRY = Object.fromEntries(
  Object.entries(Deno.env.toObject()).filter(([name]) =>
    /^(NODE_EXTRA_CA_CERTS|SSL_CERT_FILE|DENO_CERT|npm_config_registry|(https?|no)_proxy)$/i
      .test(name)
  ),
);
const npm_config_cache = join(Deno.env.get("HOME"), ".npm");

async function succeeds(command, options) {
  const ended = await run(command, {
    ...options,
    env: { ...REGISTRY, npm_config_cache, ...options.env },
  });
  assertEquals(ended.code, 0, ended.stderr);
  return ended.stdout.trim();
}

async function assertWorks(program, PATH) {
  using fake = fakeApi();
  const options = { env: { PATH }, cwd: scratch() };
  await smokeTest([program], options.env);

  await using proxy = await startProxy(fake, [], {
    ...options,
    command: [program],
  });
  assertEquals((await proxy.stop("SIGTERM")).code, 0);

  await using killed = await startProxy(fake, [], {
    ...options,
    command: [program],
  });
  killed.kill("SIGKILL");
  await until(() => isFree(killed.port));

  const use = (...args) => run([program, ...args], options);
  assertEquals(
    (await use("--upstream", fake.url, "--", "/bin/sh", "-c", "exit 9")).code,
    9,
  );
  assertMatch(
    (await use("size", EXAMPLE, "--upstream", fake.url)).stdout,
    /~\d+ .*MCP server tracker/,
  );
}

const SOURCES = {
  async "a tarball"() {
    const dir = scratch();
    return join(
      dir,
      await succeeds(["npm", "pack", "--silent", "--pack-destination", dir], {
        cwd: ROOT,
      }),
    );
  },
  async "a git URL"() {
    const dir = scratch();
    const git = (...args) =>
      succeeds([
        "git",
        "-c",
        "user.name=test",
        "-c",
        "user.email=test@localhost",
        ...args,
      ], { cwd: dir });
    await git("init");
    await git("--work-tree", ROOT, "add", "-A");
    await git("commit", "-m", "All");
    return `git+file://${dir}`;
  },
};

/** Gives a new folder in which the package is installed. */
async function npmInstall(...args) {
  const cwd = scratch({ "package.json": "{}" });
  await succeeds(
    ["npm", "install", "--prefer-offline", "--no-audit", ...args],
    { cwd },
  );
  return cwd;
}

for (const [name, source] of Object.entries(SOURCES)) {
  Deno.test(`installed with npm from ${name}, it needs only Node`, async () => {
    const cwd = await npmInstall(await source());
    const onlyNode = scratch();
    Deno.symlinkSync(NODE, join(onlyNode, "node"));
    await assertWorks(
      join(cwd, "node_modules/.bin/claudetto-capture"),
      onlyNode,
    );
  });
}

Deno.test("installed with deno install -g, it works from anywhere", async () => {
  const root = scratch();
  await succeeds([DENO, "task", "install"], {
    cwd: ROOT,
    env: { DENO_INSTALL_ROOT: root },
  });
  await assertWorks(join(root, "bin/claudetto-capture"), dirname(DENO));
});

/** What the launcher in `root` says when it fails, where Node takes itself to be on `system`. */
async function launcherError(root, { platform, arch, glibc }) {
  const cwd = scratch({
    "system.cjs": `Object.defineProperties(process, {
      platform: { value: "${platform}" },
      arch: { value: "${arch}" },
    });
    process.report.getReport = () => ({ header: ${
      JSON.stringify({ glibcVersionRuntime: glibc })
    } });`,
  });
  const launcher = join(root, "lib/cli/launcher.mjs");
  const ended = await run([NODE, "--require", "./system.cjs", launcher], {
    cwd,
  });
  assertEquals([ended.code, ended.stdout], [1, ""]);
  return ended.stderr;
}

Deno.test("the launcher tells a system with no Deno package from a package that was left out", async () => {
  const root = copyOfProduct();
  assertStringIncludes(
    await launcherError(root, { platform: "freebsd", arch: "x64" }),
    "no npm package for freebsd-x64.",
  );
  assertMatch(
    await launcherError(root, {
      platform: "linux",
      arch: "x64",
      glibc: "2.36",
    }),
    /^error: .*@deno\/linux-x64-glibc.*--include=optional\n$/,
  );
});

Deno.test("on Alpine the launcher says what to do, and doing that works", async () => {
  const dir = await npmInstall("--omit=optional", await SOURCES["a tarball"]());
  const said = await launcherError(
    join(dir, "node_modules/claudetto-capture"),
    { platform: "linux", arch: "x64" },
  );
  assertMatch(
    said,
    /no npm package for linux-x64 without glibc, such as Alpine/,
  );

  const [, task, cwd] = /"deno (.*)" makes in:\n {2}(.*)\n$/.exec(said);
  const root = scratch();
  await succeeds([DENO, ...task.split(" ")], {
    cwd,
    env: { DENO_INSTALL_ROOT: root },
  });
  await smokeTest([join(root, "bin/claudetto-capture")]);
});

Deno.test("every way to start the command gives Deno the same flags", () => {
  const { capture, install, compile } = config.tasks;
  const launcher = Deno.readTextFileSync(join(ROOT, "lib/cli/launcher.mjs"));
  const [first, ...others] = [capture, install, compile, launcher].map((text) =>
    text.match(/(?<=[ "])(--no-prompt|-[A-Z]+\b|--(allow|v8|unstable)-[^ "]+)/g)
  );
  assert(first.includes("--allow-run"));
  assertEquals(others, [first, first, first]);
});
