// The page in Chrome or Chromium, which can reach no host but this one.
import { toFileUrl } from "@std/path";
import puppeteer from "puppeteer-core";
import { scratch, until } from "./process.js";
import { locate } from "./programs.js";

/**
 * Opens a file or a live address. `trouble` collects what the console says and
 * each request for anything else. The rest is what a reader can do and see.
 */
export async function openPage(where) {
  const browser = await puppeteer.launch({
    executablePath: locate("Chrome"),
    userDataDir: scratch(),
    env: { HOME: scratch() },
    args: [
      "--disable-gpu",
      "--disable-quic",
      "--disable-component-update",
      "--disable-smooth-scrolling",
      "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
      ...Deno.uid() === 0 ? ["--no-sandbox"] : [],
    ],
  });
  const page = await browser.newPage();
  const trouble = [];
  let home;
  page.on("console", (message) => trouble.push(message.text()));
  page.on("pageerror", (error) => trouble.push(error.message));
  page.on("request", (request) => {
    const url = request.url();
    if (!url.startsWith(home) && url !== "data:,") trouble.push(url);
  });
  await page.setViewport({ width: 1280, height: 900 });

  let seen;
  const self = {
    page,
    trouble,
    /** Loads a page anew, at a route. */
    async open(where, route = {}) {
      home = where.startsWith("http:") ? where : toFileUrl(where).href;
      await page.goto("about:blank");
      await page.goto(`${home}#${new URLSearchParams(route)}`);
      await page.waitForSelector("main > :not([aria-busy])");
    },
    texts: (selector) =>
      page.$$eval(selector, (all) => all.map((one) => one.innerText)),
    /** Waits until an element's text has a string or matches a pattern, and gives the text. */
    async sees(selector, wanted = "") {
      const isWanted = (text) => wanted.test?.(text) ?? text.includes(wanted);
      await until(
        async () => (seen = await self.texts(selector)).some(isWanted),
        () =>
          `${wanted} in ${selector}: ${
            JSON.stringify(seen).slice(0, 2000)
          } ${trouble}`,
      );
      return seen.find(isWanted);
    },
    gone: (selector) => page.waitForSelector(selector, { hidden: true }),
    /** Clicks the first element that has the text. */
    async click(selector, text = "", options) {
      await self.sees(selector, text);
      const at = seen.findIndex((one) => one.includes(text));
      await (await page.$$(selector))[at].click(options);
    },
    scheme: (value) =>
      page.emulateMediaFeatures([{ name: "prefers-color-scheme", value }]),
    /** What axe-core finds that is serious or critical. */
    async violations() {
      if (!await page.evaluate("'axe' in window")) {
        await page.evaluate((await import("axe-core")).default.source);
      }
      const { violations } = await page.evaluate(
        "axe.run({ resultTypes: ['violations'] })",
      );
      return violations.filter(({ impact }) => /serious|critical/.test(impact))
        .map(({ id, nodes }) =>
          `${id}: ${nodes[0].html} ${nodes[0].failureSummary}`
        );
    },
    [Symbol.asyncDispose]: () => browser.close(),
  };
  try {
    await self.open(where);
  } catch (error) {
    await browser.close();
    throw new Error(`${error.message} ${trouble}`);
  }
  return self;
}
