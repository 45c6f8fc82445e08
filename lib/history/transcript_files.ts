/** Finding the files that may be transcripts. None is opened here. */
import { STAMP_STEP_MS } from "../../limits.ts";
import { Failure } from "../base/exit.ts";
import { fileTrouble } from "../base/text.ts";
import { variable } from "../sandbox/grants.ts";
import { HOME_VARIABLE, join, resolve, SEPARATOR } from "../system/paths.ts";

export interface TranscriptFile {
  path: string;
  size: number;
  /** In milliseconds since 1970, as is `born`. */
  modified: number;
  born: number;
  /** Changes whenever the file does, or the `.meta.json` beside it. */
  stamp: string;
  /** False while it could change again with no new stamp. */
  isSettled: boolean;
  /** The folder whose `subagents` it lies in, which is named for its session. */
  parent?: string;
}

export interface Listing {
  files: TranscriptFile[];
  /** By the path of each file or folder that could not be read, the reason. */
  unreadable: Map<string, string>;
}

/** Where Claude Code keeps its transcripts. */
export function transcriptsFolder(): string {
  const config = variable("CLAUDE_CONFIG_DIR");
  if (config) return resolve(config, "projects");
  const home = variable(HOME_VARIABLE);
  if (home) return join(home, ".claude", "projects");
  throw new Failure(
    "HOME is not set. Name the folder that holds the transcripts",
  );
}

/** The folder beside a session's file that has its subagents. */
export function subagentsOf(path: string): string {
  return path.replace(/\.jsonl$/, "");
}

/** The file beside a subagent's transcript that has its type and task. */
export function metaFileOf(path: string): string {
  return path.replace(/\.jsonl$/, ".meta.json");
}

/** The transcripts in some folders, and those that are named, with their subagents. */
export function listFiles(places: string[]): Listing {
  const files = new Map<string, TranscriptFile>();
  const unreadable = new Map<string, string>();
  const links = new Set<string>();

  function attempt<T>(path: string, read: (path: string) => T): T | undefined {
    try {
      return read(path);
    } catch (error) {
      // A link to nothing may be to a drive that is not there.
      const isLoose = links.has(path) && error instanceof Deno.errors.NotFound;
      if (isReadFault(error) || isLoose) {
        unreadable.set(path, fileTrouble(error));
      }
      return undefined;
    }
  }

  function addFile(path: string, hasMeta: boolean, from: number): void {
    const info = attempt(path, Deno.statSync);
    if (!info?.isFile || !info.size) return;
    const meta = hasMeta && attempt(metaFileOf(path), Deno.statSync);
    const modified = info.mtime?.getTime() ?? Infinity;
    // A place can itself lie in a folder named `subagents`.
    const names = path.slice(from).split(SEPARATOR);
    files.set(path, {
      path,
      size: info.size,
      modified,
      born: info.birthtime?.getTime() ?? modified,
      stamp: `${stampOf(info)} ${meta ? stampOf(meta) : ""}`,
      isSettled: isSettled(info) && (!meta || isSettled(meta)),
      parent: names[names.lastIndexOf("subagents") - 1] || undefined,
    });
  }

  /** Only a project's folder may be a link: a deeper one could loop. */
  function addFolder(dir: string, from: number, isTop = true): void {
    const entries = attempt(dir, () => [...Deno.readDirSync(dir)]) ?? [];
    const names = new Set(entries.map(({ name }) => name));
    for (const { name, isDirectory, isSymlink } of entries) {
      const path = dir + SEPARATOR + name;
      if (isSymlink) links.add(path);
      if (!isDirectory && name.endsWith(".jsonl")) {
        addFile(path, names.has(metaFileOf(name)), from);
      } else if (isDirectory || isSymlink && isTop) {
        addFolder(path, from, false);
      }
    }
  }

  for (const place of places) {
    const from = place.lastIndexOf(SEPARATOR);
    addFile(place, place.endsWith(".jsonl"), from);
    addFolder(subagentsOf(place), from);
  }
  return { files: [...files.values()], unreadable };
}

function isSettled({ ctime }: Deno.FileInfo): boolean {
  return Math.abs(Date.now() - (ctime?.getTime() ?? 0)) > STAMP_STEP_MS;
}

export function stampOf({ size, mtime, ctime, ino }: Deno.FileInfo): string {
  return `${size} ${mtime?.getTime()} ${ctime?.getTime()} ${ino}`;
}

/**
 * Whether an error hides something. The client deletes old transcripts whenever it
 * starts, and a file that is named alone may be all that there is a grant for.
 */
export function isReadFault(error: unknown): boolean {
  const { NotFound, NotADirectory, NotCapable } = Deno.errors;
  return ![NotFound, NotADirectory, NotCapable].some((kind) =>
    error instanceof kind
  );
}
