/** Where Claude Code keeps its settings. */
import { asJson, type Json } from "../base/json.ts";
import { variable } from "../sandbox/grants.ts";
import {
  basename,
  dirname,
  HOME_VARIABLE,
  join,
  resolve,
  SEPARATOR,
} from "../system/paths.ts";
import {
  exists,
  namesIn,
  readJsonFile,
  realPathOf,
  textOrEmpty,
} from "./reading.ts";

interface Repository {
  root: string;
  /** The `.git` folder that all its worktrees share. */
  gitFolder: string;
}

interface SettingsFile {
  path: string;
  /** `--setting-sources` chooses among the first three. The last two are always read. */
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

/** Shortens a path for display, if it is below the current folder or the home folder. */
export function shortPath(path: string): string {
  const [here, home] = [Deno.cwd(), homeFolder()].map((one) => one + SEPARATOR);
  if (path.startsWith(here)) return path.slice(here.length);
  return path.startsWith(home) ? join("~", path.slice(home.length)) : path;
}

/** The file that the client saves its own state in, at every start. */
function stateFile(): string {
  return resolve(variable("CLAUDE_CONFIG_DIR") ?? homeFolder(), ".claude.json");
}

/**
 * Returns the client's state for each folder that it has been started in. The keys
 * are this system's paths, though on Windows the client writes them with `/`.
 */
export function knownProjects(): Map<string, Json> {
  const projects = Object.entries(asJson(readJsonFile(stateFile())?.projects));
  return new Map(
    projects.map(([folder, state]) => [resolve(folder), asJson(state)]),
  );
}

/** The path that exists while the client saves its state. */
export function stateLock(): string {
  return `${stateFile()}.lock`;
}

/** The git repository that holds a folder, if one does. */
export function repositoryOf(start: string): Repository | undefined {
  const root = withParents(start).find((path) => exists(join(path, ".git")));
  if (!root) return undefined;
  const follow = (folder: string, file: string) => {
    const text = textOrEmpty(join(folder, file));
    return text
      ? resolve(folder, text.replace(/^gitdir:/, "").trim())
      : undefined;
  };
  const own = follow(root, ".git") ?? join(root, ".git");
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
  return checkout === realPathOf(homeFolder()) ? start : checkout;
}

/** The linked worktrees of the repository that holds a folder. */
export function worktreesOf(checkout: string): string[] {
  const repository = repositoryOf(checkout);
  if (!repository) return [];
  const list = join(repository.gitFolder, "worktrees");
  return namesIn(list).flatMap((name) => {
    const folder = join(list, name);
    const dotGit = textOrEmpty(join(folder, "gitdir"));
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
    user: [userSettings()],
    project: [resolve(".claude", "settings.json")],
    local: [...new Set([Deno.cwd(), ...roots])].map(localSettings),
    managed: [
      join(managed, "managed-settings.json"),
      ...namesIn(dropIns).filter((name) => name.endsWith(".json"))
        .map((name) => join(dropIns, name)),
    ],
  };
  return Object.entries(paths).flatMap(([source, some]) =>
    some.map((path) => ({ path, source } as SettingsFile))
  );
}

export function userSettings(): string {
  return join(configFolder(), "settings.json");
}

export function localSettings(project: string): string {
  return join(project, ".claude", "settings.local.json");
}

/** Lists a folder and those above it, whose skills, agents and memory the client loads too. */
export function withParents(folder: string): string[] {
  const parent = dirname(folder);
  return parent === folder ? [folder] : [folder, ...withParents(parent)];
}
