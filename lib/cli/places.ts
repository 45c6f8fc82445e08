/** The upstream and the folder, from a flag or by default. */
import { parseUpstream, type Upstream } from "../proxy/upstream.ts";
import { Failure } from "../base/exit.ts";
import { isGranted, variable } from "../sandbox/grants.ts";
import { dirname, join, resolve } from "../system/paths.ts";

export function chooseUpstream(flag: string | undefined): Upstream {
  const upstream = parseUpstream(
    flag ?? variable("ANTHROPIC_BASE_URL") ?? "https://api.anthropic.com",
  );
  if (upstream) return upstream;
  const source = flag === undefined ? "ANTHROPIC_BASE_URL" : "--upstream";
  // The value is not shown: it may hold a password.
  throw new Failure(
    `the upstream in ${source} is not an http(s) URL. Write it like http://localhost:9000`,
  );
}

export function checkNoLoop({ address }: Upstream, port: number): void {
  const own = ["127.0.0.1", "localhost", "[::1]"].map((host) =>
    `${host}:${port}`
  );
  if (!own.includes(address)) return;
  throw new Failure(
    `the upstream ${address} is this proxy itself, which would loop.\n` +
      "Usually the shell exported ANTHROPIC_BASE_URL for Claude Code: unset it here, or pass --upstream",
  );
}

/** Returns the folder for runs, as an absolute path. */
export function chooseFolder(given: string | undefined): string {
  return resolve(given ?? join(tempFolder(), "claudetto-capture"));
}

function tempFolder(): string {
  return variable("TMPDIR") ?? variable("TMP") ?? variable("TEMP") ?? "/tmp";
}

/**
 * Makes the default folder, and fails unless it is this user's own. It lies
 * where anyone can make one. Without the grants to look, nothing is checked.
 */
export function claimFolder(dir: string): void {
  const parent = dirname(dir);
  if (!isGranted("read", parent) || !isGranted("write", parent)) return;
  const fault = makeOrFindFault(dir);
  if (!fault) return;
  throw new Failure(
    `the default folder ${dir} ${fault}, so nothing is written there. ` +
      "Choose another with --out, or set TMPDIR to a folder of your own",
  );
}

function makeOrFindFault(dir: string): string | undefined {
  try {
    Deno.mkdirSync(dir, { mode: 0o700 });
    return undefined;
  } catch (error) {
    // The recorder meets any other fault too, and reports it.
    if (!(error instanceof Deno.errors.AlreadyExists)) return undefined;
  }
  const { isSymlink, uid } = Deno.lstatSync(dir);
  if (isSymlink) return "is a link";
  return uid === (ownUid(dirname(dir)) ?? uid)
    ? undefined
    : "belongs to another user";
}

/** The owner of a new file in `dir`, since `Deno.uid` would need one more grant. */
function ownUid(dir: string): number | null {
  try {
    const path = Deno.makeTempFileSync({ dir });
    const { uid } = Deno.statSync(path);
    Deno.removeSync(path);
    return uid;
  } catch {
    // Not a folder that anyone can write in, so no stranger has made ours.
    return null;
  }
}
