import { join } from "@std/path";
import { openPage } from "../support/browser.js";
import { dataIn, startLive, writePage } from "../support/page.js";
import { memoryMb, scratch } from "../support/process.js";
import { manyTools, prose } from "../support/requests.js";
import { SINCE, transcript } from "../support/transcripts.js";
import { judge, show } from "./figures.js";
import { benchHome } from "./history.js";

const SLOW = { limitMs: 900_000 };
const count = ({ messages }) => JSON.stringify(messages).length / 2.5 | 0;

async function seconds(act) {
  const began = performance.now();
  await act();
  return (performance.now() - began) / 1000;
}

/** A page's size, the time to its first view, and the slowest of some clicks. */
async function written(label, args, clicks) {
  let path;
  show(
    `${label}: writing the page`,
    await seconds(async () => ({ path } = await writePage(args, SLOW))),
    "s",
  );
  judge(`${label}: page`, Deno.statSync(path).size / 1e6, 15, "MB");
  await using browser = await openPage(path);
  const painted = () =>
    browser.page.evaluate(
      "new Promise((done) => requestAnimationFrame(() => setTimeout(done)))",
    );
  judge(
    `${label}: first view`,
    await seconds(() => browser.open(path).then(painted)),
    2,
    "s",
  );
  const times = [];
  for (const [selector, shown] of clicks) {
    times.push(
      await seconds(async () => {
        await browser.page.click(selector);
        await browser.page.waitForSelector(shown);
        await painted();
      }),
    );
  }
  judge(
    `${label}: slowest of ${clicks.length} clicks`,
    Math.max(...times),
    2,
    "s",
  );
  await browser.sees("footer", "Left out to fit");
  show(`${label}: sessions whose turns it holds`, dataIn(path).details.length);
}

/** The slowest of five turns, from being written to being on a live page's timeline. */
async function live(label, args, session, file) {
  await using server = await startLive(args, SLOW);
  await using browser = await openPage(server.url);
  await browser.open(server.url, {
    view: "timeline",
    session: session.lines[0].sessionId,
  });
  const bars = await browser.page.$$eval(".bars a", (all) => all.length);
  const times = [];
  for (let turn = 1; turn <= 5; turn++) {
    const from = session.text().length;
    const added = session.chat(1).text().slice(from);
    times.push(
      await seconds(() => {
        Deno.writeTextFileSync(file, added, { append: true });
        return browser.page.waitForSelector(
          `.bars a:nth-child(${bars + turn})`,
        );
      }),
    );
  }
  judge(`${label}: a new turn shows live`, Math.max(...times), 2, "s");
  show(`${label}: the live server's peak memory`, memoryMb(server.pid), "MB");
}

const tab = (view) => `header a[href*="view=${view}"]`;
const TO_A_PART = [
  [tab("explore"), ".map a"],
  [".map .tile.kind-result", "#found a[href*=part]"],
  ["#found td a", "dialog pre"],
  [".close", "body:not(:has(dialog))"],
];
const TO_A_TURN = [[tab("timeline"), ".bars a"], [
  ".bars",
  "dialog td",
]];

/** The page of one session of 2,000 turns, and of 500 sessions of 150. */
export async function page() {
  const long = transcript({ setup: manyTools(), count }).open();
  for (let turn = 0; turn < 2000; turn++) {
    const [name, input] = turn % 2
      ? ["Read", { file_path: `/src/${turn % 400}.ts` }]
      : ["Bash", { command: `make ${turn}` }];
    long.use(name, input, prose(turn % 15 ? 4000 : 30_000, turn));
  }
  const dir = scratch({ "a/s1.jsonl": long.text() });
  await written("2,000 turns", ["history", dir, ...SINCE], [
    ...TO_A_PART,
    ...TO_A_TURN,
  ]);
  await live(
    "2,000 turns",
    ["history", dir, ...SINCE],
    long,
    join(dir, "a/s1.jsonl"),
  );

  const projects = join(benchHome(500), ".claude/projects");
  await written("500 sessions", ["history", projects], [
    ...TO_A_PART,
    [tab("sessions"), "#breakdown"],
    ["#found td a", ".findings"],
    ...TO_A_TURN,
  ]);
  const latest = transcript({ start: Date.now() }).open().chat(2);
  const file = join(projects, "project0/s1.jsonl");
  Deno.writeTextFileSync(file, latest.text());
  await live("500 sessions", ["history", projects], latest, file);
}
