#!/usr/bin/env node
// The npm package's command: runs main.ts on the Deno binary installed with it.
import { spawn } from "node:child_process";
import { createRequire } from "node:module";
import { constants } from "node:os";
import process from "node:process";
import { fileURLToPath } from "node:url";

const { platform, arch } = process;
const require = createRequire(import.meta.url);
const own = (path) => fileURLToPath(new URL(`../../${path}`, import.meta.url));
const runtime = `@deno/${platform}-${arch}${
  platform === "linux" ? "-glibc" : ""
}`;

/** Names this system if Deno has no npm package for it. */
function unsupportedSystem() {
  const system = `${platform}-${arch}`;
  if (!require(own("package.json")).optionalDependencies[runtime]) {
    return system;
  }
  const lacksGlibc = platform === "linux" &&
    !process.report.getReport().header.glibcVersionRuntime;
  return lacksGlibc ? `${system} without glibc, such as Alpine` : undefined;
}

function fail() {
  const system = unsupportedSystem();
  console.error(
    system
      ? `error: this command needs Deno, which has no npm package for ${system}.
Use a system that has one, such as Debian. Or install Deno 2.9.6 yourself,
and use the command that "deno task --config deno.json install" makes in:
  ${own("")}`
      : `error: cannot start Deno from ${runtime}. Install again with --include=optional`,
  );
  process.exit(1);
}

function findDeno() {
  const file = platform === "win32" ? "deno.exe" : "deno";
  try {
    return require.resolve(`${runtime}/${file}`);
  } catch {
    fail();
  }
}

const child = spawn(findDeno(), [
  ...["run", "-q", "--no-prompt", "-NRWE", "--allow-run"],
  "--v8-flags=--max-semi-space-size=2,--expose-gc",
  ...["--config", own("deno.json"), own("main.ts")],
  ...process.argv.slice(2),
], {
  stdio: "inherit",
  env: { ...process.env, CLAUDETTO_LAUNCHER: String(process.pid) },
});

for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) {
  // On Windows the console tells the child itself, and `kill` would end it.
  process.on(signal, () => platform === "win32" || child.kill(signal));
}
child.on("error", fail);
child.on(
  "exit",
  (code, signal) => process.exit(code ?? 128 + constants.signals[signal]),
);
