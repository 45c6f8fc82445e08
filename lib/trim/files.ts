/** Reading and replacing a small file of the user's. */
import { Failure } from "../base/exit.ts";
import { BadInput } from "../base/json.ts";
import { fileTrouble } from "../base/text.ts";
import { attempt, realPathOf } from "../launch/reading.ts";
import { dirname } from "../system/paths.ts";

const OWNER_MAY_WRITE = 0o200;

/** Returns a file's exact text, or undefined if there is no file. Throws a `BadInput` if replacing it is unsafe. */
export function readReplaceable(path: string): string | undefined {
  const info = attempt(() => Deno.statSync(path));
  if (!info) {
    if (!attempt(() => Deno.lstatSync(path))) return undefined;
    throw new BadInput("is a link to a file that is not there");
  }
  if (!info.isFile) throw new BadInput("is not a file");
  if (info.mode !== null && !(info.mode & OWNER_MAY_WRITE)) {
    throw new BadInput("is read-only");
  }
  if (info.nlink! > 1) {
    throw new BadInput(
      "has a second hard link, which replacing it would break",
    );
  }
  let bytes: Uint8Array;
  try {
    Deno.openSync(path, { write: true }).close();
    bytes = Deno.readFileSync(path);
  } catch (error) {
    throw new BadInput(`cannot be opened: ${fileTrouble(error)}`);
  }
  const decoder = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });
  const text = attempt(() => decoder.decode(bytes));
  if (text === undefined) throw new BadInput("is not UTF-8 text");
  return text;
}

/** Changes a file whole or not at all. A link stays a link, and the mode and owner stay too. */
export function replaceFile(path: string, text: string): void {
  const info = attempt(() => Deno.statSync(path));
  const draft = draftOf(path);
  try {
    Deno.mkdirSync(dirname(draft), { recursive: true });
    removeDraft(path);
    const mode = info ? 0o600 : undefined;
    Deno.writeTextFileSync(draft, text, { createNew: true, mode });
    {
      using file = Deno.openSync(draft, { write: true });
      file.syncSync();
    }
    if (info && info.uid !== null) {
      attempt(() => Deno.chownSync(draft, info.uid, info.gid));
      Deno.chmodSync(draft, info.mode!);
    }
    Deno.renameSync(draft, realPathOf(path) ?? path);
  } catch (error) {
    removeDraft(path);
    throw leftAlone(path, `cannot be written: ${fileTrouble(error)}`);
  }
}

/** Removes what a `replaceFile` that was killed halfway left behind. */
export function removeDraft(path: string): void {
  attempt(() => Deno.removeSync(draftOf(path)));
}

function draftOf(path: string): string {
  return `${realPathOf(path) ?? path}.claudetto-draft`;
}

/** Turns a `BadInput` into a failure that names the file. */
export function withFileName<T>(path: string, step: () => T): T {
  try {
    return step();
  } catch (error) {
    throw error instanceof BadInput ? leftAlone(path, error.message) : error;
  }
}

function leftAlone(path: string, why: string): Failure {
  return new Failure(`${path} ${why}. It was left as it is`);
}
