/** Cuts one message, or one block of `system`, into parts. */
import { asJson, asText, type Json } from "../base/json.ts";
import { CLIENT, type Owner } from "../base/owner.ts";
import {
  maskWrittenValues,
  namesSecretFile,
} from "../base/secrets/commands.ts";
import { TYPED_SHELL } from "../claude_code/file_texts.ts";
import {
  BLOCKS,
  COMPACTION,
  REMINDER,
  trailingReminders,
  typedCommand,
} from "../claude_code/layout.ts";
import { commandOwner, entryOwner } from "../claude_code/names.ts";
import { programOf } from "../claude_code/shell.ts";
import {
  isCall,
  isRemote,
  isResult,
  isText,
  isThinking,
  nestedBlocks,
  referenceOf,
} from "./blocks.ts";
import { contextLabel, conversationLabel, type PartLabel } from "./label.ts";
import { blockName, brief } from "./names.ts";
import { type Part, toolPart, wholePart } from "./part.ts";
import {
  type Item,
  itemsOf,
  type Range,
  type Span,
  toolOf,
  wasString,
} from "./prompt.ts";
import { sectionsOf, type TextContext } from "./sections.ts";
import { attachedIn, type Surroundings } from "./surroundings.ts";

const REMOTE = "the endpoint refuses url and file sources";

/** `role` and `index` are the message's; `system` has neither. */
export function messageParts(
  { role, items }: { role?: string; items: Item[] },
  around: Surroundings,
  index = 0,
): Part[] {
  /** Skills that were typed or launched, and whose text is still to come. */
  const pendingSkills: Owner[] = [];
  let previousText = "";
  const context: TextContext = {
    role,
    attached: () =>
      attachedIn(previousText) ?? attachedIn(around.textBefore(index)),
  };

  /** Labels a block of a user message, unless it is the user's plain text or a reminder. */
  function authorOf(text: string): PartLabel | undefined {
    if (role !== "user" || text.startsWith(REMINDER.open)) return undefined;
    const command = typedCommand(text);
    if (command) {
      if (!command.builtIn) pendingSkills.push(commandOwner(command.name));
      const name = `user: /${brief(command.name)}`;
      return conversationLabel({ kind: "user" }, name);
    }
    if (BLOCKS.summary.test(text)) {
      return conversationLabel({ kind: "summary" }, "summary");
    }
    if (BLOCKS.teammate.test(text)) {
      const owner: Owner = { kind: "result", name: "SendMessage" };
      return conversationLabel(owner, "teammate's message");
    }
    if (BLOCKS.client.test(text)) return contextLabel(CLIENT, brief(text));
    const folder = text.startsWith("Base")
      ? BLOCKS.skill.exec(text)?.[1]
      : undefined;
    const called = pendingSkills.shift();
    // A skill can be called by the name in its file, but is listed by its folder's.
    const owner = folder && !called?.plugin
      ? entryOwner("skill", folder)
      : called;
    if (owner) {
      return contextLabel(owner, `${brief(owner.name!)} (loaded skill)`);
    }
    if (COMPACTION.test(text)) {
      return contextLabel(CLIENT, "compaction request");
    }
  }

  /** The parts of a text from `from` on. `host` is the result that it is in. */
  function textParts(
    item: Item,
    author?: PartLabel,
    from = 0,
    host?: Item,
  ): Part[] {
    const text = asText(item.block.text);
    const sections = sectionsOf(
      text.slice(from),
      { ...context, author },
      around,
    );
    const path = wasString(item) ? item.path : `${item.path}/text`;
    previousText = text;
    return sections.map(({ start, ...label }, at) => {
      if (sections.length === 1 && !host) return wholePart(item, label);
      const end = at + 1 < sections.length
        ? from + sections[at + 1].start
        : text.length;
      const range: Range = [from + start, end];
      return {
        kind: "section",
        ...label,
        path,
        range,
        spans: [{ item, range, host }],
      };
    });
  }

  /** Splits a tool result into its own content and the client's reminders at its end. */
  function resultParts(own: Part, host: Item): Part[] {
    const inner = itemsOf(host.block.content, `${host.path}/content`);
    const launched = BLOCKS.launch.exec(asText(inner[0]?.block.text));
    if (launched && own.owner.name === "Skill") {
      pendingSkills.push(entryOwner("skill", launched[1]));
    }

    const spans: Span[] = inner.map((item) => ({ item, host }));
    const reminders: [Item, number][] = [];
    for (const item of inner.toReversed()) {
      const text = asText(item.block.text);
      const from = trailingReminders(text);
      if (from === text.length) break;
      const rest = text.slice(0, from).trim() ? from : 0;
      reminders.push([item, rest]);
      spans.pop();
      if (!rest) continue;
      spans.push({ item, host, range: [0, from] });
      break;
    }
    if (!reminders.length) return [own];
    const kept = spans.filter(({ item: { block } }) =>
      !referenceOf(block) && !isRemote(block)
    );
    return [
      ...kept.length ? [{ ...own, spans: kept }] : [],
      ...reminders.reverse().flatMap(([item, from]) =>
        textParts(item, undefined, from, host)
      ),
    ];
  }

  /**
   * A command typed after `!` that names a secret file, or its output. Each is
   * kept whole, so that no heading or first line of the file becomes a name.
   */
  function secretShellParts(item: Item, text: string): Part[] | undefined {
    const isOutput = text.startsWith(TYPED_SHELL.output);
    const command = TYPED_SHELL.input.exec(
      isOutput ? previousText || around.textBefore(index) : text,
    )?.[1];
    if (!command || !namesSecretFile(command)) return undefined;
    previousText = text;
    const shown = isOutput
      ? TYPED_SHELL.output
      : brief(maskWrittenValues(text));
    const label = conversationLabel({ kind: "user" }, `user: ${shown}`);
    const part = wholePart(item, label);
    return [isOutput ? { ...part, call: { input: { command } } } : part];
  }

  function itemParts(item: Item): Part[] {
    const { block } = item;
    if (toolOf(item)) return [toolPart(item, around)];
    if (isText(block)) {
      return secretShellParts(item, block.text) ??
        textParts(item, authorOf(block.text));
    }
    // A reference is charged to its tool.
    if (referenceOf(block)) return [];
    if (isThinking(block)) {
      const label = conversationLabel({ kind: "thinking" }, "thinking");
      return [{ ...wholePart(item, label), trait: "thinking" }];
    }
    const call = isResult(block)
      ? around.callFor(block.tool_use_id, index)
      : {};
    const group = groupOf(role);
    const owner = blockOwner(block, call, role);
    const own = wholePart(item, { group, owner, name: blockName(block, call) });
    if (isResult(block)) own.call = call;
    own.program = programOf(call);
    const remote = nestedBlocks(block).filter(([inner]) => isRemote(inner))
      .map(([inner, path]) => ({
        ...wholePart({ path: item.path + path, block: inner }, {
          group,
          owner,
          name: blockName(inner, {}),
        }),
        refused: REMOTE,
      }));
    if (isRemote(block)) return remote;
    return [
      ...block.type === "tool_result" ? resultParts(own, item) : [own],
      ...remote,
    ];
  }

  return items.flatMap(itemParts);
}

function groupOf(role: string | undefined): string {
  if (!role) return "system";
  return role === "system" ? "context" : "conversation";
}

/** `call` is the one that the block answers, if it is a result. */
function blockOwner(block: Json, call: Json, role?: string): Owner {
  if (isCall(block)) {
    return { kind: "call", name: asText(block.name) || "tool" };
  }
  if (isResult(block)) {
    const path = call.name === "Read" && !block.is_error &&
      asText(asJson(call.input).file_path);
    return path
      ? { kind: "file", name: path }
      : { kind: "result", name: asText(call.name) || "tool" };
  }
  if (block.type === "compaction") return { kind: "summary" };
  return role === "user" || role === "assistant" ? { kind: role } : CLIENT;
}
