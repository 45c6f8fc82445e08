import { assertEquals } from "@std/assert";
import { programOf } from "../../lib/claude_code/shell.ts";

Deno.test("a command's program is found behind what prepares for it", () => {
  const cases = {
    "cd api && pytest -x": "pytest",
    'cd "my api; v2" && CI=1 A="b c" timeout 60 npx -y jest 2>&1': "jest",
    "(cd $(git rev-parse --show-toplevel); ./bin/check) | tail": "check",
    "# Run the tests\nsource .venv/bin/activate\ntime pytest": "pytest",
    'echo "== a ==" >&2; git diff': "git",
    "for f in a b; do cat $f; done": "cat",
    "TOKEN=$(cat secret file) \\\n  curl example.test": "curl",
    "C:\\tools\\build.exe /v": "build.exe",
    "$RUNNER test": undefined,
    "cd api": undefined,
    "": undefined,
  };
  for (const [command, program] of Object.entries(cases)) {
    assertEquals(programOf({ name: "Bash", input: { command } }), program);
  }
  assertEquals(programOf({ name: "Grep", input: { command: "a" } }), undefined);
});
