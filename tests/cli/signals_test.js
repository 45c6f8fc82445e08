// Signals are sent by hand here, on a clock that the test sets.
import { assertEquals } from "@std/assert";
import { SAME_SIGNAL_MS } from "../../limits.ts";
import { interrupted } from "../../lib/cli/signals.ts";

Deno.test("one keypress that is heard twice does not exit, and a second keypress does", async () => {
  using restore = new DisposableStack();
  function replace(object, name, value) {
    const original = object[name];
    restore.defer(() => object[name] = original);
    object[name] = value;
  }
  const listeners = new Map();
  const exits = [];
  let now;
  replace(Deno, "addSignalListener", (name, run) => listeners.set(name, run));
  replace(Deno, "exit", (code) => exits.push(code));
  replace(performance, "now", () => now);
  function pressAt(time) {
    now = time;
    listeners.get("SIGINT")();
  }

  const stopped = interrupted(7);
  pressAt(1000);
  await stopped;
  pressAt(1000 + SAME_SIGNAL_MS - 1);
  assertEquals(exits, []);
  pressAt(1000 + SAME_SIGNAL_MS);
  assertEquals(exits, [7]);
});
