import { assertEquals, assertThrows } from "@std/assert";
import { join } from "@std/path";
import { existsSync } from "node:fs";
import { merged } from "../../lib/claude_code/settings/flag_settings.ts";
import { entriesOf } from "../../lib/claude_code/settings/switches.ts";
import { addEntries, revert } from "../../lib/trim/edit.ts";
import { EditableSettings } from "../../lib/trim/settings_file.ts";
import { scratch } from "../support/process.js";

const CUTS = {
  permissions: { deny: ["Workflow", "Agent(packer)"] },
  enabledPlugins: { "shed@market": false },
  deniedMcpServers: [{ serverName: "user.dot" }],
};
const add = (text, settings = CUTS) => addEntries(text, entriesOf(settings));

function place(files) {
  const [root, records] = [scratch(files), join(scratch(), "records")];
  const path = join(root, ".claude/settings.local.json");
  return { root, path, records, file: new EditableSettings(path, records) };
}

Deno.test("entries follow the file's layout", () => {
  const text = `{
    "permissions": {
        "deny": ["Workflow"],
        "allow": [ "Bash(ls)","Read" ]
    },
    "enabledPlugins": { "shed@market": true }
}`;
  assertEquals(
    add(text).text,
    `{
    "permissions": {
        "deny": ["Workflow", "Agent(packer)"],
        "allow": [ "Bash(ls)","Read" ]
    },
    "enabledPlugins": { "shed@market": false },
    "deniedMcpServers": [
        {"serverName":"user.dot"}
    ]
}`,
  );
});

Deno.test("in any layout, adding means the same, and reverting gives the same text", () => {
  const values = [
    {},
    { permissions: {}, deniedMcpServers: [] },
    { permissions: { allow: [], deny: ["Bash(rm *)"] }, env: { É: "🍐" } },
    { enabledPlugins: { "shed@market": true, "bell@market": true } },
  ];
  const layouts = [
    (text) => text,
    (text) => `\ufeff${text.replaceAll("\n", "\r\n")}\r\n`,
    (text) =>
      `\n ${
        text.replace(/\[\]|\{\}/g, ([open, close]) => `${open} \n${close}`)
      }\n\n`,
  ];
  for (const value of values) {
    for (const indent of [0, 2, "\t"]) {
      for (const layout of layouts) {
        const text = layout(JSON.stringify(value, null, indent));
        const added = add(text);
        assertEquals(JSON.parse(added.text.trim()), merged(value, CUTS));
        assertEquals(revert(added.text, added.changes), text);
      }
    }
  }
});

Deno.test("reverting keeps later edits, and entries that the user had", () => {
  const { text, changes } = add('{"permissions":{"deny":["Workflow"]}}');
  const edited = JSON.parse(text);
  edited.permissions.deny.reverse();
  edited.deniedMcpServers.push({ serverName: "figs" });
  edited.enabledPlugins["shed@market"] = true;
  assertEquals(JSON.parse(revert(JSON.stringify(edited, null, 2), changes)), {
    permissions: { deny: ["Workflow"] },
    enabledPlugins: { "shed@market": true },
    deniedMcpServers: [{ serverName: "figs" }],
  });
});

Deno.test("two writes to a new file are undone together, and leave nothing", () => {
  const { root, path, records, file } = place({ ".git/info/exclude": "*.log" });
  const excluded = () => Deno.readTextFileSync(join(root, ".git/info/exclude"));
  file.write(CUTS);
  file.write({ permissions: { deny: ["Monitor"] } });
  assertEquals(
    JSON.parse(Deno.readTextFileSync(path)).permissions.deny.length,
    3,
  );
  assertEquals(excluded(), "*.log\n/.claude/settings.local.json\n");
  assertEquals([file.undo().changed, file.undo().changed], [true, false]);
  assertEquals([join(root, ".claude"), records].filter(existsSync), []);
  assertEquals(excluded(), "*.log");
});

Deno.test("an undo takes only its own line out of git's list, and joins no others", () => {
  const similar = "**/.claude/settings.local.json\n*.log\n";
  const cases = [
    { before: "*.log", added: "build/\n", after: "*.log\nbuild/\n" },
    { before: similar, added: "", after: similar },
    { before: similar, added: "build/", after: `${similar}build/` },
  ];
  for (const { before, added, after } of cases) {
    const { root, file } = place({ ".git/info/exclude": before });
    const list = join(root, ".git/info/exclude");
    file.write(CUTS);
    Deno.writeTextFileSync(list, added, { append: true });
    file.undo();
    assertEquals(Deno.readTextFileSync(list), after);
  }
});

Deno.test("a list of git's that is not UTF-8 keeps its bytes", () => {
  const latin1 = new Uint8Array([0x63, 0x61, 0x66, 0xe9, 0x0a]);
  const { root, path, file } = place({ ".git/info/exclude": latin1 });
  const list = () => Deno.readFileSync(join(root, ".git/info/exclude"));
  file.write(CUTS);
  assertEquals([existsSync(path), list()], [true, latin1]);
  file.undo();
  assertEquals([existsSync(path), list()], [false, latin1]);
});

Deno.test("only a write whose entries are all missing stays on record", () => {
  const { path, records, file } = place({
    ".claude/settings.local.json": "{}",
  });
  file.write(CUTS);
  const first = Deno.readTextFileSync(path);
  file.write({ promptCacheTtl: "1h" });
  Deno.writeTextFileSync(path, first.replace('"Workflow",', ""));
  const { changed, missing } = file.undo();
  assertEquals([changed, missing.map(({ value }) => value)], [true, [
    "Workflow",
    "1h",
  ]]);

  // The user's own Workflow entry must outlast the undo of the second write.
  const own = '{"permissions":{"deny":["Workflow"]}';
  Deno.writeTextFileSync(path, `${own},"promptCacheTtl":"1h"}`);
  assertEquals(file.undo(), { changed: true, missing: [], record: undefined });
  assertEquals([Deno.readTextFileSync(path), existsSync(records)], [
    `${own}}`,
    false,
  ]);
});

Deno.test("a write that was lost and made again leaves no record behind", () => {
  const { path, records, file } = place();
  file.write(CUTS);
  Deno.removeSync(path);
  file.write(CUTS);
  assertEquals(file.undo().missing, []);
  assertEquals([path, records].filter(existsSync), []);
});

Deno.test("a new file that has gained the user's own entries stays", () => {
  const { path, file } = place();
  file.write(CUTS);
  Deno.writeTextFileSync(
    path,
    Deno.readTextFileSync(path).replace("{", '{"model": "opus",'),
  );
  file.undo();
  assertEquals(JSON.parse(Deno.readTextFileSync(path)), { model: "opus" });
});

Deno.test("a private file stays private, and its token is not in the record", () => {
  const text = '{"env":{"KEY":"0123456789"}}';
  const { path, records, file } = place({
    ".claude/settings.local.json": text,
  });
  Deno.chmodSync(path, 0o640);
  file.write(CUTS);
  const [{ name }] = Deno.readDirSync(records);
  assertEquals(
    [
      Deno.statSync(path).mode & 0o777,
      Deno.readTextFileSync(join(records, name)).includes("0123456789"),
    ],
    [0o640, false],
  );
  // As if a kill had come between the record and the file.
  Deno.writeTextFileSync(path, text);
  file.undo();
  assertEquals(Deno.readTextFileSync(path), text);
});

Deno.test("a file that cannot be changed safely is named, and left alone", () => {
  const cases = [
    ["is cut off", '{"permissions": {'],
    ["is not JSON", "// mine\n{}"],
    ["is not a JSON object", "[]"],
    ["permissions.deny that is not a list", '{"permissions":{"deny":"Bash"}}'],
    ["is not UTF-8", new Uint8Array([0xff, 0xfe, 0x7b, 0, 0x7d, 0])],
    ["is read-only", "{}", (path) => Deno.chmodSync(path, 0o444)],
    ["hard link", "{}", (path) => Deno.linkSync(path, `${path}.twin`)],
  ];
  for (const [message, content, prepare] of cases) {
    const { path, records, file } = place({
      ".claude/settings.local.json": content,
    });
    prepare?.(path);
    const bytes = Deno.readFileSync(path);
    assertThrows(() => file.write(CUTS), Error, message);
    assertEquals([Deno.readFileSync(path), existsSync(records)], [
      bytes,
      false,
    ]);
  }
});
