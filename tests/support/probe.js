// Watching the product from inside its threads, with none of its source changed.
import { join, toFileUrl } from "@std/path";
import { CLI, ROOT, scratch } from "./process.js";

/** Makes each new worker load the probe before its own module. It keeps its grants. */
function probeWorkers(probeUrl) {
  globalThis.Worker = class extends Worker {
    constructor(url, options) {
      const source = `import "${probeUrl}"; import "${url}";`;
      super(`data:text/javascript,${encodeURIComponent(source)}`, options);
    }
  };
}

/**
 * Gives a folder that starts like a checkout, by its `main.ts` or its tasks.
 * It runs the product in `root`, and calls `probe(argument)` first in every thread.
 * The probe is passed as text, so it can use only its argument and globals.
 */
export function probedCheckout(probe, argument, root = ROOT) {
  const main = toFileUrl(join(root, "main.ts"));
  return scratch({
    "deno.json": Deno.readTextFileSync(join(root, "deno.json")),
    "deno.lock": Deno.readTextFileSync(join(root, "deno.lock")),
    "main.ts": `import "./probe.js"; import "${main}";`,
    "probe.js": `(${probe})(${JSON.stringify(argument)});
      (${probeWorkers})(import.meta.url);`,
  });
}

/** The command line of such a checkout. */
export function probedCli(...args) {
  return CLI.with(-1, join(probedCheckout(...args), "main.ts"));
}
