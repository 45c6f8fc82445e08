import { CALL_DISTANCE } from "../../limits.ts";
import { asJson, asText, type Json, tryJson } from "../base/json.ts";
import {
  ATTACHED,
  REMINDER,
  trailingReminders,
} from "../claude_code/layout.ts";
import { serverNamed, serverOfTool } from "../claude_code/names.ts";
import { isCall } from "./blocks.ts";
import { itemsOf, type Message } from "./prompt.ts";

/** A request whose pieces are read only when they are asked for. */
export interface LazyRequest {
  tools(): Json[];
  system(): Json[];
  message(index: number): Message | undefined;
}

/** What one tool or message of a request needs to know of the others to name its parts. */
export interface Surroundings {
  /** The MCP server of a tool, if it has one. */
  serverOf(tool: string): string | undefined;
  /** Whether the server has a tool in the request or in its deferred list. */
  hasTools(server: string): boolean;
  /** The call that a result in message `index` answers, or an empty object. */
  callFor(id: unknown, index: number): Json;
  /** The text that ends the message before `index`. */
  textBefore(index: number): string;
}

export function surroundingsOf(request: LazyRequest): Surroundings {
  let headings: Set<string | undefined> | undefined;
  let servers: Set<string | undefined> | undefined;
  const calls = new Map<number, Map<unknown, Json>>();

  const lines = (pattern: RegExp) =>
    clientTexts(request).flatMap((text) => text.match(pattern) ?? []).toArray();
  const hasHeading = (server: string) =>
    (headings ??= new Set(lines(/(?<=^## ).+/gm).map(serverNamed))).has(server);
  const serverOf = (tool: string) => serverOfTool(tool, hasHeading);
  const blocksAt = (index: number) =>
    request.message(index)?.items.map((item) => item.block) ?? [];

  return {
    serverOf,
    hasTools(server) {
      servers ??= new Set(
        [
          ...request.tools().map((tool) => asText(tool.name)),
          ...lines(/^mcp__\S+/gm),
        ]
          .map(serverOf),
      );
      return servers.has(server);
    },
    callFor(id, index) {
      for (let at = index; at >= index - CALL_DISTANCE; at--) {
        const call = calls.getOrInsertComputed(
          at,
          () =>
            new Map(blocksAt(at).filter(isCall).map((call) => [call.id, call])),
        ).get(id);
        if (call) return call;
      }
      return {};
    },
    textBefore: (index) => asText(blocksAt(index - 1).at(-1)?.text),
  };
}

/** The path in a text that announces an `@` attachment. */
export function attachedIn(text: string): string | undefined {
  const input = ATTACHED.exec(text)?.[1];
  return input && asText(asJson(tryJson(input)).file_path) || undefined;
}

function* clientTexts(request: LazyRequest): Generator<string> {
  for (const block of request.system()) yield asText(block.text);
  for (let index = 0, message; (message = request.message(index)); index++) {
    for (const { block } of message.items) {
      const text = asText(block.text);
      if (message.role === "system" || text.includes(REMINDER.open)) yield text;
      // For some models, the client's reminders end the result before them.
      for (const inner of itemsOf(block.content, "")) {
        const result = asText(inner.block.text);
        yield result.slice(trailingReminders(result));
      }
    }
  }
}
