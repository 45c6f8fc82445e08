import { toFileUrl } from "@std/path";
import puppeteer from "puppeteer-core";
import { scratch, which } from "./process.js";

export const CHROMIUM = which("chromium");

/** Opens a file in Chromium. `trouble` collects console errors and requests for anything else. */
export async function openPage(path) {
  const browser = await puppeteer.launch({
    executablePath: CHROMIUM,
    userDataDir: scratch(),
    env: { HOME: scratch() },
    args: [
      "--disable-gpu",
      "--disable-quic",
      "--disable-component-update",
      "--host-resolver-rules=MAP * ~NOTFOUND",
      ...Deno.uid() === 0 ? ["--no-sandbox"] : [],
    ],
  });
  const page = await browser.newPage();
  const { href } = toFileUrl(path);
  const trouble = [];
  page.on("console", (message) => trouble.push(message.text()));
  page.on("pageerror", (error) => trouble.push(error.message));
  page.on(
    "request",
    (request) => request.url() !== href && trouble.push(request.url()),
  );
  await page.setViewport({ width: 1100, height: 900 });
  await page.goto(href);
  return { page, trouble, [Symbol.asyncDispose]: () => browser.close() };
}
