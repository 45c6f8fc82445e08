// A command that we print for the user to paste is run by a real shell.
import { assertEquals } from "@std/assert";
import { join } from "@std/path";
import { commandIn, commandWith } from "../../lib/cli/shell.ts";
import { run, scratch } from "../support/process.js";

Deno.test("a printed command gets its folder and variables in sh", async () => {
  const name = "Ann's $5 kiln";
  const folder = join(scratch({ [`${name}/show`]: "echo $A$B" }), name);
  const command = commandWith({ A: "1", B: "2" }, "sh show", "linux");
  const [line] = commandIn(folder, command, "linux");
  assertEquals((await run(["sh", "-c", line])).stdout, "12\n");
});
