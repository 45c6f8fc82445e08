// Only the name of its file says that `hush` is a secret.
import { assertEquals, assertStringIncludes } from "@std/assert";
import { isSecretFile, maskFile } from "../../lib/base/secrets/files.ts";
import { partsOf } from "../../lib/prompt/parts.ts";
import { readPrompt } from "../../lib/prompt/prompt.ts";
import { shownText } from "../../lib/prompt/shown_text.ts";
import {
  assistant,
  call,
  memoryFile,
  prose,
  reminder as tagged,
  result,
  text,
  user,
} from "../support/requests.js";

const reminder = (body) => text(tagged(body));

/** The name and the text of each part. */
function shown(...messages) {
  return partsOf(readPrompt({ messages }))
    .map((part) => `${part.name}\n${shownText(part)}`).join("\n");
}

const shownUse = (tool, input, output = "Done.") =>
  shown(assistant(call("a", tool, input)), user(result("a", output)));

function assertHides(all, ...kept) {
  assertEquals(all.match(/.*hush.*/g), null, all);
  for (const words of kept) assertStringIncludes(all, words);
}

Deno.test("a file is secret by its name alone", () => {
  const secret = [
    ...[".env", "a/.env.local", "C:\\a\\.ENV", ".envrc", "prod.env", ".env~"],
    ...[".npmrc", "~/.netrc", ".pgpass", ".aws/credentials", "secrets.yml"],
    ...[".credentials.json", "prod.tfvars", "a.auto.tfvars.json", "id_rsa"],
    ...["id_ed25519_work", "tls.pem", "master.key", ".kube/config"],
    ...[".dev.vars", ".flaskenv", ".yarnrc.yml", ".pypirc", ".my.cnf", "a.p8"],
    ...[".htpasswd", ".git-credentials", ".vault-token", ".s3cfg", "a.tfstate"],
    ...[
      "kubeconfig",
      ".docker/config.json",
      "a.p12",
      "a.pfx",
      "a.ppk",
      "a.jks",
    ],
    ...["service-account.json", "client_secret_1.json"],
  ];
  const ordinary = [
    ...["env.ts", "process.env", "environment.yml", "credentials.ts", "key"],
    ...["id_rsa.pub", "main.tf", "secrets.md", ".env/lib/site.py", "config"],
  ];
  assertEquals([...secret, ...ordinary].filter(isSecretFile), secret);
  const isMaskedInSearch = (path) =>
    !shownUse("Grep", {}, `${path}:1:A=hush`).includes("hush");
  assertEquals([...secret, ...ordinary].filter(isMaskedInSearch), secret);
});

Deno.test("a secret file keeps its names, and loses every value", () => {
  const lines = [
    "\uFEFFA=«pear plum # fig»",
    "# Orchard settings",
    "# OLD=«pear»",
    "«#pear12»",
    "export EMPTY=",
    'LONG=«"pear»',
    "«plum fig»",
    "«cGVhcg==»",
    "«cGVhcnM=»",
    "[default]",
    "region   = «pear»",
    "//registry.example/:always=«pear»",
    "«machine a.example login me password pear»",
    "«db:5432:shop:me:pear»",
    "«https://me:pear@a.example/a=b»",
    "zones = [",
    '«  "pear",»',
    "]",
    '  "name": «"pear",»',
    "  - name: «pear»",
    "    12\tA=«pear»",
    "    13→«pear»",
  ];
  for (const end of ["\n", "\r\n"]) {
    const marked = lines.join(end);
    assertEquals(
      maskFile(marked.replace(/[«»]/g, "")),
      marked.replace(/«.*?»/g, "[redacted]"),
    );
  }
});

Deno.test("a tool that is given a secret file shows none of its values", () => {
  const file_path = "/shop/.env";
  const edit = { old_string: "hush", new_string: "A=hush\nB=hush" };
  const uses = [
    ["Read", { file_path }, "     1→A=hush\n     2→hush"],
    ["Read", { file_path }, [text("1\tA=hush")]],
    ["Write", { file_path, content: "A=hush" }],
    ["Edit", { file_path, ...edit }, "Updated:\n1\tA=hush"],
    ["Edit", { file_path, ...edit }, "Not found.\nString: hush\nhush"],
    ["MultiEdit", { file_path, edits: [edit, edit] }],
    ["Grep", { path: file_path, pattern: "A" }, "1:A=hush\n2-hush"],
    ["mcp__files__read", { paths: ["a.txt", file_path] }, "A=hush"],
    ["mcp__files__write", { path: file_path, text: "A=hush" }],
  ];
  for (const use of uses) assertHides(shownUse(...use), "A=[redacted]", ".env");
  const missing = "File does not exist.";
  assertStringIncludes(shownUse("Read", { file_path }, missing), missing);
});

Deno.test("a search or a diff hides the lines of secret files, and no others", () => {
  const outputs = [
    ".env:3:A=hush\nmy app/.env.local-4-hush\na.txt:1:B=pear",
    "C:\\shop\\.env:A=hush\n.env-C=hush\na.txt:B=pear",
    "==> .env <==\nA=hush\n\n==> a.txt <==\nB=pear",
    "diff --git a/.env b/.env\n--- a/.env\n+++ /dev/null\n@@ -1,2 +0,0 @@\n" +
    "-A=hush\n-hush\ndiff --git a/a.txt b/a.txt\n+B=pear",
  ];
  for (const output of outputs) {
    assertHides(
      shownUse("Bash", { command: "./look" }, output),
      "A=[redacted]",
      "B=pear",
    );
  }
});

Deno.test("a command that prints a secret file has all its output masked", () => {
  const commands = [
    "cat .env",
    "cd shop && /bin/cat -n './.env.local' 2>/dev/null | head",
    "sudo tail -n 5 ~/.aws/credentials",
    "cat .env*",
    "cat < .env",
    "grep -E 'A|B' .env | cut -d= -f2",
    "sed -n 1,5p prod.tfvars",
    "git show HEAD:.env",
    'ssh host "cat /srv/.netrc"',
    'echo "$(cat master.key)"',
    "Get-Content -Path C:\\shop\\.env",
    "Select-String -Path .env -Pattern A",
    "type .npmrc",
  ];
  for (const command of commands) {
    const all = shownUse("PowerShell", { command }, "A=hush\nhush");
    assertHides(all, "A=[redacted]");
  }
});

Deno.test("a command that only names a secret file loses the settings that it prints", () => {
  const commands = [
    "source .env && env",
    "export $(cat .env | xargs) && npm test",
    "python -c \"print(open('.env').read())\"",
    "grep -rn credentials src",
    "ls -la .env",
  ];
  for (const command of commands) {
    const all = shownUse("Bash", { command }, "A=hush\n12 passed");
    assertHides(all, "A=[redacted]\n12 passed");
  }
  const command = "grep process.env a.ts > out.txt; cat out.txt";
  assertStringIncludes(shownUse("Bash", { command }, "B=pear"), "B=pear");
});

Deno.test("what a command writes to a secret file is masked, in its name too", () => {
  const commands = [
    "echo A=hush >> .env",
    "echo 'A=hush & hush' | tee -a .env",
    'echo "A="hush"" > .env',
    "printf '%s' hush > master.key",
    "cat > .env <<'E'\nA=hush hush\nhush\nE",
    "cat <<E > ~/.netrc\nmachine a login me password hush\nE",
    "sed -i 's/^A=.*/A=hush/' .env",
    'Add-Content .env "A=hush hush"',
    '@"\nA=hush\n"@ | Out-File .env',
    '{\n  echo "A=hush"\n} > .env',
    'echo "A=hush\nB=hush" > .env',
    `python -c "open('.env', 'w').write('A=hush')"`,
  ];
  for (const command of commands) {
    assertHides(
      shownUse("Bash", { command: `${command}\nnpm test` }),
      "npm test",
    );
  }
});

Deno.test("a secret file that the client attaches shows none of its values", () => {
  const long = `A=hush\n# B=hush\n${prose(3000)} hush`;
  const changed = "Note: /shop/.env was modified by a linter:\n1\tA=hush";
  const called =
    'Called the Read tool with the following input: {"file_path":"/shop/.env"}';
  const typed = text("<bash-input>cat .env</bash-input>");
  const output = text(`<bash-stdout>hush\n${long}</bash-stdout>`);
  const ways = [
    [user(
      reminder(called),
      reminder("Result of calling the Read tool:\n1\tA=hush"),
    )],
    [user(reminder(changed))],
    [{ role: "system", content: changed }],
    [user(result("a", `Done.\n\n${tagged(changed)}`))],
    [user(
      reminder(`The user selected the lines 1 to 3 from /shop/.env:\n${long}`),
    )],
    [user(reminder(memoryFile("/shop/.env", long)))],
    [user(typed, output)],
    [user(typed), user(output)],
    [user(text("<bash-input>echo A=hush >> .env</bash-input>"))],
  ];
  for (const messages of ways) assertHides(shown(...messages), "A=[redacted]");
});

Deno.test("a command that writes code about secrets is shown whole", () => {
  const command = "cat > a.js <<E\nlet credentials = read('.env');\nE";
  assertStringIncludes(shownUse("Bash", { command }), JSON.stringify(command));
});

Deno.test("an ordinary file is shown whole", () => {
  const content = 'const key = process.env.KEY;\nA=pear\n  item.key:"plum"';
  const file_path = "/shop/env.ts";
  assertStringIncludes(shownUse("Read", { file_path }, content), content);
  assertStringIncludes(
    shownUse("Write", { file_path, content }),
    JSON.stringify({ file_path, content }),
  );
});
