/** A line of Markdown that is not blank. */
export interface Line {
  start: number;
  /** Without its line end or trailing spaces. */
  text: string;
  /** The title, if it is a heading outside any code fence. */
  heading?: string;
  afterBlank: boolean;
  /** Inside a code fence that a later line can close. */
  quoted: boolean;
  /** Closes any open code fence. Call it where a new document starts. */
  closeFence(): void;
}

/** The lines of a text, with its code fences followed as in CommonMark. */
export function* linesOf(text: string): Generator<Line> {
  const lastCloser: Record<string, number> = {};
  for (const match of text.matchAll(/^[ \t]*(```+|~~~+)[ \t]*$/gm)) {
    lastCloser[match[1][0]] = match.index;
  }
  let fence = "";
  let afterBlank = false;
  const closeFence = () => void (fence = "");
  for (let start = 0, end; start < text.length; start = end) {
    end = text.indexOf("\n", start) + 1 || text.length;
    const line = text.slice(start, end).trimEnd();
    if (line) {
      const heading = fence
        ? undefined
        : /^ {0,3}#{1,6}[ \t]+(\S.*)/.exec(line)?.[1];
      const quoted = fence !== "" && lastCloser[fence[0]] >= start;
      yield { start, text: line, heading, afterBlank, quoted, closeFence };
      fence = fenceAfter(line, fence);
    }
    afterBlank = !line;
  }
}

function fenceAfter(line: string, fence: string): string {
  const [, run, info] = /^[ \t]*(```+|~~~+)(.*)/s.exec(line) ?? [];
  if (!run) return fence;
  if (fence) return run.startsWith(fence) && !info ? "" : fence;
  // Backticks again on the same line make inline code, not a fence.
  return run[0] === "`" && info.includes("`") ? "" : run;
}
