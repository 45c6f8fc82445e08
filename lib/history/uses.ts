/** What the lines of a session show to be in use. */
import { asJson, asList, asText, type Json } from "../base/json.ts";
import { type Owner, ownerName } from "../base/owner.ts";
import { maskSecrets } from "../base/secrets.ts";
import { typedCommand } from "../claude_code/layout.ts";
import { serverNamed } from "../claude_code/names.ts";
import { blocksOf } from "../claude_code/transcript/conversation.ts";
import { timeOf } from "../claude_code/transcript/lines.ts";
import type { Used } from "../ledger/uses.ts";
import { isCall, withoutLongTexts } from "../prompt/blocks.ts";
import { fingerprint } from "../prompt/fingerprint.ts";
import { isSelected, type ReplySelection } from "./selection.ts";
import { itemAt, type KeyedItem } from "./session_record.ts";

export interface Uses {
  /** Takes each line. `reply` is set for a line of one. */
  note(line: Json, reply?: KeyedItem): void;
  /** The uses that are in no reply, such as typed commands. */
  items(): KeyedItem[];
  /** Returns the evidence of use that counts in this selection. */
  usedIn(selection: ReplySelection): Used;
}

export function createUses(): Uses {
  const blocksByItem = new Map<KeyedItem, Json[]>();
  const itemsByLine = new Map<unknown, KeyedItem>();
  const uncalled = new Set<string>();

  function note(line: Json, reply?: KeyedItem): void {
    for (const owner of uncalledUsesOn(line)) uncalled.add(ownerName(owner));
    const blocks = usingBlocksOn(line);
    const { uuid } = line;
    if (!blocks.length || !reply && itemsByLine.has(uuid)) return;
    const item = reply ??
      itemsByLine.getOrInsert(
        uuid ?? line,
        itemAt(timeOf(line), uuid ? [fingerprint(asText(uuid))] : []),
      );
    const known = blocksByItem.getOrInsert(item, []);
    for (const block of blocks) known.push(block);
  }

  return {
    note,
    items: () => [...itemsByLine.values()],
    usedIn: (selection) => ({
      uncalled,
      blocks: [...blocksByItem].flatMap(([item, blocks]) =>
        isSelected(item, selection) ? blocks : []
      ),
    }),
  };
}

/** Returns what a line may use, as the blocks that a request would have for it. */
function usingBlocksOn(line: Json): Json[] {
  const { content } = asJson(line.message);
  const attachment = asJson(line.attachment);
  if (line.type === "assistant") {
    return asList(content).filter(isCall).map(withoutLongTexts);
  }
  if (line.type === "user") {
    return blocksOf(content).filter(({ text }) => typedCommand(asText(text)));
  }
  if (attachment.type === "mcp_resource") {
    return [{
      type: "mcp_tool_use",
      name: "resource",
      server_name: attachment.server,
    }];
  }
  return [];
}

/** The agent that the whole session runs as, or the servers whose tools a hook called. */
function uncalledUsesOn(line: Json): Owner[] {
  if (line.type === "agent-setting") {
    return [{ kind: "agent", name: maskSecrets(asText(line.agentSetting)) }];
  }
  const attachment = asJson(line.attachment);
  const hooks = asText(attachment.type).startsWith("hook_")
    ? [attachment, asJson(attachment.blockingError)]
    : asList(line.hookInfos);
  return hooks.flatMap(({ command }): Owner[] => {
    // A script such as `bin/lint` looks the same, and then names no server.
    const [, server] = /^([\w .:@()-]+)\/[\w.-]+$/.exec(asText(command)) ?? [];
    const name = server && serverNamed(maskSecrets(server));
    return name ? [{ kind: "mcp", name }] : [];
  });
}
