import { assertEquals, assertThrows } from "@std/assert";
import { readArgs } from "../../lib/cli/args.ts";
import { COMMANDS, helpFor } from "../../lib/cli/flags.ts";

Deno.test("a word is kept as it was typed, whatever it looks like", () => {
  for (const word of ["true", "false", "-", "007", "1e3", "0x10", "a=b"]) {
    const args = readArgs(["report", "--json", word, "--prices", word]);
    assertEquals([args.json, args.dir, args.prices], [true, word, word]);
  }
  assertEquals(readArgs(["--out=-x", "--no-count"]).out, "-x");
  assertEquals(readArgs(["--out", "a", "--out=b"]).out, "b");
});

Deno.test("a flag is taken only as the help spells it", () => {
  for (
    const [message, ...argv] of [
      ["unknown flag --no-out.", "--no-out=x"],
      ["unknown flag --count.", "--count"],
      ["unknown flag --out.a.", "--out.a=1"],
      ["unknown flag --__proto__.", "--__proto__"],
      ["unknown flag -k.", "-ksecret"],
      ["--pack takes no value", "--pack=false"],
      ["--port needs a value", "--port", "-5"],
    ]
  ) assertThrows(() => readArgs(argv), Error, message);
});

Deno.test("each command's help fits 80 columns, with the words on its flags in one column", () => {
  for (const name of Object.keys(COMMANDS)) {
    const help = helpFor(name);
    assertEquals(help.split("\n").filter((line) => line.length > 80), []);
    const flags = help.split("Flags:\n")[1].split("\n\n")[0].split("\n");
    assertEquals(flags.filter((line) => !/^ {2}.{21} \S/.test(line)), []);
  }
});
