/** Where Claude Code keeps its settings. */
import { variable } from "../sandbox/grants.ts";
import {
  basename,
  dirname,
  HOME_VARIABLE,
  join,
  resolve,
  SEPARATOR,
} from "../system/paths.ts";

export interface Repository {
  root: string;
  /** The `.git` folder that all its worktrees share. */
  gitFolder: string;
}

export interface SettingsFile {
  path: string;
  /** As `--setting-sources` names it. The other two are always read. */
  source: "user" | "project" | "local" | "global" | "managed";
}

const MANAGED: Record<string, string> = {
  darwin: "/Library/Application Support/ClaudeCode",
  windows: "C:\\Program Files\\ClaudeCode",
};

export function homeFolder(): string {
  return variable(HOME_VARIABLE) ?? Deno.cwd();
}

export function configFolder(): string {
  return resolve(
    variable("CLAUDE_CONFIG_DIR") ?? join(homeFolder(), ".claude"),
  );
}

/** Where an administrator puts settings, skills and agents. */
export function managedFolder(): string {
  return MANAGED[Deno.build.os] ?? "/etc/claude-code";
}

/** A path as it is shown: from this folder or from `~`, where it is below one. */
export function shortPath(path: string): string {
  const [here, home] = [Deno.cwd(), homeFolder()].map((one) => one + SEPARATOR);
  if (path.startsWith(here)) return path.slice(here.length);
  return path.startsWith(home) ? join("~", path.slice(home.length)) : path;
}

/** The file that the client saves its own state in, at every start. */
export function stateFile(): string {
  return resolve(variable("CLAUDE_CONFIG_DIR") ?? homeFolder(), ".claude.json");
}

/** This exists while the client saves its state. */
export function stateLock(): string {
  return `${stateFile()}.lock`;
}

/** The git repository that holds a folder, if one does. */
export function repositoryOf(root: string): Repository | undefined {
  const dotGit = join(root, ".git");
  if (!attempt(() => Deno.statSync(dotGit))) {
    return dirname(root) === root ? undefined : repositoryOf(dirname(root));
  }
  const follow = (folder: string, file: string) => {
    const text = attempt(() => Deno.readTextFileSync(join(folder, file)));
    return text && resolve(folder, text.replace(/^gitdir:/, "").trim());
  };
  const own = follow(root, ".git") ?? dotGit;
  return { root, gitFolder: follow(own, "commondir") ?? own };
}

/**
 * The checkout whose local settings the client reads in all worktrees, where they
 * beat a worktree's own. A bare repository and a submodule have none but `root`.
 */
function mainCheckout({ root, gitFolder }: Repository): string {
  return basename(gitFolder) === ".git" ? dirname(gitFolder) : root;
}

/**
 * The folder whose local settings the client reads when it starts in `start`.
 * That is its repository's main checkout, except on Windows and where the
 * repository is the home folder. There, as outside a repository, it is `start`.
 */
export function settingsFolderOf(start: string): string {
  const repository = repositoryOf(start);
  if (!repository || Deno.build.os === "windows") return start;
  const checkout = mainCheckout(repository);
  const home = attempt(() => Deno.realPathSync(homeFolder()));
  return checkout === home ? start : checkout;
}

/** The linked worktrees of the repository that holds a folder. */
export function worktreesOf(checkout: string): string[] {
  const repository = repositoryOf(checkout);
  if (!repository) return [];
  const list = join(repository.gitFolder, "worktrees");
  return (attempt(() => [...Deno.readDirSync(list)]) ?? []).flatMap((entry) => {
    const folder = join(list, entry.name);
    const dotGit = attempt(() => Deno.readTextFileSync(join(folder, "gitdir")));
    return dotGit ? [dirname(resolve(folder, dotGit.trim()))] : [];
  });
}

/** Every file that some version of the client reads when it starts here. */
export function settingsFiles(): SettingsFile[] {
  const repository = repositoryOf(Deno.cwd());
  const roots = repository ? [repository.root, mainCheckout(repository)] : [];
  const managed = managedFolder();
  const dropIns = join(managed, "managed-settings.d");
  const paths: Record<SettingsFile["source"], string[]> = {
    global: [stateFile()],
    user: [join(configFolder(), "settings.json")],
    project: [resolve(".claude", "settings.json")],
    local: [...new Set([Deno.cwd(), ...roots])].map(localSettings),
    managed: [
      join(managed, "managed-settings.json"),
      ...(attempt(() => [...Deno.readDirSync(dropIns)]) ?? [])
        .filter(({ name }) => name.endsWith(".json"))
        .map(({ name }) => join(dropIns, name)),
    ],
  };
  return Object.entries(paths).flatMap(([source, some]) =>
    some.map((path) => ({ path, source } as SettingsFile))
  );
}

export function localSettings(project: string): string {
  return join(project, ".claude", "settings.local.json");
}

/** The client also loads the skills, agents and memory of the folders above its own. */
export function withParents(folder: string): string[] {
  const parent = dirname(folder);
  return parent === folder ? [folder] : [folder, ...withParents(parent)];
}

/** What `read` gives, or undefined where a file is missing or cannot be read. */
export function attempt<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}
