/**
 * Paths of the system that we run on. `@std/path` would ask `process` which system that is,
 * and so load Deno's whole Node layer into each thread: a tenth of a short run's CPU time.
 */
const isWindows = Deno.build.os === "windows";

export const {
  basename,
  DELIMITER,
  dirname,
  extname,
  fromFileUrl,
  isAbsolute,
  join,
  relative,
  resolve,
  SEPARATOR,
} = isWindows
  ? await import("@std/path/windows")
  : await import("@std/path/posix");

/** The variable that names the user's home folder. */
export const HOME_VARIABLE = isWindows ? "USERPROFILE" : "HOME";
