/** Sorts the lines of a session's files into its threads. */
import { asJson, asText, isJson, isTooDeep, type Json } from "../base/json.ts";
import { subagentLineIn } from "../claude_code/transcript/lines.ts";
import type { Subagent, ThreadState } from "./thread_state.ts";
import { followLines, type Lines } from "./transcript_lines.ts";
import { subagentOf, type Transcript } from "./transcript_outline.ts";

export interface SessionLines {
  /** Hands on each line that was added to these files since the last call. */
  read(files: Transcript[]): void;
  /** Whether these files still hold all that was read: none is gone or rewritten. */
  canGoOn(files: Transcript[]): boolean;
  /** Says where a thread comes if the session is read at once. While it is followed, the lines of its threads come mixed. */
  placeOf(thread: ThreadState): number;
  /** How many lines could not be used. */
  damage(): number;
  /** Lists the files that could not be opened. */
  unreadable(): [path: string, reason: string][];
}

export function followSession(
  take: (line: Json, thread: ThreadState) => void,
): SessionLines {
  const logs = new Map<string, Lines>();
  const threads = new Map<string, ThreadState>();
  /** The lines of subagents that their parents repeat. They wait, as a subagent's own file says more. */
  let repeated: [Json, ThreadState][] = [];
  let lastRead: Transcript[] = [];
  let places = new Map<string | undefined, number>();
  let damaged = 0;

  function threadNamed(
    name: string,
    subagent?: () => Subagent,
    file?: Transcript,
  ): ThreadState {
    return threads.getOrInsertComputed(
      name,
      () => ({
        name,
        file: file?.path,
        isAudit: file?.kind === "audit",
        subagent: subagent?.(),
      }),
    );
  }

  function sort(line: Json, file: Transcript): void {
    const { path, kind } = file;
    const inner = subagentLineIn(line);
    if (inner) {
      const id = asText(asJson(line.data).agentId);
      const call = asText(line.parentToolUseID);
      const subagent = () => ({ id, type: "", task: "", call });
      repeated.push([inner, threadNamed(`progress ${id || call}`, subagent)]);
    } else if (kind === "main" && line.isSidechain === true) {
      // The oldest clients keep a subagent's lines in the session's own file.
      const id = asText(line.agentId);
      take(
        line,
        threadNamed(
          `${path} ${id}`,
          () => ({ id, type: "", task: "", call: "" }),
          file,
        ),
      );
    } else {
      const subagent = kind === "subagent"
        ? () => subagentOf(file, () => damaged++)
        : undefined;
      take(line, threadNamed(path, subagent, file));
    }
  }

  function readFile(file: Transcript): void {
    logs.getOrInsertComputed(file.path, followLines).read((line) => {
      if (isUsable(line)) sort(line, file);
      else damaged++;
    }, file.size);
  }

  return {
    read(files) {
      lastRead = files;
      const own = files.filter(({ kind }) => kind !== "audit");
      const audits = files.filter(({ kind }) => kind === "audit");
      // The repeated lines have no file.
      const order = [...own, undefined, ...audits];
      places = new Map(order.map((file, at) => [file?.path, at]));
      own.forEach(readFile);
      for (const [line, thread] of repeated) take(line, thread);
      repeated = [];
      audits.forEach(readFile);
    },
    canGoOn(files) {
      const current = new Map(files.map((file) => [file.path, file]));
      return lastRead.every(({ path, size, modified }) => {
        const file = current.get(path);
        const hasGrown = file && file.size > size;
        const isSame = file?.size === size && file.modified === modified;
        return (hasGrown || isSame) && logs.get(path)!.canGoOn();
      });
    },
    placeOf: ({ file }) => places.get(file)!,
    damage: () =>
      damaged + [...logs.values()].filter((log) => log.isCutOff()).length,
    unreadable: () =>
      [...logs].flatMap(([path, log]) => log.fault ? [[path, log.fault]] : []),
  };
}

function isUsable(line: unknown): line is Json {
  if (!isJson(line)) return false;
  const { message, shape, params, attachment, data } = line;
  return !isTooDeep(
    message ?? shape ?? params ?? attachment ?? asJson(data).message,
  );
}
