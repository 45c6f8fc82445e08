/** Collects what a written page holds, a session at a time and in bounded memory. */
import { PAGE_DATA_BYTES, PAGE_DETAILS_BYTES } from "../../../limits.ts";
import type { SessionAnalysis } from "../../ledger/summary.ts";
import { largestFirst, sum } from "../../base/numbers.ts";
import { plural } from "../../base/text.ts";
import { bytesOnPage } from "./embed.ts";
import { pack } from "./pack.ts";
import type { Ranked } from "./parts.ts";
import { sessionDetailOf } from "./session_detail.ts";
import { textPool } from "./texts.ts";
import type { EmbeddedData, PageIndex } from "./types.ts";

export interface DataEmbedder {
  /** Notes in each of `parts` where its text is. */
  add(analysis: SessionAnalysis, parts: Ranked[]): void;
  /** What fits beside the index, whose `leftOut` is told of the rest. */
  close(index: PageIndex): EmbeddedData;
}

export function dataEmbedder(
  noText: boolean,
  detailsRoom = PAGE_DETAILS_BYTES,
): DataEmbedder {
  const pool = textPool();
  const details = new Map<string, { packed: string; rank: number }>();
  let bytes = 0;

  /** Lets the cheapest sessions go. */
  function fit(room: number): void {
    bytes = 0;
    for (
      const [id, { packed }] of largestFirst(
        [...details],
        ([, { rank }]) => rank,
      )
    ) {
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
      // A session can turn out to be all copies, after it was added.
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
