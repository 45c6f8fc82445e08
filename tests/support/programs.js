// The programs that only some tests need, and skipping those tests where one is missing.
import { DELIMITER, resolve } from "@std/path";

/** The path of a program on the PATH, or undefined. A full path is checked as it is. */
export function which(program) {
  const isFile = (path) => {
    try {
      return Deno.statSync(path).isFile;
    } catch {
      return false;
    }
  };
  return Deno.env.get("PATH").split(DELIMITER)
    .map((dir) => resolve(dir, program)).find(isFile);
}

/** Under CI nothing is skipped: a test that lacks something fails. */
const MAY_SKIP = Deno.env.get("CI") !== "true";

/** The options of a test that can run only where `canRun` is true. */
export function onlyIf(canRun) {
  return { ignore: MAY_SKIP && !canRun };
}

const CHROME_NAMES = [
  "google-chrome",
  "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
  "/Applications/Chromium.app/Contents/MacOS/Chromium",
  "chromium",
  "chromium-browser",
];

/** Where each optional program is, or undefined if it is not installed. */
const OPTIONAL = new Map([
  ["Chrome", CHROME_NAMES.map(which).find(Boolean)],
  ...["jq", "ps", "tmux"].map((name) => [name, which(name)]),
]);

class NotInstalled extends Error {}

/** What to start for a program. If it is optional and missing, the running test ends here. */
export function locate(program) {
  if (!OPTIONAL.has(program)) return program;
  const path = OPTIONAL.get(program);
  if (!path) throw new NotInstalled(`${program} is not installed`);
  return path;
}

/** Deno cannot skip a test that has begun, so the rest of it is reported as an ignored step. */
function skippable(body) {
  return async (test) => {
    try {
      await body(test);
    } catch (error) {
      if (!(error instanceof NotInstalled)) throw error;
      const name = `skipped: ${error.message}`;
      await test.step({ name, ignore: true, fn() {} });
    }
  };
}

// Every test is wrapped, so that none has to list the programs that its helpers start.
if (MAY_SKIP && [...OPTIONAL.values()].includes(undefined)) {
  Deno.test = new Proxy(Deno.test, {
    apply: (register, _, args) =>
      register(
        ...args.map((arg) => typeof arg === "function" ? skippable(arg) : arg),
      ),
  });
}
