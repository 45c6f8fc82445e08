/** Says whether a live page is up to date. */
import { PAGE_SCRIPT } from "../../../limits.ts";
import type { PageIndex } from "../data/types.ts";
import { behindSince } from "./server.ts";
import { timeOf } from "./time.ts";
import { useClock } from "./widgets.tsx";

export const STOPPED =
  "The command has stopped. Start it again, and open the new address that it prints.";

export function LiveStatus({ index }: { index: PageIndex }) {
  useClock(PAGE_SCRIPT.pollMs);
  const since = behindSince();
  const why = index.stopped
    ? STOPPED
    : since
    ? `This page is behind: it has had no answer since ${
      timeOf(since)
    }. It keeps trying.`
    : index.behind &&
      "This page is behind: the files cannot be read now. It keeps trying.";
  return (
    <div class="status" role="status">
      <p class={why ? "tag" : "tag live"}>
        {index.stopped ? "Stopped" : why ? "Behind" : "Live"}
      </p>
      {why && <p class="callout">{why}</p>}
    </div>
  );
}

/** Stands in for what has not been loaded yet, or can no longer be. */
export function Loading({ index }: { index: PageIndex }) {
  return index.stopped
    ? <p class="callout">This cannot be loaded. {STOPPED}</p>
    : <p class="note" aria-busy="true">Loading…</p>;
}
