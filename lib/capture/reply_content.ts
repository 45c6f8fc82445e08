/** Puts a reply's blocks together from its events. */
import { asJson, asList, asText, type Json, tryJson } from "../base/json.ts";

export function createReplyContent() {
  let id = "";
  /** The blocks so far, by their index. */
  const blocks = new Map<unknown, Json>();

  return {
    /** Takes one event of a stream, or a whole reply. */
    add(event: Json): void {
      const message = event.type === "message" ? event : asJson(event.message);
      id ||= asText(message.id);
      asList(message.content).forEach((block, at) => blocks.set(at, block));
      if (event.type === "content_block_start") {
        blocks.set(event.index, asJson(event.content_block));
      }
      const block = blocks.get(event.index);
      if (!block || event.type !== "content_block_delta") return;
      // Each text in a delta goes on the end of the block's field of that name.
      for (const [field, text] of Object.entries(asJson(event.delta))) {
        if (field === "type" || typeof text !== "string") continue;
        block[field] = asText(block[field]) + text;
      }
    },
    /** Returns undefined if no reply began. */
    message: () =>
      id
        ? { id, content: [...blocks.values()].map(withParsedInput) }
        : undefined,
  };
}

function withParsedInput({ partial_json: json, ...block }: Json): Json {
  return json ? { ...block, input: tryJson(asText(json)) ?? {} } : block;
}
