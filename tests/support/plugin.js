// A user of the plugin, with the real Claude Code.
import { assertEquals } from "@std/assert";
import { join } from "@std/path";
import { CLAUDE } from "./claude.js";
import { CLI, ROOT, run, scratch } from "./process.js";
import { richSetup } from "./session.js";

/** A PATH on which the command is this script. */
export function pathWith(script) {
  const bin = scratch({ "claudetto-capture": script });
  Deno.chmodSync(join(bin, "claudetto-capture"), 0o755);
  return `${bin}:${Deno.env.get("PATH")}`;
}

/** A new user who has the command, but not yet the plugin. */
export function newUser(fake) {
  const { cwd, env, projects } = richSetup({ ".claude/settings.json": "{}" });
  env.ANTHROPIC_BASE_URL = fake.url;
  env.PATH = pathWith(`#!/bin/sh\nexec '${CLI.join("' '")}' "$@"\n`);
  return { cwd, env, projects };
}

export async function installPlugin(place, source = ROOT) {
  const { code, stdout, stderr } = await run(
    [CLAUDE, "plugin", "install", "claudetto-capture", "--marketplace", source],
    place,
  );
  assertEquals(code, 0, stdout + stderr);
}
