/** Where a `trim` takes its history from, and which settings file it changes. */
import { maskSecrets } from "../base/secrets.ts";
import type { SettingsSource } from "../claude_code/settings/overrides.ts";
import { isInside } from "../claude_code/transcript/worktrees.ts";
import type { TrimArgs } from "../cli/args.ts";
import {
  configFolder,
  localSettings,
  repositoryOf,
  settingsFolderOf,
  userSettings,
} from "../launch/places.ts";
import { exists } from "../launch/reading.ts";
import { join } from "../system/paths.ts";
import { EditableSettings } from "./settings_file.ts";

export interface Scope {
  /** The folder that holds the project's settings. Unset for all projects. */
  project?: string;
  file: EditableSettings;
  /** A linked worktree's own file. An earlier release wrote there, so `--undo` looks there too. */
  worktreeFile?: EditableSettings;
  /** The client's name for `file`. */
  source: SettingsSource;
}

export function scopeOf(name: TrimArgs["scope"]): Scope {
  if (name === "user") {
    const file = new EditableSettings(userSettings(), recordsFolder());
    return { file, source: "userSettings" };
  }
  const repository = repositoryOf(Deno.cwd());
  const project = settingsFolderOf(Deno.cwd());
  const isInWorktree = repository &&
    ![repository.root, Deno.cwd()].includes(project);
  const fileIn = (folder: string) =>
    new EditableSettings(localSettings(folder), recordsFolder());
  return {
    project,
    file: fileIn(project),
    worktreeFile: isInWorktree ? fileIn(repository.root) : undefined,
    source: "localSettings",
  };
}

/** Where a session started. `repository` is the same folder in the main checkout. */
interface StartFolder {
  project?: string;
  repository?: string;
}

/**
 * For a session that would not read the scope's settings file, returns the
 * folder whose settings it reads instead. Returns undefined for one that would.
 */
export function otherProjectOf(
  { project }: Scope,
  session: StartFolder,
): string | undefined {
  if (!project || !session.project) return undefined;
  // The history has its paths with any secrets masked.
  const [start, inRepository] = [session.project, session.repository]
    .map((path) => path?.replace(maskSecrets(project), () => project));
  // A worktree that was removed no longer says which repository it was of.
  const isGone = !exists(start!);
  const folder = settingsFolderOf(isGone && inRepository || start!);
  return isInside(folder, project) && isInside(project, folder)
    ? undefined
    : folder;
}

export function recordsFolder(): string {
  return join(configFolder(), "claudetto-capture");
}
