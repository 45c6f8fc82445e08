/** Masks the lines of a secret file in output that says which file each line is from. */
import { isSecretFile, maskFileLine, SECRET_FILE_HINT } from "./files.ts";

/** What grep puts before a line: `path:12:`, `path-12-` or `path:`. */
const GREP_PREFIXES = [
  /^((?:\w:)?[^:]{1,300}):(?:\d{1,7}:|(?=\S))/,
  /^((?:\w:)?[^:=]{1,300})-\d{1,7}-/,
  /^((?:\w:)?[^:=\s]{1,300})-(?=[A-Za-z_]\w{0,79}=)/,
];

/** The line that starts a file in a diff, or in the output of `head`. */
const FILE_HEADING =
  /^(?:diff --git .{1,300} (\S{1,300})$|\+\+\+ (\S{1,300})|==> (.{1,300}) <==$)/;

const DIFF_HEADER = /^(?:index |--- |(?:new|deleted) file mode )/;

export function maskListings(text: string): string {
  if (!SECRET_FILE_HINT.test(text)) return text;
  let within: "diff" | "head" | undefined;
  return text.replace(/[^\r\n]+/g, (line) => {
    const [heading, inGit, inDiff, inHead] = FILE_HEADING.exec(line) ?? [];
    if (heading) {
      // A file that was deleted keeps the name that git gave it.
      if (inDiff === "/dev/null") return line;
      const kind = inHead ? "head" : "diff";
      within = isSecretFile(inGit ?? inDiff ?? inHead) ? kind : undefined;
      return line;
    }
    if (within === "diff" && DIFF_HEADER.test(line)) return line;
    if (within === "diff" && !/^[-+ @\\]/.test(line)) within = undefined;
    return within ? maskFileLine(line) : maskGrepLine(line);
  });
}

function maskGrepLine(line: string): string {
  for (const pattern of GREP_PREFIXES) {
    const [prefix, path] = pattern.exec(line) ?? [];
    // An indented `item.key:` is code, and `see .env:` is a sentence.
    if (!prefix || /^\s| [^\\/]*$/.test(path) || !isSecretFile(path)) continue;
    return prefix + maskFileLine(line.slice(prefix.length));
  }
  return line;
}
