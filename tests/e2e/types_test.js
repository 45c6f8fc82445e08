// The npm build of @std has no types, so std.d.ts declares them.
import { assert, assertEquals, assertStringIncludes } from "@std/assert";
import { join } from "@std/path";
import config from "../../deno.json" with { type: "json" };
import { DENO, ROOT, run, scratch } from "../support/process.js";

const DECLARED = Deno.readTextFileSync(join(ROOT, "std.d.ts"))
  .split("\ndeclare module ").slice(1)
  .map((text) => ({ module: /"(.*?)"/.exec(text)[1], text }));

Deno.test("a wrong use of @std fails deno check", async () => {
  const cwd = scratch({
    "wrong.ts": `import { join } from "@std/path";
      const n: number = join(1, {}, null).nonsense();`,
  });
  const { code, stderr } = await run(
    [DENO, "check", "--config", join(ROOT, "deno.json"), "wrong.ts"],
    { cwd, env: { NO_COLOR: "1" } },
  );
  assertEquals(code, 1);
  assertStringIncludes(stderr, "Argument of type 'number' is not assignable");
  assertStringIncludes(stderr, "'nonsense' does not exist on type 'string'");
});

Deno.test("every @std module has types, except the one that only tests use", () => {
  const mapped = Object.keys(config.imports)
    .filter((name) => name.startsWith("@std/") && name !== "@std/assert");
  assertEquals(new Set(DECLARED.map(({ module }) => module)), new Set(mapped));
});

Deno.test("every name and status code that is declared is in the library", async () => {
  for (const { module, text } of DECLARED) {
    const library = await import(module);
    for (const [, name] of text.matchAll(/export \w+ (\w+)/g)) {
      assert(name in library, `${module} has no ${name}`);
    }
    for (const [, name, code] of text.matchAll(/readonly (\w+): (\d+)/g)) {
      assertEquals(library.STATUS_CODE[name], Number(code), name);
    }
  }
});
