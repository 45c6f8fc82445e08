// `trim` goes by the sessions that would read the file that it writes.
import { assertEquals, assertMatch } from "@std/assert";
import { dirname, join } from "@std/path";
import { existsSync, mkdirSync } from "node:fs";
import { fakeApi } from "../support/fake_api.js";
import { cli, scratch } from "../support/process.js";
import { transcript } from "../support/transcripts.js";

/** A home that holds `files`, with a session of 12 turns in each of `folders`. */
function homeWith(files, folders) {
  const home = scratch(files);
  for (const [at, folder] of folders.entries()) {
    const path = join(home, `.claude/projects/p/s${at}.jsonl`);
    const session = transcript({
      id: `s${at}`,
      project: join(home, folder),
      start: Date.now() - 3600_000,
    });
    mkdirSync(dirname(path), { recursive: true });
    Deno.writeTextFileSync(path, session.open().chat(12).text());
  }
  return home;
}

/** What `trim --write` prints, on one line. The command fails if it is started. */
async function trimIn(HOME, folder, ...flags) {
  using fake = fakeApi();
  const cwd = join(HOME, folder);
  const { code, stdout, stderr } = await cli(
    ["trim", "--write", "--no-count", ...flags, "--", "no-claude"],
    { cwd, env: { HOME, ANTHROPIC_BASE_URL: fake.url } },
  );
  assertEquals(code, 0, stderr);
  assertEquals(existsSync(join(cwd, ".claude/settings.local.json")), false);
  return stdout.replace(/\s+/g, " ");
}

Deno.test("above the repositories, nothing is written and they are named", async () => {
  const home = homeWith(
    { "code/figs/.git/HEAD": "", "code/pears/.git/HEAD": "" },
    ["code/figs", "code/pears/src", ...Array(4).fill("code/pears")],
  );
  for (const flags of [[], ["--cut", "tool:Workflow"]]) {
    assertMatch(
      await trimIn(home, "code", ...flags),
      /^Nothing was changed.* 6 sessions in pears, figs would not read .*--scope user/,
    );
  }
});

Deno.test("only the sessions that would read the file are counted", async (t) => {
  const cases = {
    "a subfolder counts in a repository, but another repository does not": {
      files: { "code/.git/HEAD": "", "code/vendor/.git/HEAD": "" },
      folders: ["code", "code/src", "code/vendor"],
      said: /has 2 sessions.* 1 session in vendor would not read/,
    },
    "a worktree counts after it is removed": {
      files: { "code/.git/HEAD": "" },
      folders: ["code-worktrees/tax", "code/.claude/worktrees/vat"],
      said: /has 2 sessions/,
    },
    "a subfolder does not count outside a repository": {
      files: { "code/src/notes.txt": "" },
      folders: ["code", "code/src"],
      said: /has 1 session .* 1 session in src would not read/,
    },
    "a repository in the home folder does not join its subfolders": {
      files: { ".git/HEAD": "", "code/src/notes.txt": "" },
      folders: [".", "code", "code/src"],
      said: /code has 1 session .* 1 session in src would not read/,
    },
  };
  for (const [name, { files, folders, said }] of Object.entries(cases)) {
    await t.step(name, async () => {
      assertMatch(await trimIn(homeWith(files, folders), "code"), said);
    });
  }
});
