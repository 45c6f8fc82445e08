/** What single lines of a transcript say. */
import {
  asJson,
  asList,
  asText,
  isCount,
  isJson,
  type Json,
} from "../../base/json.ts";
import { parseTime } from "../../base/time.ts";
import { BLOCKS, REMINDER, typedCommand } from "../layout.ts";

/** The client writes such replies itself, for errors and the like. */
const SYNTHETIC = "<synthetic>";

/** Starts the id of each reply that our dry run gives. */
const DRY_RUN = "msg_dry_run_";

/** Starts a `user` line that the client wrote. */
const NOT_TYPED =
  /^\s*(?:<task-notification|\[Request interrupted|<local-command-|<bash-)/;

/** Returns when a line was written, if it says. Cowork's audit log has a field of its own for that. */
export function timeOf(line: Json): number | undefined {
  return parseTime(asText(line.timestamp ?? line._audit_timestamp));
}

/** Whether it is a line of a reply that the API sent. */
export function isReply(line: Json): boolean {
  const { usage, model, id } = asJson(line.message);
  return line.type === "assistant" && isJson(usage) && model !== SYNTHETIC &&
    !asText(id).startsWith(DRY_RUN);
}

/** The prompt's size before a compaction that the client started by itself, if the line marks one. */
export function autoCompactedAt(line: Json): number | undefined {
  const { trigger, preTokens } = asJson(line.compactMetadata);
  return trigger === "auto" && isCount(preTokens) ? preTokens : undefined;
}

/** The line of a subagent that a `progress` line of its parent repeats. */
export function subagentLineIn(line: Json): Json | undefined {
  const { type, message } = asJson(line.data);
  if (
    line.type !== "progress" || type !== "agent_progress" || !isJson(message)
  ) {
    return undefined;
  }
  const { sessionId, version, entrypoint, gitBranch, timestamp } = line;
  return { sessionId, version, entrypoint, gitBranch, timestamp, ...message };
}

/** What the user typed, if the line is a typed prompt. */
export function typedText(line: Json): string | undefined {
  const queued = asJson(line.attachment);
  // It was typed while Claude worked.
  if (queued.type === "queued_command" && queued.commandMode === "prompt") {
    return typedText({
      ...queued,
      type: "user",
      message: { content: queued.prompt },
    });
  }
  if (line.type !== "user") return undefined;
  const { content } = asJson(line.message);
  const blocks = asList(content);
  const texts = [content, ...blocks.map((block) => block.text)].map(asText)
    .filter(Boolean);
  // An editor puts notes of its own before the words.
  const text =
    texts.find((text) =>
      !text.startsWith("<ide_") && !text.startsWith(REMINDER.open)
    ) ?? "";
  const isTyped = line.origin
    ? asJson(line.origin).kind === "human"
    : !line.isMeta && !line.isCompactSummary && !NOT_TYPED.test(text) &&
      !BLOCKS.teammate.test(text) &&
      !blocks.some((block) => block.type === "tool_result");
  if (!isTyped) return undefined;
  const command = typedCommand(text);
  const args = command &&
    /<command-args>([^]*?)<\/command-args>/.exec(text)?.[1];
  return command ? `/${command.name} ${args ?? ""}`.trim() : text.trim();
}

/** The web searches that a result's line records. Older clients only list them. */
export function searchesOn({ toolUseResult }: Json): number {
  const { searchCount, query, results } = asJson(toolUseResult);
  if (isCount(searchCount)) return searchCount;
  return query
    ? asList(results).filter((found) => found.tool_use_id).length
    : 0;
}

/** Returns the id of the subagent whose result, or whose start in the background, a line records. */
export function subagentResultOn({ toolUseResult }: Json): string | undefined {
  return asText(asJson(toolUseResult).agentId) || undefined;
}

/** Whether a line's `entrypoint` says that the client ran under `-p` or the SDK. */
export function isScripted(entrypoint: unknown): boolean {
  return asText(entrypoint).startsWith("sdk");
}
