// `--live`: who is served, what the server may do, and a page beside a running client.
import {
  assert,
  assertEquals,
  assertMatch,
  assertStringIncludes,
} from "@std/assert";
import { join } from "@std/path";
import { openPage } from "../support/browser.js";
import { fakeApi } from "../support/fake_api.js";
import { startLive } from "../support/page.js";
import { probedCli } from "../support/probe.js";
import { cli, ROOT, scratch, until } from "../support/process.js";
import { startProxy } from "../support/proxy.js";
import { exampleAfter, writtenRun } from "../support/runs.js";
import { converse, richSetup, script } from "../support/session.js";
import { freePort, rawClient } from "../support/sockets.js";
import { SINCE, transcript } from "../support/transcripts.js";

Deno.test("without the secret, or for a foreign Host or Origin, nothing is served", async () => {
  const [run, port] = [writtenRun({ usage: null }), freePort()];
  await using live = await startLive(["report", run, "--port", `${port}`]);
  const { host, pathname } = new URL(live.url);
  assertMatch(
    live.stdout,
    new RegExp(`^http://127.0.0.1:${port}/[0-9a-f]{32}/\n$`),
  );
  async function answer(path, headers = `host: ${host}`, method = "GET") {
    using client = await rawClient(
      port,
      `${method} ${path} HTTP/1.1\r\n${headers}\r\nconnection: close\r\n\r\n`,
    );
    await until(() => client.socket.readableEnded);
    const [head, body] = client.received.split("\r\n\r\n");
    return [Number(head.split(" ")[1]), Boolean(body)];
  }
  for (
    const name of ["", "index", "detail?session=a", "text?session=a&part=0"]
  ) {
    const path = pathname + name;
    assertEquals(await answer(path), [200, true]);
    assertEquals(
      await answer(
        path,
        `host: localhost:${port}\r\norigin: http://localhost:${port}`,
      ),
      [200, true],
    );
    for (
      const refused of [
        [`/${name}`],
        [`/${"0".repeat(32)}/${name}`],
        [path, `host: orchard.example:${port}`],
        [path, `host: localhost.orchard.example`],
        [path, `host: ${host}\r\norigin: https://orchard.example`],
        [path, `host: ${host}\r\norigin: http://127.0.0.1:1`],
        [path, `host: ${host}\r\norigin: null`],
      ]
    ) assertEquals(await answer(...refused), [403, false], `${refused}`);
  }
  assertEquals(await answer(pathname, undefined, "DELETE"), [405, false]);
  assertEquals(
    await (await fetch(`${live.url}detail?session=../a`)).json(),
    null,
  );

  const second = await cli(["report", run, "--live", "--port", `${port}`]);
  assertEquals(second.code, 1);
  assertStringIncludes(
    second.stderr,
    "it is in use. Choose another with --port",
  );
  assertEquals((await live.stop("SIGINT")).code, 0);
});

Deno.test("the live server may only read its folder and listen on its port", async () => {
  const [run, port] = [writtenRun({ usage: null }), freePort()];
  const granted = [{ name: "read", path: run }, {
    name: "net",
    host: `127.0.0.1:${port}`,
  }];
  const asked = [
    ...granted,
    { name: "read", path: ROOT },
    { name: "write", path: run },
    { name: "net", host: `127.0.0.1:${port + 1}` },
    { name: "env", variable: "HOME" },
    { name: "run" },
  ];
  function sayGrantsOnServing(asked) {
    const { serve, permissions } = Deno;
    const isGranted = (one) => permissions.querySync(one).state === "granted";
    const probedServe = (...args) => {
      console.error(JSON.stringify(asked.filter(isGranted)));
      return serve(...args);
    };
    Object.defineProperty(Deno, "serve", { value: probedServe });
  }
  await using live = await startLive(["report", run, "--port", `${port}`], {
    command: probedCli(sayGrantsOnServing, asked),
  });
  assertEquals(JSON.parse((await live.said(/^\[.*\]$/m))[0]), granted);
});

Deno.test(
  "a live page follows the real client, through the proxy and through its transcript",
  async (t) => {
    const setup = richSetup();
    Deno.mkdirSync(setup.projects, { recursive: true });
    const say = script([["Read", {
      file_path: join(setup.cwd, "src/pear.txt"),
    }]]);
    const held = Promise.withResolvers();
    using fake = fakeApi({
      say,
      onMessage: () => fake.messages.length === 2 ? held.promise : undefined,
    });
    await using proxy = await startProxy(fake, ["--no-count"], {
      limitMs: 240_000,
    });
    await using ofRun = await startLive(["report", proxy.out], {
      limitMs: 240_000,
    });
    await using ofHistory = await startLive(["history", setup.projects], {
      limitMs: 240_000,
    });
    await using one = await openPage(ofRun.url);
    await using other = await openPage(ofHistory.url);
    const browsers = [one, other];
    const again = (...flags) =>
      converse(proxy.url, setup, [["Go on.", "--continue", ...flags]]);
    const bars = (browser) =>
      browser.page.$$eval(".bars a", (all) => all.length);

    await t.step(
      "it waits for the first turn, and shows it while the client works",
      async () => {
        for (const browser of browsers) {
          await browser.sees("main", "Nothing yet");
        }
        const working = converse(proxy.url, setup, ["Sort the pears."]);
        try {
          for (const browser of browsers) {
            await browser.sees("h1", "Sort the pears.");
            await browser.click("nav a", "Timeline");
            await browser.click(".bars a");
            await browser.click("dialog td a");
            await browser.sees("dialog pre");
          }
        } finally {
          held.resolve();
          await working;
        }
      },
    );

    await t.step("new turns leave the reader's place as it is", async () => {
      const place = ({ page }) =>
        page.$eval(
          ".drawer",
          (
            drawer,
          ) => [
            location.hash,
            drawer.scrollTop,
            drawer === document.activeElement,
          ],
        );
      for (const { page } of browsers) {
        await page.$eval(".drawer", (drawer) => drawer.scrollTop = 40);
      }
      const before = await Promise.all(browsers.map(place));
      await again();
      for (const browser of browsers) {
        await browser.sees("dialog .facts", /Sent with\n3 turns/);
      }
      assertEquals(await Promise.all(browsers.map(place)), before);
      assertEquals([before[0].slice(1), await bars(one), await bars(other)], [
        [40, true],
        3,
        3,
      ]);
    });

    await t.step(
      "the misses that the client causes lead to their turns",
      async () => {
        await again("--disallowedTools", "Edit");
        await again("--disallowedTools", "Edit", "--model", "claude-sonnet-5");
        for (const browser of browsers) {
          await browser.page.goBack();
          await browser.page.goBack();
          await browser.sees(".misses a", "the model changed");
          await browser.click(".misses a", "the tools changed: Edit");
          await browser.sees("dialog del", '"name":"Edit"');
          assertEquals(browser.trouble, []);
        }
      },
    );

    await t.step("the page says when the command has ended", async () => {
      assertEquals((await ofRun.stop("SIGINT")).code, 0);
      await one.sees("header", "Stopped");
      await one.sees("dialog h2", "Turn 4");
    });
  },
);

Deno.test(
  "a live page shows a miss of each known cause as it comes",
  async () => {
    using fake = fakeApi();
    await using proxy = await startProxy(fake, ["--no-count"]);
    await using live = await startLive(["report", proxy.out]);
    await using browser = await openPage(live.url);
    await browser.open(live.url, { view: "timeline" });
    // Each change stays for the turns after it. Some show the text that changed.
    const changes = [
      [
        "the tools changed",
        (body) => body.tools[0].description += " Quince.",
        "Quince",
      ],
      [
        "the system text changed",
        (body) => body.system.at(-1).text += " Medlar.",
        "Medlar",
      ],
      [
        "an earlier message changed",
        (body) => body.messages[3].content[0].content += " Sloe.",
        "Sloe",
      ],
      ["the model changed", (body) => body.model = "claude-sonnet-5"],
      ["tool choice changed", (body) => body.tool_choice = { type: "none" }],
      ["no cause was found", (_, isNew) => fake.skewMs += isNew ? 7.2e6 : 0],
      [
        "breakpoint moved back",
        (body) => delete body.messages.at(-1).content[0].cache_control,
      ],
    ];
    await proxy.post(exampleAfter(6));
    for (const [at, [why, , added]] of changes.entries()) {
      const body = exampleAfter(7 + at);
      changes.slice(0, at + 1).forEach(([, change], nth) =>
        change(body, nth === at)
      );
      assertEquals((await proxy.post(body)).status, 200);
      if (at === 6) await browser.click(".more");
      await browser.click(".misses a", why);
      await browser.sees("dialog h2", `Turn ${at + 2}`);
      if (added) assert((await browser.sees("dialog ins", added)).length < 12);
      await browser.page.goBack();
      await browser.gone("dialog");
    }

    // An expiry takes five minutes, which only a transcript's own times can skip.
    const session = transcript().open().chat(1);
    const dir = scratch({ "a/s1.jsonl": session.text() });
    await using history = await startLive(["history", dir, ...SINCE]);
    await browser.open(history.url, { view: "timeline" });
    const written = session.text().length;
    Deno.writeTextFileSync(
      join(dir, "a/s1.jsonl"),
      session.wait(20).answer().text().slice(written),
      { append: true },
    );
    await browser.sees(
      ".misses a",
      "the cache had expired, after a pause of 20 min",
    );
    assertEquals(browser.trouble, []);
  },
);
