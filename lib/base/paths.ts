/** Paths from a transcript, which may be another system's. */

/** Spells a Windows path in one way, as `C:\work\shop`. Any other path stays as it is. */
export function canonicalPath(path: string): string {
  return /^[a-z]:[\\/]/i.test(path)
    ? path[0].toUpperCase() + path.slice(1).replaceAll("/", "\\")
    : path;
}

/** Returns the name of the file or folder that a path ends in, whichever slash it has. */
export function lastName(path: string): string {
  return path.split(/[\\/]/).findLast(Boolean) ?? path;
}
