/** Collects what a written page holds, a session at a time and in bounded memory. */
import { PAGE_DATA_BYTES, PAGE_DETAILS_BYTES } from "../../../limits.ts";
import type { SessionAnalysis } from "../../ledger/summary.ts";
import { largestFirst, sum } from "../../base/numbers.ts";
import { plural } from "../../base/text.ts";
import { bytesOnPage } from "./embed.ts";
import { pack } from "./pack.ts";
import type { RankedPart } from "./parts.ts";
import { sessionDetailOf } from "./session_detail.ts";
import { textPool } from "./texts.ts";
import type { EmbeddedData, PageIndex } from "./types.ts";

export interface DataEmbedder {
  /** Takes in a session, and gives each of its `parts` the key of its text. */
  add(analysis: SessionAnalysis, parts: RankedPart[]): void;
  /** Returns what fits beside the index, and adds what does not to `index.leftOut`. */
  close(index: PageIndex): EmbeddedData;
}

export function dataEmbedder(
  noText: boolean,
  detailsRoom = PAGE_DETAILS_BYTES,
): DataEmbedder {
  const pool = textPool();
  const details = new Map<string, { packed: string; rank: number }>();
  let bytes = 0;

  /** Drops the cheapest sessions until the rest fit in `room` bytes. */
  function fit(room: number): void {
    bytes = 0;
    const ranked = largestFirst([...details], ([, { rank }]) => rank);
    for (const [id, { packed }] of ranked) {
      if (bytes + packed.length > room) details.delete(id);
      else bytes += packed.length;
    }
  }

  return {
    add(analysis, parts) {
      for (const part of noText ? [] : parts) {
        part.item.text = pool.offer(
          part,
          analysis.detail.parts[part.item.id].text,
        );
      }
      const packed = pack(sessionDetailOf(analysis, parts));
      details.set(analysis.summary.id, {
        packed,
        rank: sum(parts.map(({ rank }) => rank)),
      });
      bytes += packed.length;
      if (bytes > detailsRoom) fit(detailsRoom);
    },
    close(index) {
      // A session that was added can later turn out to hold only copies of another's replies.
      const reported = new Set(index.sessions.map(({ id }) => id));
      for (const id of details.keys()) {
        if (!reported.has(id)) details.delete(id);
      }
      const room = PAGE_DATA_BYTES - bytesOnPage(index);
      fit(Math.min(room, detailsRoom));
      const kept = Object.fromEntries(
        [...details].map(([id, { packed }]) => [id, packed]),
      );
      const { texts, whole } = pool.fitted(room - bytesOnPage(kept));
      const lost = index.sessions.length - details.size;
      if (lost) {
        index.leftOut.push(
          `the turns and items of ${plural(lost, index.of)}, cheapest first`,
        );
      }
      if (!whole) {
        index.leftOut.push(
          "the ends of long texts, and any text of the cheapest items that had no room",
        );
      }
      return { details: kept, texts };
    },
  };
}
