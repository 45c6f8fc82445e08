import { assert, assertEquals, assertMatch } from "@std/assert";
import { join } from "@std/path";
import { CLAUDE, CLAUDE_ENV, project } from "../support/claude.js";
import { ANSWER, fakeApi } from "../support/fake_api.js";
import { CLI, KEY, run, scratch, until, which } from "../support/process.js";
import { filesIn } from "../support/proxy.js";

Deno.test("the interactive client draws, takes keys, resizes and owns Ctrl-C", {
  ignore: !which("tmux"),
}, async () => {
  using fake = fakeApi();
  const [cwd, out] = [project(), scratch()];
  const HOME = scratch({
    ".claude.json": JSON.stringify({
      hasCompletedOnboarding: true,
      customApiKeyResponses: { approved: [KEY.slice(-20)] },
      projects: { [cwd]: { hasTrustDialogAccepted: true } },
    }),
  });
  const env = { ...CLAUDE_ENV, HOME, LANG: "C.UTF-8" };
  const tmux = async (...args) =>
    (await run(["tmux", "-S", join(HOME, "tmux"), ...args], { cwd, env }))
      .stdout;
  let screen;
  const sees = (pattern) =>
    until(
      async () =>
        pattern.test(screen = await tmux("capture-pane", "-p", "-S", "-100")),
      () => `${pattern} in:\n${screen}`,
    );

  const ours = [
    ...CLI,
    "--upstream",
    fake.url,
    "--out",
    out,
    "--",
    CLAUDE,
    "--permission-mode",
    "default",
  ];
  await tmux(
    "new-session",
    "-d",
    "-x",
    "100",
    "-y",
    "40",
    "sh",
    "-c",
    '"$@"; echo "exit $?"; read _',
    "sh",
    ...ours,
  );
  try {
    await sees(/^─{100}$/m);
    await tmux("send-keys", "ripe yet");
    await sees(/ripe yet/);
    await tmux("send-keys", "Enter");
    await sees(new RegExp(ANSWER));
    await until(() => filesIn(out, "report-").length);
    await tmux("resize-window", "-x", "70", "-y", "40");
    await sees(/^─{70}$/m);
    await tmux("send-keys", "a draft");
    await sees(/a draft/);
    await tmux("send-keys", "C-c");
    await sees(/^(?![^]*(a draft|again to exit))/);
    assert(!/listening|counting|smaller parts/.test(screen), screen);
    await tmux("send-keys", "C-c", "C-c");
    await sees(/exit \d+/);
    assertMatch(screen, /smaller parts[^]*exit 0/);
    assertEquals(fake.refused, []);
  } finally {
    await tmux("kill-server");
  }
});
