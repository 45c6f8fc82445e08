/** What `report` and `history` share: starting the job with only the grants it needs. */
import { type Prices, readPrices } from "../pricing/prices.ts";
import { EXIT } from "../base/exit.ts";
import { parseJson } from "../base/json.ts";
import type { ViewArgs } from "../cli/args.ts";
import { interrupted } from "../cli/signals.ts";
import { print, screenWidth, tell } from "../cli/terminal.ts";
import { isGranted } from "../sandbox/grants.ts";
import { dropPermissions, startJob } from "./start_job.ts";
import type { Format } from "../terminal/output.ts";
import { destinationAt } from "../runs/replace_file.ts";
import type { Subject } from "./view_job.ts";

/** `read` is what the job may read, beside the cache and the page that it replaces. */
export async function view(
  { prices: file, json, html, noText, live, columns }: ViewArgs,
  subject: Subject,
  shape: Pick<Format, "by" | "together"> & Partial<Format>,
  read: string[],
): Promise<number> {
  const prices: Prices = file ? await pricesIn(file) : new Map();
  const page = html === undefined ? undefined : destinationAt(html);
  const written = [page?.path, page?.draft].filter((path) =>
    path !== undefined
  );
  const cache = subject.of === "history" && subject.cache
    ? [subject.cache.dir]
    : [];
  const grants = {
    net: live === undefined ? [] : [`127.0.0.1:${live}`],
    // To see what the page would replace. Without this it replaces nothing.
    read: [
      ...read,
      ...cache,
      ...written.filter((path) => isGranted("read", path)),
    ],
    write: [...cache, ...written],
  };
  const format: Format = {
    as: json ? "json" : "table",
    columns: screenWidth(columns),
    ...shape,
  };
  // A written page needs each session's parts, which are too many to pass between threads.
  const { port1: helper, port2: port } = subject.of === "history" && !page
    ? new MessageChannel()
    : {};
  const job = startJob("view", {
    subject,
    prices,
    format,
    page,
    noText,
    live,
    helper,
  }, grants);
  job.on("output", ({ text }) => print(text));
  const finished = Promise.withResolvers<unknown>();
  job.next("finished").then(finished.resolve, finished.reject);
  const loaded = new Promise((resolve) => job.on("loaded", resolve));
  job.next("opened").then(async ({ isLarge }) => {
    const second = port && isLarge
      ? startJob("read", { port }, { net: [], read })
      : undefined;
    second?.failure.catch(finished.reject);
    await second?.next("ready");
    dropPermissions(
      ...(["net", "read", "write"] as const).filter((name) =>
        grants[name].length
      ),
    );
    await loaded;
    second?.stop();
  }).catch(finished.reject);

  if (live !== undefined) {
    job.on("output", () => tell("open that address; Ctrl-C stops serving it"));
    await Promise.race([interrupted(), finished.promise]);
    return EXIT.done;
  }
  await finished.promise;
  if (html !== undefined) {
    tell(
      `wrote ${html}, which holds ${noText ? "no " : ""}text from the prompts`,
    );
  }
  return EXIT.done;
}

async function pricesIn(file: string): Promise<Prices> {
  const { readText, withFileName } = await import("../runs/files.ts");
  return withFileName(
    file,
    async () => readPrices(parseJson(await readText(file))),
  );
}
