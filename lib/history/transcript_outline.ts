/** What the first and last lines of a transcript say: whose it is, and when and where it ran. */
import { TRANSCRIPT_END_BYTES, TRANSCRIPT_HEAD_LINES } from "../../limits.ts";
import { asJson, asText, isJson, type Json, tryJson } from "../base/json.ts";
import { maskSecrets } from "../base/secrets.ts";
import {
  isReply,
  subagentLineIn,
  timeOf,
} from "../claude_code/transcript/lines.ts";
import { notePlace, type Place } from "../claude_code/transcript/worktrees.ts";
import { basename } from "../system/paths.ts";
import type { Subagent } from "./thread_state.ts";
import { metaFileOf, type TranscriptFile } from "./transcript_files.ts";
import { followLines } from "./transcript_lines.ts";

export interface Outline {
  /** The session that its first message was written in. */
  writtenIn: string;
  /** The first time that a line gives. */
  started?: number;
  /** The times of its first and last replies, if any was found. */
  firstReply?: number;
  lastReply?: number;
  place: Place;
}

export interface Transcript extends TranscriptFile, Outline {
  /** `audit` is Cowork's log, which copies the replies of a session. */
  kind: "main" | "subagent" | "audit";
  session: string;
}

/** Undefined if the file could not be opened. */
export function outlineOf({ path, size }: TranscriptFile): Outline | undefined {
  const outline: Outline = { writtenIn: "", place: {} };
  const head = followLines(path, 0, TRANSCRIPT_END_BYTES);
  let count = 0;
  head.read((value) => {
    const line = asJson(value);
    notePlace(outline.place, line);
    outline.started ??= timeOf(line);
    if (line.uuid || line.cwd) {
      outline.writtenIn ||= asText(line.sessionId ?? line.session_id);
    }
    outline.firstReply = replyTime(line);
    return outline.firstReply !== undefined || ++count >= TRANSCRIPT_HEAD_LINES;
  }, size);
  if (head.fault) return undefined;
  return {
    ...outline,
    lastReply: lastReplyIn(path, size),
    place: maskPlace(outline.place),
  };
}

export function transcriptOf(
  file: TranscriptFile,
  outline: Outline = { writtenIn: "", place: {} },
): Transcript {
  const { writtenIn } = outline;
  const name = basename(file.path, ".jsonl");
  const kind = name.startsWith("agent-")
    ? "subagent"
    : name === "audit"
    ? "audit"
    : "main";
  const session = {
    main: name,
    subagent: file.parent ?? writtenIn,
    audit: writtenIn,
  }[kind] || name;
  return { ...file, ...outline, kind, session };
}

/** Calls `damaged` if its `.meta.json` is there but is no JSON object. */
export function subagentOf(
  { path }: Transcript,
  damaged: () => void,
): Subagent {
  let meta: Json = {};
  try {
    const value = tryJson(Deno.readTextFileSync(metaFileOf(path)));
    if (isJson(value)) meta = value;
    else damaged();
  } catch {
    // Older clients write no such file.
  }
  return {
    id: basename(path, ".jsonl").slice("agent-".length),
    type: asText(meta.agentType),
    task: asText(meta.description),
    call: asText(meta.toolUseId),
  };
}

/** Reads ever more of the file's end, until that holds a reply. */
function lastReplyIn(path: string, size: number): number | undefined {
  for (let bytes = TRANSCRIPT_END_BYTES;; bytes *= 4) {
    let last: number | undefined;
    followLines(path, Math.max(0, size - bytes)).read((line) => {
      last = replyTime(asJson(line)) ?? last;
    }, size);
    if (last || bytes >= size) return last;
  }
}

function replyTime(line: Json): number | undefined {
  const own = subagentLineIn(line) ?? line;
  return isReply(own) ? timeOf(own) : undefined;
}

/** Masks each field. The slug is dropped if the path holds a secret, as masking cannot match it there. */
function maskPlace(place: Place): Place {
  const [text, clean] = [
    JSON.stringify(place),
    JSON.stringify(
      place,
      (_, value) => typeof value === "string" ? maskSecrets(value) : value,
    ),
  ];
  return { ...JSON.parse(clean), ...text !== clean && { slug: undefined } };
}
