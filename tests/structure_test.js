import { assert, assertEquals } from "@std/assert";
import { join } from "@std/path";
import { SOURCE_FOLDERS } from "../lib/history/cache/folder.ts";
import { importsUnder } from "./support/imports.js";
import { ROOT, scratch } from "./support/process.js";

/** No I/O, clock or randomness. */
const PURE = [
  "base",
  "claude_code",
  "prompt",
  "sizing",
  "pricing",
  "ledger",
  "format",
  "findings",
  "query",
  "terminal",
];
/** Low to high. A file imports only from its own layer and those before it. */
const LAYERS = [
  "limits.ts",
  ...PURE,
  "system",
  "sandbox",
  "proxy",
  "cli",
  "history",
  "runs",
  "capture",
  "launch",
  "trim",
  "page",
  "commands",
  "main.ts",
];
/** Claude Code loads this folder by itself, so it imports nothing of ours. */
const APART = "plugin";

const layerOf = (path) => path.replace(/^lib\//, "").split("/")[0];

function importsThatRunUp(imports) {
  const isAllowed = (from, to) =>
    from === to ||
    LAYERS.includes(to) && LAYERS.indexOf(to) < LAYERS.indexOf(from);
  return [...imports].flatMap(([path, imported]) =>
    imported
      .filter(({ name }) => imports.has(name) && !name.endsWith(".json"))
      .filter(({ name }) => !isAllowed(layerOf(path), layerOf(name)))
      .map(({ name }) => `${path} > ${name}`)
  ).sort();
}

function circlesIn(imports) {
  const circles = [];
  const visited = new Set();
  function visit(path, trail) {
    if (trail.includes(path)) {
      circles.push([...trail.slice(trail.indexOf(path)), path].join(" > "));
    }
    if (visited.has(path)) return;
    visited.add(path);
    for (const { name } of imports.get(path) ?? []) {
      visit(name, [...trail, path]);
    }
  }
  for (const path of [...imports.keys()].sort()) visit(path, []);
  return circles;
}

/** All that a thread has loaded once it has these files. */
function loadedWith(imports, ...paths) {
  const loaded = new Set(paths);
  for (const path of loaded) {
    for (const { name, loads } of imports.get(path) ?? []) {
      if (loads) loaded.add(name);
    }
  }
  return [...loaded];
}

const ours = await importsUnder(ROOT);

Deno.test("every folder has its place in the order", () => {
  const folders = [...Deno.readDirSync(join(ROOT, "lib"))];
  assertEquals(
    new Set(folders.map(({ name }) => name).filter((name) => name !== APART)),
    new Set(LAYERS.filter((name) => !name.endsWith(".ts"))),
  );
});

Deno.test("no import runs back up", () => {
  assertEquals(importsThatRunUp(ours), []);
});

Deno.test("no files import each other in a circle", () => {
  assertEquals(circlesIn(ours), []);
});

Deno.test("every form of import is seen, and so is a circle of types", async () => {
  const imports = await importsUnder(scratch({
    "deno.json": "{}",
    "main.ts": "",
    "lib/cli/high.ts": 'import "../base/low.ts"; export class High {}',
    "lib/base/low.ts": '// import "../cli/high.ts";',
    "lib/base/export.ts": 'export { High } from "../cli/high.ts";',
    "lib/base/inline.ts": 'let high: import("../cli/high.ts").High;',
    "lib/base/lazy.ts": 'const load = () => import("../cli/high.ts");',
    "lib/base/main.ts": 'import "../../main.ts";',
    "lib/base/type.ts": 'import type { High } from "../cli/high.ts";',
    "lib/base/view.tsx": 'import { High } from "../cli/high.ts"; <High />;',
    "lib/plugin/register.ts": 'import "../base/low.ts";',
    "lib/runs/a.ts": 'import type { B } from "./b.ts"; export type A = B[];',
    "lib/runs/b.ts": 'import type { A } from "./a.ts"; export type B = A[];',
  }));
  assertEquals(importsThatRunUp(imports), [
    "lib/base/export.ts > lib/cli/high.ts",
    "lib/base/inline.ts > lib/cli/high.ts",
    "lib/base/lazy.ts > lib/cli/high.ts",
    "lib/base/main.ts > main.ts",
    "lib/base/type.ts > lib/cli/high.ts",
    "lib/base/view.tsx > lib/cli/high.ts",
    "lib/plugin/register.ts > lib/base/low.ts",
  ]);
  assertEquals(circlesIn(imports), [
    "lib/runs/a.ts > lib/runs/b.ts > lib/runs/a.ts",
  ]);
  const loadsHigh = (name) =>
    loadedWith(imports, `lib/base/${name}.ts`).includes("lib/cli/high.ts");
  assertEquals(["export", "lazy", "type"].filter(loadsHigh), ["export"]);
});

Deno.test("the pure folders touch no I/O, clock or randomness", () => {
  const comments = /\/\*\*.*?\*\/|^\s*\/\/[^\n]*/gms;
  const impure =
    /\b(Deno\.|fetch\(|console\.|performance\.|Date\.now|new Date\(\)|setTimeout|Math\.random|crypto\.)|"node:|async\/delay/;
  for (const path of ours.keys()) {
    if (!PURE.includes(layerOf(path))) continue;
    const code = Deno.readTextFileSync(join(ROOT, path)).replace(comments, "");
    assertEquals(impure.exec(code)?.[0], undefined, path);
  }
});

Deno.test("the thread that forwards loads nothing from outside but @std, and no sizing", () => {
  const loaded = loadedWith(
    ours,
    "lib/commands/worker.ts",
    "lib/capture/server.ts",
  );
  assert(loaded.includes("lib/proxy/handler.ts"));
  const isAllowed = (name) =>
    ours.has(name) ? layerOf(name) !== "sizing" : name.startsWith("@std/");
  assertEquals(loaded.filter((name) => !isAllowed(name)), []);
});

Deno.test("no command loads the `@std/path` that starts Deno's Node layer", () => {
  const importers = [...ours]
    .filter(([, imported]) => imported.some(({ name }) => name === "@std/path"))
    .map(([path]) => path);
  assertEquals(importers.sort(), ["lib/page/ui/build.ts", "std.d.ts"]);
});

Deno.test("a change to any code that reads a session makes the cache stale", () => {
  const folders = loadedWith(ours, "lib/history/session_reader.ts")
    .filter((name) => name.startsWith("lib/")).map(layerOf);
  // The last two only find files and their grants.
  assertEquals(
    new Set(folders),
    new Set([...SOURCE_FOLDERS, "sandbox", "system"]),
  );
});

Deno.test("a report is added up and printed without the price library or the engine", () => {
  const loaded = loadedWith(
    ours,
    "lib/terminal/usage_table.ts",
    "lib/terminal/usage_lines.ts",
  );
  assert(loaded.includes("lib/findings/findings.ts"));
  const heavy = /^lib\/(prompt|sizing\/estimate)\/|genai-prices/;
  assertEquals(loaded.filter((name) => heavy.test(name)), []);
});
