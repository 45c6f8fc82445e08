// What `--html` writes, and what `--no-text` keeps out of it.
import {
  assert,
  assertEquals,
  assertMatch,
  assertStringIncludes,
} from "@std/assert";
import { join } from "@std/path";
import { dataIn, startLive, writePage } from "../support/page.js";
import { CLI, cli, run, scratch } from "../support/process.js";
import {
  assistant,
  CACHED,
  call,
  example,
  memoryFile,
  prose,
  reminder,
  result,
  text,
  thinking,
  tool,
  user,
} from "../support/requests.js";
import { recordRun, writtenRun } from "../support/runs.js";
import { SINCE, transcript } from "../support/transcripts.js";

Deno.test("the page is private, and replaces an older one but no other file or link", async () => {
  const cwd = scratch({ "old.html": "old", mine: "mine" });
  Deno.symlinkSync("mine", join(cwd, "link.html"));
  Deno.symlinkSync("absent", join(cwd, "dangling.html"));
  const run = writtenRun({ usage: null });
  const [written, ...refused] = await Promise.all(
    ["old.html", "link.html", "dangling.html", "mine", "no/folder.html"]
      .map((name) => cli(["report", run, "--html", name], { cwd })),
  );
  assertMatch(written.stdout, /1 turn of run a/);
  assertStringIncludes(
    written.stderr,
    "wrote old.html, which holds text from the prompts",
  );
  assertMatch(Deno.readTextFileSync(join(cwd, "old.html")), /^<!doctype html>/);
  assertEquals(Deno.statSync(join(cwd, "old.html")).mode & 0o777, 0o600);
  for (const { code, stderr } of refused) {
    assertEquals(code, 1);
    assertMatch(stderr, /cannot write .*Give --html another path/);
  }
  assertEquals(Deno.readTextFileSync(join(cwd, "mine")), "mine");
  assertEquals([...Deno.readDirSync(cwd)].length, 4);
});

Deno.test("a page that does not fit leaves the earlier one, also with a grant for that file alone", async () => {
  const dir = writtenRun({ usage: null });
  const narrow = CLI.flatMap((word) =>
    word === "-NRWE"
      ? [`-R=${dir},old.html,new.html`, "-W=old.html,new.html"]
      : word
  );
  const fullDisk = ["bash", "-c", `trap "" XFSZ; ulimit -f 16; exec "$@"`, "-"];
  for (const command of [CLI, narrow]) {
    const cwd = scratch({ "old.html": "old" });
    const page = () => Deno.readTextFileSync(join(cwd, "old.html"));
    const write = (name, ...wrapper) =>
      run([...wrapper, ...command, "report", dir, "--html", name], { cwd });
    for (const name of ["old.html", "new.html"]) {
      const { code, stderr } = await write(name, ...fullDisk);
      assertEquals(code, 1);
      assertMatch(stderr, /cannot write \w+\.html: File too large/);
    }
    assertEquals(page(), "old");
    assertEquals((await write("old.html")).code, 0);
    assertMatch(page(), /<\/html>\n$/);
    assertEquals([...Deno.readDirSync(cwd)].length, 1);
  }
});

/** A setup in which all that is private has the word `hush` in it. */
function planted(version = "") {
  const body = example();
  const long = (word) =>
    `hush ${word} ${prose(2100)}\n\n# hush heading\n${prose(300)}`;
  body.tools.push({ ...tool("mcp__vault__open"), description: long("tool") });
  body.system.splice(1, 0, text(long(`system${version}`)));
  body.messages[0].content.unshift(...[
    memoryFile("/hush/a/CLAUDE.md", long("memory")),
    memoryFile("C:\\hush\\b\\CLAUDE.md", long("memory")),
    `SessionStart:hush hook success: ${long("hook")}`,
    `# Output Style: hush\n${long("style")}`,
    `The following skills are available for use with the Skill tool:\n\n- press: hush skill\n\nhush footer`,
    `# MCP Server Instructions\n\n## vault\n${long("server")}`,
    "The user selected the lines 1 to 2 from /hush/c/notes.txt:\nhush selection",
    long("unknown"),
  ].map((said) => text(reminder(said))));
  return body;
}

const CALLS = [
  ["Read", { file_path: "/hush/a/notes.txt" }],
  ["Read", { file_path: "/hush/a/notes.txt" }],
  ["Bash", { command: "cat hush" }],
  ["WebFetch", { url: "https://hush.example" }],
  ["Agent", { description: "hush task", prompt: "hush prompt" }],
  ["mcp__vault__open", { query: "hush" }],
];
const OUTPUT = `hush result ${prose(16_000)}`;

function plantedRun() {
  const bodies = ["", "", " changed"].map(planted);
  for (const { messages } of bodies) {
    messages[0].content.splice(-1, 1, text("hush question"));
  }
  for (const [nth, { messages }] of bodies.slice(1).entries()) {
    messages[1].content = messages[1].content[0].text;
    CALLS.forEach(([name, input], at) =>
      messages.push(
        assistant(
          { ...thinking(`sig${nth}${at}`), thinking: "hush thought" },
          text("hush reply"),
          call(`toolu_${at}`, name, input),
        ),
        user(result(`toolu_${at}`, OUTPUT, at === CALLS.length - 1 && CACHED)),
      )
    );
  }
  return recordRun(bodies, []);
}

function plantedHistory() {
  const session = (id, project) => {
    const one = transcript({ id, project, setup: planted() }).open(
      "hush question",
    );
    for (const [name, input] of CALLS) one.use(name, input, OUTPUT);
    return one.chat(5).answer().text();
  };
  return scratch({
    "-hush-a/s1.jsonl": session("s1", "/hush/a/orchard"),
    "-hush-a/s1/subagents/agent-a.jsonl": transcript({ agent: "a" }).open(
      "hush prompt",
    ).answer().text(),
    "-hush-a/s1/subagents/agent-a.meta.json": '{"description":"hush task"}',
    "-hush-b/s2.jsonl": `${session("s2", "/hush/b/orchard")}{"hush\n`,
  });
}

for (
  const [name, subject] of [
    ["a run", async () => ["report", await plantedRun()]],
    ["a history", () => ["history", plantedHistory(), ...SINCE]],
  ]
) {
  Deno.test(`--no-text leaks no planted word, path or command of ${name}`, async () => {
    const args = await subject();
    const [whole, bare] = await Promise.all(
      [[], ["--no-text"]].map((flags) =>
        writePage([...args, "--json", ...flags])
      ),
    );
    const all = ({ path, stdout }) =>
      stdout + Deno.readTextFileSync(path) + JSON.stringify(dataIn(path));
    for (
      const word of [
        "hush question",
        "cat hush",
        "/hush/a/",
        "hush heading",
        "hush task",
      ]
    ) {
      assertStringIncludes(all(whole), word);
    }
    const leak = (text) => /.{0,80}hush.{0,40}/i.exec(text)?.[0];
    assertEquals(leak(all(bare)), undefined);
    for (
      const kept of [
        "memory:CLAUDE.md #2",
        "file:notes.txt #2",
        "mcp:vault",
        "skill:press",
        "hook:SessionStart",
      ]
    ) {
      assertStringIncludes(bare.stdout, `"${kept}"`);
    }
    const figures = ({ stdout }) =>
      stdout.match(/"(tokens_sent|cost_usd)":[\d.]+/g);
    assertEquals(figures(bare), figures(whole));
    assertStringIncludes(bare.stderr, "holds no text");

    await using live = await startLive([...args, "--no-text"]);
    const [{ id, parts, turns }] = dataIn(bare.path).details;
    assert(
      args[0] === "history" || turns[2].miss?.why.includes("system text"),
      bare.stderr,
    );
    for (
      const path of [
        "",
        `detail?session=${id}`,
        ...parts.map((part) => `text?session=${id}&part=${part.id}`),
      ]
    ) {
      const response = await fetch(live.url + path);
      assertEquals([response.status, leak(await response.text())], [
        200,
        undefined,
      ]);
    }
  });
}
