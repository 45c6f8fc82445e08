import { assertEquals, assertStringIncludes } from "@std/assert";
import { join } from "@std/path";
import { CLAUDE, CLAUDE_ENV } from "../support/claude.js";
import { fakeApi } from "../support/fake_api.js";
import { probedCheckout } from "../support/probe.js";
import {
  DENO,
  ROOT,
  run,
  scratch,
  start,
  task,
  until,
} from "../support/process.js";
import { HEADERS, startProxy } from "../support/proxy.js";
import { withTools } from "../support/requests.js";
import { freePort } from "../support/sockets.js";

const DENIED = {
  port: "NotCapable",
  write: "NotCapable",
  read: "NotCapable",
  run: "NotCapable",
  env: "NotCapable",
};

/** The README's `deno run` line, aimed at this test's port, upstream and folder. */
function readmeLine(root, { port, upstream, out }) {
  const [line] = /^deno run [^`]*main\.ts/m.exec(
    Deno.readTextFileSync(join(ROOT, "README.md")),
  );
  const words = line.replace("8787", port).replace(
    "api.anthropic.com:443",
    `127.0.0.1:${upstream.port}`,
  )
    .replace("/tmp/claudetto-capture", out).split(/[\s\\]+/);
  return [DENO, ...words.slice(1, -1), join(root, "main.ts")];
}

/** Before each upstream call, tries what must be denied, and tells the upstream how that went. */
function tryToEscape({ url, dir }) {
  const realFetch = globalThis.fetch;
  const tries = {
    port: () => realFetch(url),
    write: () => Deno.writeTextFile(`${dir}/escaped`, ""),
    read: () => Deno.readTextFile(`${dir}/secret`),
    run: () => new Deno.Command("true").output(),
    env: () => Deno.env.get("HOME"),
  };
  globalThis.fetch = async (request, init) => {
    const results = {};
    for (const [name, attempt] of Object.entries(tries)) {
      results[name] = await Promise.try(attempt)
        .then(() => "allowed", (error) => error.name);
    }
    request.headers.set("x-probe", JSON.stringify(results));
    return realFetch(request, init);
  };
}

function probed({ url }) {
  return probedCheckout(tryToEscape, { url, dir: scratch({ secret: "" }) });
}

function assertConfined(fake, bystander) {
  for (const call of [fake.messages[0], fake.counts[0]]) {
    assertEquals(JSON.parse(call.headers.get("x-probe")), DENIED);
  }
  assertEquals(bystander.calls, []);
}

for (
  const [name, commandFor] of [["the README's deno run line", readmeLine], [
    "deno task capture",
    task,
  ]]
) {
  Deno.test(`under ${name}, serving and counting code is confined`, async () => {
    using upstream = fakeApi();
    using bystander = fakeApi();
    const place = { port: freePort(), out: join(scratch(), "out"), upstream };
    await using proxy = await startProxy(upstream, [], {
      ...place,
      command: commandFor(probed(bystander), place),
    });
    assertEquals((await proxy.post(withTools())).status, 200);
    assertEquals((await proxy.report()).summary.error, null);
    assertConfined(upstream, bystander);
    assertEquals((await proxy.stop()).code, 0);
    assertEquals(/warning|error/.exec(proxy.stderr), null);
  });

  Deno.test(`under ${name}, serving code cannot start a process beside a command`, async () => {
    using upstream = fakeApi();
    using bystander = fakeApi();
    const place = { port: freePort(), out: join(scratch(), "out"), upstream };
    const command = commandFor(probed(bystander), place);
    if (commandFor === readmeLine) {
      command.splice(2, 0, "--allow-run", "--allow-env=ENABLE_TOOL_SEARCH");
    }
    const flags = [
      "--port",
      `${place.port}`,
      "--out",
      place.out,
      "--upstream",
      upstream.url,
    ];
    await using _proxy = start([...command, ...flags, "--", "sleep", "60"]);
    const init = {
      method: "POST",
      headers: HEADERS,
      body: JSON.stringify(withTools()),
    };
    await until(() =>
      fetch(`http://127.0.0.1:${place.port}/v1/messages`, init).then(
        (reply) => reply.text(),
        () => "",
      )
    );
    await until(() => upstream.counts.length);
    assertConfined(upstream, bystander);
  });
}

Deno.test("size reaches nothing but its upstream", async () => {
  using upstream = fakeApi();
  using bystander = fakeApi();
  const args = ["size", "-", "--upstream", upstream.url];
  await run([...task(probed(bystander)), ...args], {
    stdin: JSON.stringify(withTools()),
    env: { ANTHROPIC_API_KEY: "dummy" },
  });
  assertEquals(JSON.parse(upstream.counts[0].headers.get("x-probe")), DENIED);
});

Deno.test("a trial's proxy reaches nothing but its upstream", async () => {
  using upstream = fakeApi();
  using bystander = fakeApi();
  const args = ["trim", "--cut", "tool:Workflow", "--upstream", upstream.url];
  const { code } = await run(
    [...task(probed(bystander)), ...args, "--", CLAUDE],
    { env: CLAUDE_ENV },
  );
  assertEquals(JSON.parse(upstream.counts[0].headers.get("x-probe")), DENIED);
  assertEquals([code, upstream.messages, bystander.calls], [0, [], []]);
});

Deno.test("a missing grant exits 1 and names the flag to add", async () => {
  using upstream = fakeApi();
  const place = {
    port: freePort(),
    out: join(scratch(), "claudetto-capture"),
    upstream,
  };
  const env = {
    ANTHROPIC_BASE_URL: upstream.url,
    TMPDIR: join(place.out, ".."),
  };
  const wanted = {
    net: `127.0.0.1:${place.port},127.0.0.1:${upstream.port}`,
    write: place.out,
    env: "ANTHROPIC_BASE_URL",
  };
  for (const [grant, value] of Object.entries(wanted)) {
    const command = readmeLine(ROOT, place).filter((word) =>
      !word.startsWith(`--allow-${grant}`)
    );
    const { code, stderr } = await run(
      [...command, "--port", `${place.port}`],
      { env },
    );
    assertEquals(code, 1);
    assertStringIncludes(stderr, `--allow-${grant}=${value}`);
  }
});

Deno.test("with no read grant, estimates still load", async () => {
  using upstream = fakeApi({
    onCount: () => new Response(null, { status: 404 }),
  });
  const place = { port: freePort(), out: join(scratch(), "out"), upstream };
  await using proxy = await startProxy(upstream, [], {
    ...place,
    command: readmeLine(ROOT, place),
  });
  await proxy.post(withTools());
  assertEquals(typeof (await proxy.report()).summary.estimate, "number");
});
