// What differs on Windows, as far as it can be checked on any system.
import { assertEquals, assertMatch } from "@std/assert";
import { join } from "@std/path";
import {
  clientWord,
  dropsArguments,
  passesArguments,
  scriptWord,
  settingsIn,
} from "../../lib/claude_code/command.ts";
import { offCommandLine } from "../../lib/claude_code/settings/flag_settings.ts";
import {
  routeOf,
  variablesIn,
} from "../../lib/claude_code/settings/routing.ts";
import { restoreDashes } from "../../lib/cli/command_line.ts";
import { COMMANDS } from "../../lib/cli/flags.ts";
import { commandIn, commandWith, shellWord } from "../../lib/cli/shell.ts";
import { npmShimTarget } from "../../lib/launch/programs.ts";
import { scratch } from "../support/process.js";

Deno.test("a word is quoted so that PowerShell and cmd both keep it", () => {
  const cases = [
    ["C:\\work\\kiln", "C:\\work\\kiln"],
    ["--keep", "--keep"],
    ["mcp:user.dot", "mcp:user.dot"],
    ["--", '"--"'],
    ["-a.b", '"-a.b"'],
    ["a,b", '"a,b"'],
    ["@scope/name", '"@scope/name"'],
    ["C:\\Ann's R&D", '"C:\\Ann\'s R&D"'],
    ["C:\\my kiln\\", '"C:\\my kiln\\\\"'],
    // These suit PowerShell alone.
    ["C:\\Ann's $5", "'C:\\Ann''s $5'"],
    ['{"a":1}', `'{"a":1}'`],
  ];
  for (const [word, quoted] of cases) {
    assertEquals(shellWord(word, "windows"), quoted);
  }
});

Deno.test("a command gets its folder and variables in Windows's way", () => {
  assertEquals(commandIn("D:\\my kiln", "claude", "windows"), [
    'pushd "D:\\my kiln"',
    "claude",
  ]);
  assertEquals(
    commandWith({ A: "1", B: "2" }, "claude", "windows"),
    'cmd /c "set A=1&& set B=2&& claude"',
  );
});

Deno.test("the -- that PowerShell drops is put back before Claude Code, and nowhere else", () => {
  const cases = {
    "--dry-run claude -p hi": "--dry-run -- claude -p hi",
    "--out claude npx claude": "--out claude -- npx claude",
    "claude -p -- hi": "-- claude -p -- hi",
    "--dry-run -- claude": "--dry-run -- claude",
    "--out claude": "--out claude",
    "histroy claude": "histroy claude",
  };
  for (const [given, restored] of Object.entries(cases)) {
    const words = restoreDashes(given.split(" "), COMMANDS.capture);
    assertEquals(words.join(" "), restored);
  }
});

Deno.test("a credential helper stays off the command line, and runs in cmd", () => {
  const apiKeyHelper = 'type "%USERPROFILE%\\key"';
  assertEquals(offCommandLine({ apiKeyHelper }, "windows"), {
    settings: {
      apiKeyHelper: 'cmd /d /v:on /c cmd /d /s /c "!CLAUDETTO_apiKeyHelper!"',
    },
    env: { CLAUDETTO_apiKeyHelper: apiKeyHelper },
  });
});

Deno.test("a .cmd file that npm made gives way to its program, and no other does", () => {
  const start = "@ECHO off\r\nGOTO start\r\n:find_dp0\r\nSET dp0=%~dp0\r\n";
  const script = (program, flags = "") =>
    `${start}SET "_prog=${program}"\r\nendLocal & "%_prog%" ${flags} "%dp0%\\lib\\cli.js" %*\r\n`;
  const folder = scratch();
  assertEquals(
    [
      `${start}"%dp0%\\bin\\claude.exe"   %*\r\n`,
      script("node"),
      script("node", "--no-warnings"),
      script("sh"),
      '@echo off\r\nset A=1\r\n"%dp0%\\bin\\claude.exe" %*\r\n',
    ].map((text) => npmShimTarget(text, folder)),
    [
      [join(folder, "bin/claude.exe")],
      ["node", join(folder, "lib/cli.js")],
      undefined,
      undefined,
      undefined,
    ],
  );
});

Deno.test("the client and its script are found behind cmd and PowerShell", () => {
  const at = (find, line) => find(line.split(" "));
  assertEquals(at(clientWord, "CMD.EXE /d /c Claude.CMD -p hi"), 3);
  assertEquals(at(scriptWord, "cmd /d /c work -p hi"), 3);
  assertEquals(at(scriptWord, "powershell -NoProfile -File work.ps1"), 3);
  assertEquals(at(scriptWord, "pwsh work.ps1 -c"), 1);
  assertEquals(
    [
      "@echo off\r\ncall claude %*\r\n",
      "claude @args",
      "& claude $args",
      "rem claude %*\r\nclaude -p hi",
      "#!/bin/sh\nargs=-p\nclaude $args",
    ].map(passesArguments),
    [true, true, true, false, false],
  );
  assertEquals(
    ["@echo off\r\nclaude -p hi", "@echo off\r\nclaude %*"].map(dropsArguments),
    [true, false],
  );
  assertEquals(
    settingsIn('claude --settings "%USERPROFILE%\\my work.json" %*'),
    ["~/my work.json"],
  );
});

Deno.test("a batch file or PowerShell script that would bypass the proxy is noticed", () => {
  const cases = [
    [/USE_BEDROCK/, 'set "CLAUDE_CODE_USE_BEDROCK=1"\r\nclaude %*'],
    [/USE_VERTEX/, "$env:CLAUDE_CODE_USE_VERTEX = '1'\r\nclaude @args"],
    [/--upstream/, '$Env:ANTHROPIC_BASE_URL = "https://gateway.test"'],
    [/variable/, "set CLAUDE_CODE_USE_BEDROCK=0&& claude"],
    [/variable/, "REM set CLAUDE_CODE_USE_BEDROCK=1\r\nclaude %*"],
    [/variable/, "[ $CLAUDE_CODE_USE_BEDROCK = 1 ] && exit"],
  ];
  const intent = { port: 8787, hasUpstream: false, takesSettings: true };
  for (const [pattern, script] of cases) {
    const { by, why } = routeOf(variablesIn(script, "work.cmd"), intent);
    assertMatch(why ?? by, pattern, script);
  }
});
