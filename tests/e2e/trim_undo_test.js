// `trim --undo` finds what was written, or says how to.
import { assertEquals, assertMatch } from "@std/assert";
import { dirname, join } from "@std/path";
import { cpSync, existsSync, readdirSync } from "node:fs";
import { EditableSettings } from "../../lib/trim/settings_file.ts";
import { cli, ROOT, run, scratch } from "../support/process.js";

const LOCAL = ".claude/settings.local.json";
const CUTS = { permissions: { deny: ["Workflow", "Monitor"] } };
const read = (...path) => Deno.readTextFileSync(join(...path));

/** A project and a home, with a write on record. */
function written(files = {}) {
  const [HOME, project] = [scratch(), join(scratch(), "my orchard")];
  cpSync(scratch(files), project, { recursive: true });
  const records = join(HOME, ".claude/claudetto-capture");
  new EditableSettings(join(project, LOCAL), records).write(CUTS);
  const undo = async (cwd, ...flags) => {
    const { code, stdout, stderr } = await cli(["trim", "--undo", ...flags], {
      cwd,
      env: { HOME },
    });
    assertEquals(code, 0, stderr);
    return stdout + stderr;
  };
  return { HOME, project, records, undo };
}

Deno.test("after a rename, edits and another write, all is undone", async () => {
  const { project, records, undo } = written({
    ".git/info/exclude": "*.log\n",
  });
  const renamed = join(dirname(project), "grove");
  Deno.renameSync(project, renamed);
  const file = join(renamed, LOCAL);
  Deno.writeTextFileSync(file, read(file).replace(/,\s*"Monitor"/, ""));
  new EditableSettings(file, records).write({ promptCacheTtl: "1h" });
  assertMatch(await undo(renamed), /^Took/);
  assertEquals([readdirSync(renamed), existsSync(records)], [[".git"], false]);
  assertEquals(read(renamed, ".git/info/exclude"), "*.log\n");
});

Deno.test("a move to another disk is followed, but neither a copy nor a stranger is touched", async () => {
  const { project, undo } = written({ [LOCAL]: "{ }" });
  const text = read(project, LOCAL);
  const copy = join(scratch(), "my orchard");
  cpSync(project, copy, { recursive: true });
  assertMatch(
    await undo(copy),
    /cd '.*my orchard' && claudetto-capture trim --undo\n$/,
  );

  Deno.removeSync(project, { recursive: true });
  const stranger = scratch({ [LOCAL]: text });
  assertMatch(await undo(stranger), /my orchard.*\n.*has moved/);
  assertEquals([read(copy, LOCAL), read(stranger, LOCAL)], [text, text]);
  await undo(copy);
  assertEquals(read(copy, LOCAL), "{ }");
});

Deno.test("entries that git has stashed are said to be missing, and are undone once they are back", async () => {
  const { project, records, undo } = written({ [LOCAL]: "{}" });
  const git = (...args) =>
    run(["git", "-c", "user.name=A", "-c", "user.email=a@a", ...args], {
      cwd: project,
    });
  const trimmed = read(project, LOCAL);
  Deno.writeTextFileSync(join(project, LOCAL), "{}");
  await git("init");
  await git("add", ".");
  await git("commit", "-m", "Start");
  Deno.writeTextFileSync(join(project, LOCAL), trimmed);

  await git("stash");
  assertMatch(
    await undo(project),
    /^These entries .* not there.*\n.*"Workflow"\n.*"Monitor"\nThe record is kept/,
  );
  assertMatch(await undo(project, "--json"), /"written":null/);
  await git("stash", "pop");
  assertMatch(await undo(project), /^Took.*\n$/);
  assertEquals([read(project, LOCAL), existsSync(records)], ["{}", false]);
});

Deno.test("entries of a file that was moved aside are undone once it is back", async () => {
  const { project, undo } = written({ ".git/info/exclude": "" });
  const [file, aside] = [join(project, LOCAL), join(project, "aside.json")];
  Deno.renameSync(file, aside);
  assertMatch(await undo(project), /not there[^]*record is kept/);
  Deno.renameSync(aside, file);
  await undo(project);
  assertEquals([readdirSync(project), read(project, ".git/info/exclude")], [
    [".git"],
    "",
  ]);
});

Deno.test("from the other scope, the message gives the command", async () => {
  const { HOME, project, records, undo } = written();
  new EditableSettings(join(HOME, ".claude/settings.json"), records).write(
    CUTS,
  );
  const command = /^ {2}claudetto-capture trim --undo --scope user$/m;
  assertMatch(await undo(project), command);
  assertMatch(await undo(project, "--json"), command);
  await undo(project, "--scope", "user");
  assertMatch(await undo(project), /^Nothing to undo/);
});

// The first release wrote these two files, in a folder that is not here.
Deno.test("the first release's record undoes byte for byte, also after a rename", async () => {
  const fixture = join(ROOT, "tests/format_1/trim");
  const name = readdirSync(fixture).find((name) => name.startsWith("undo"));
  const record = `.claude/claudetto-capture/${name.replace(".txt", ".json")}`;
  const HOME = scratch({ [record]: read(fixture, name) });
  const cwd = scratch({ [LOCAL]: read(fixture, "settings.txt") });
  await cli(["trim", "--undo"], { cwd, env: { HOME } });
  assertEquals([read(cwd, LOCAL), existsSync(join(HOME, record))], [
    '{\n  "permissions": { "deny": [ ] },\n  "skillOverrides": { "simplify": "on" }\n}\n',
    false,
  ]);
});
