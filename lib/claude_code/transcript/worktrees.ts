/** Tells from a transcript alone whether a folder is a git worktree, and of what. */
import { asJson, asText, type Json } from "../../base/json.ts";
import type { Owner } from "../../base/owner.ts";
import { canonicalPath } from "../../base/paths.ts";
import { blocksOf } from "./conversation.ts";

/** What the first lines of a transcript say of where it ran. */
export interface Place {
  cwd?: string;
  branch?: string;
  /** Unset where the client does not say. */
  isWorktree?: boolean;
  /** The repository's path as the client names its folders, with `-` for each other character. */
  slug?: string;
  /** A worktree that the client made or entered. */
  entered?: Worktree;
}

export interface Worktree {
  path: string;
  repository: string;
}

/** Where the client puts its own worktrees, and where people usually put theirs. */
const OWN_FOLDER = /^(.+?)[\\/]\.claude[\\/]worktrees[\\/]/;
const USUAL_FOLDER = /^(.*?[^\\/])(?:[\\/]\.worktrees|-worktrees)[\\/]/;

/** The folder of the auto-memory, which all worktrees of a repository share. */
const MEMORY_FOLDER = /[\\/]projects[\\/]([A-Za-z0-9-]+)[\\/]memory\b/;

/** Adds what one line says. */
export function notePlace(place: Place, line: Json): void {
  const { snapshot, systemPrompt } = asJson(line.attachment);
  const { isWorktree } = asJson(snapshot);
  if (typeof isWorktree === "boolean") place.isWorktree ??= isWorktree;
  place.cwd ??= canonicalPath(asText(line.cwd)) || undefined;
  place.branch ??= asText(line.gitBranch) || undefined;
  place.entered ??= worktreeEntered(line);
  const system = [
    systemPrompt,
    blocksOf(asJson(line.shape).system).map((block) => block.text),
  ].flat().map(asText);
  for (const text of system) {
    // A slug starts with the drive letter, in whichever case the client was given.
    place.slug ??= MEMORY_FOLDER.exec(text)?.[1]
      .replace(/^[a-z]--/, (drive) => drive.toUpperCase());
  }
}

export function worktreeEntered(line: Json): Worktree | undefined {
  if (line.type !== "worktree-state") return undefined;
  const { originalCwd, worktreePath } = asJson(line.worktreeSession);
  const [path, repository] = [worktreePath, originalCwd].map(asText).map(
    canonicalPath,
  );
  return repository ? { path, repository } : undefined;
}

/** Gives a function that finds the worktree that one of these places lies in. */
export function worktreeFinder(
  places: Place[],
): (place: Place) => Worktree | undefined {
  const folders = new Set(places.flatMap(({ cwd }) => cwd ?? []));
  const bySlug = new Map(
    [...folders].sort().flatMap(ancestorsOf).map((
      path,
    ) => [slugOf(path), path]),
  );
  /** With the slug, so that only a folder of the same repository is taken for a worktree's top. */
  const started = new Set(places.map(({ cwd, slug }) => `${slug} ${cwd}`));

  function byMemory(
    { cwd = "", slug, isWorktree }: Place,
  ): Worktree | undefined {
    if (!slug) return undefined;
    const ancestors = ancestorsOf(cwd);
    const above = ancestors.find((path) => slugOf(path) === slug);
    // A folder below a repository is a project of its own.
    if (above === cwd || above && !isWorktree) return undefined;
    const repository = above ?? bySlug.get(slug) ?? guessPath(slug, ancestors);
    const path = ancestors.findLast((path) =>
      !isInside(repository, path) && started.has(`${slug} ${path}`)
    );
    return { path: path ?? cwd, repository };
  }

  return (place) => {
    const { cwd, branch, entered, isWorktree } = place;
    if (!cwd || isWorktree === false) return undefined;
    const path = entered?.path || cwd;
    return byFolder(cwd, OWN_FOLDER, branch) ??
      (entered && isInside(cwd, path) ? { ...entered, path } : undefined) ??
      byMemory(place) ?? byFolder(cwd, USUAL_FOLDER, branch);
  };
}

/** The path that this one has in the repository, if it is in the worktree. */
export function inRepository(path: string, worktree?: Worktree): string {
  return worktree?.path && isInside(path, worktree.path)
    ? worktree.repository + path.slice(worktree.path.length)
    : path;
}

/** The owner that a file or memory file has in the repository. */
export function ownerInRepository(owner: Owner, known: Worktree[]): Owner {
  if (owner.kind !== "file" && owner.kind !== "memory") return owner;
  const { name } = owner;
  const worktree = known.find(({ path }) => path && isInside(name, path)) ??
    byFolder(name, OWN_FOLDER) ?? byFolder(name, USUAL_FOLDER);
  return worktree && worktree.path !== name
    ? { ...owner, name: inRepository(name, worktree) }
    : owner;
}

/** Whether a path is the folder or below it. On Windows, case and the kind of slash do not matter. */
export function isInside(path: string, folder: string): boolean {
  const comparable = (text: string) =>
    (/^[a-z]:/i.test(text) ? text.toLowerCase().replaceAll("\\", "/") : text)
      .replace(/\/?$/, "/");
  return comparable(path).startsWith(comparable(folder));
}

function byFolder(
  path: string,
  folder: RegExp,
  branch = "",
): Worktree | undefined {
  const [start, repository] = folder.exec(path) ?? [];
  if (!start || !repository) return undefined;
  const names = path.slice(start.length).split(/[\\/]/);
  // A worktree that is named for the branch `ann/tax` lies two folders down.
  const branchNames = branch.split("/");
  const depth = names[0] === branchNames[0] ? branchNames.length : 1;
  const end = start.length + names.slice(0, depth).join("/").length;
  return { path: path.slice(0, end), repository };
}

/** No session ran in the repository itself, so its last names are known only as its slug has them. */
function guessPath(slug: string, ancestors: string[]): string {
  const shared =
    ancestors.find((path) => slug.startsWith(`${slugOf(path)}-`)) ?? "";
  const slash = shared.includes("\\") ? "\\" : "/";
  return shared + slash + slug.slice(shared.length + 1);
}

function slugOf(path: string): string {
  return path.replace(/[^A-Za-z0-9]/g, "-");
}

/** The folder and those above it, nearest first. */
function ancestorsOf(path: string): string[] {
  const ends = [...path.matchAll(/(?<!^)[\\/]|$/g)].map(({ index }) => index);
  return ends.reverse().map((end) => path.slice(0, end));
}
