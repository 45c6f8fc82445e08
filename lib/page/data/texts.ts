/** Chooses the texts that a page in a file holds. Each is held once, and the costliest are kept first. */
import { PAGE_TEXT, PREVIEW_CHARS } from "../../../limits.ts";
import { largestFirst } from "../../base/numbers.ts";
import { shorten } from "../../base/text.ts";
import { fingerprint } from "../../prompt/fingerprint.ts";
import { bytesOnPage } from "./embed.ts";
import type { RankedPart } from "./parts.ts";
import type { EmbeddedData, PartText } from "./types.ts";

interface Held extends PartText {
  key: number;
  rank: number;
  bytes: number;
}

export interface TextPool {
  /** Returns the key that the text will have, if it is kept. */
  offer(part: RankedPart, text: () => string): number | undefined;
  /** Returns the texts that fit in `room` bytes, and whether none was cut or dropped. */
  fitted(room: number): { texts: EmbeddedData["texts"]; whole: boolean };
}

export function textPool(): TextPool {
  /** The texts, by their fingerprints. */
  const held = new Map<number, Held>();
  let [bytes, keys] = [0, 0];
  /** The highest rank of a text that was dropped. */
  let floor = -1;

  function cut(one: Held, chars: number): void {
    // A slice would keep the whole request in memory.
    one.text = structuredClone(shorten(one.text, chars));
    one.bytes = bytesOnPage({
      [one.key]: { text: one.text, chars: one.chars },
    });
  }

  function fit(room: number): void {
    if (bytes <= room) return;
    bytes = 0;
    for (const [print, one] of largestFirst([...held], ([, one]) => one.rank)) {
      if (bytes + one.bytes > room / 2 && one.text.length > PREVIEW_CHARS) {
        cut(one, PREVIEW_CHARS);
      }
      if (bytes + one.bytes <= room) bytes += one.bytes;
      else {
        held.delete(print);
        floor = Math.max(floor, one.rank);
      }
    }
  }

  return {
    offer({ rank, item }, textOf) {
      if (item.inConversation && rank < floor) return undefined;
      const text = textOf();
      const one = held.getOrInsertComputed(fingerprint(text), () => {
        const one = {
          key: keys++,
          text,
          chars: text.length,
          rank: 0,
          bytes: 0,
        };
        cut(one, PAGE_TEXT.partChars);
        bytes += one.bytes;
        return one;
      });
      one.rank += rank;
      if (bytes > 1.25 * PAGE_TEXT.bytes) fit(PAGE_TEXT.bytes);
      return one.key;
    },
    fitted(room) {
      fit(Math.min(room, PAGE_TEXT.bytes));
      const all = [...held.values()];
      return {
        texts: Object.fromEntries(
          all.map(({ key, text, chars }) => [key, { text, chars }]),
        ),
        whole: floor < 0 &&
          all.every(({ text, chars }) => text.length === chars),
      };
    },
  };
}
