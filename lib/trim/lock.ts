/** Lets one `trim` at a time change the user's settings. */
import { Failure } from "../base/exit.ts";
import { fileTrouble } from "../base/text.ts";
import { tell } from "../cli/terminal.ts";
import { dirname } from "../system/paths.ts";
import { recordsFolder } from "./scope.ts";

/**
 * Waits until no other `trim` writes or undoes, and keeps others waiting until
 * the result is closed or this process ends. One lock serves all projects,
 * because a change to the user's own settings would spoil the trials of any.
 */
export async function lockSettings(): Promise<Disposable> {
  // The file is never removed: a waiting process would then lock a file that no other sees.
  const path = `${recordsFolder()}.lock`;
  try {
    await Deno.mkdir(dirname(path), { recursive: true });
    const file = await Deno.open(path, { create: true, write: true });
    if (!await file.tryLock(true)) {
      tell("Waiting for another trim to finish changing the settings.");
      await file.lock(true);
    }
    return file;
  } catch (error) {
    throw new Failure(
      `cannot lock ${path}: ${fileTrouble(error)}. Nothing was changed`,
    );
  }
}
