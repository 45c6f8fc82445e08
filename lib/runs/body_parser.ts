import { RECENT_CHARS } from "../../limits.ts";
import { parseJson } from "../base/json.ts";
import { endOfItem, joinBody, splitBody } from "./split_body.ts";

interface ParsedItem {
  text: string;
  value: unknown;
  /** The item that last came after it, and most likely will again. */
  next?: ParsedItem;
}

/**
 * Returns a `parseJson` for the requests of one run. A message or tool that a
 * recent request had is not parsed again: the same object is handed out.
 */
export function bodyParser(): (text: string) => unknown {
  const known = new Map<string, ParsedItem>();
  let chars = 0;

  function learn(slice: string): ParsedItem {
    // A slice would keep the whole request in memory.
    const text = structuredClone(slice);
    const item = { text, value: parseJson(text) };
    known.set(text, item);
    chars += text.length;
    return item;
  }

  return (text) => {
    if (chars > RECENT_CHARS + text.length) {
      known.clear();
      chars = 0;
    }
    let last: ParsedItem | undefined;

    function itemAt(start: number): ParsedItem {
      const guess = last?.next;
      if (
        guess && text.slice(start, start + guess.text.length) === guess.text
      ) {
        return guess;
      }
      const slice = text.slice(start, endOfItem(text, start));
      return known.get(slice) ?? learn(slice);
    }

    try {
      return joinBody(splitBody(text, (start) => {
        const item = itemAt(start);
        if (last) last.next = item;
        last = item;
        return [item.value, start + item.text.length];
      }));
    } catch {
      // Only the whole text can tell what is wrong with it.
      return parseJson(text);
    }
  };
}
