/** Where the cache lies, and which build of this program its entries must be from. */
import manifest from "../../../package.json" with { type: "json" };
import { isGranted } from "../../sandbox/grants.ts";
import {
  fromFileUrl,
  HOME_VARIABLE,
  isAbsolute,
  join,
} from "../../system/paths.ts";
import { stampOf } from "../transcript_files.ts";

export interface CacheFolder {
  /** With links resolved, as a grant needs it. */
  dir: string;
  build: string;
}

/** The folders of `lib` with the code that makes what the cache holds. */
export const SOURCE_FOLDERS = [
  "base",
  "claude_code",
  "findings",
  "format",
  "history",
  "ledger",
  "pricing",
  "prompt",
  "sizing",
];

/** Makes the folder. Undefined where that fails or is not granted: the cache is never needed. */
export function cacheFolder(): CacheFolder | undefined {
  const variable = (name: string) =>
    isGranted("env", name) && Deno.env.get(name) || "";
  const home = variable(HOME_VARIABLE);
  const base = [variable("XDG_CACHE_HOME"), home && join(home, ".cache")].find(
    isAbsolute,
  );
  if (!base) return undefined;
  try {
    const path = join(base, "claudetto-capture");
    Deno.mkdirSync(path, { recursive: true, mode: 0o700 });
    const dir = Deno.realPathSync(path);
    if (Deno.build.os !== "windows") Deno.chmodSync(dir, 0o700);
    return isGranted("read", dir) && isGranted("write", dir)
      ? { dir, build: buildStamp() }
      : undefined;
  } catch {
    return undefined;
  }
}

/** A checkout changes with no new version, so our own files are stamped as transcripts are. */
function buildStamp(): string {
  const root = new URL("../../..", import.meta.url);
  const pathOf = (name: string) => fromFileUrl(new URL(name, root));
  const own = Deno.build.standalone
    ? [Deno.execPath()]
    : root.protocol === "file:"
    ? ["deno.json", "limits.ts"].map(pathOf)
      .concat(SOURCE_FOLDERS.flatMap((name) => filesIn(pathOf(`lib/${name}`))))
    : [];
  const stamps = own.sort().map((path) => stampOf(Deno.statSync(path)));
  return [manifest.version, Deno.version.v8, root, ...stamps].join();
}

function filesIn(dir: string): string[] {
  return [...Deno.readDirSync(dir)].flatMap(({ name, isDirectory }) =>
    isDirectory ? filesIn(join(dir, name)) : join(dir, name)
  );
}
