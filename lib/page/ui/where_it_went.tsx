/** The bill by kind, with the largest names under each. */
import { useMemo } from "preact/hooks";
import { PAGE_SCRIPT } from "../../../limits.ts";
import { KIND_LABELS, WEIGHTED_SHARES } from "../../format/labels.ts";
import { formatDollars } from "../../format/money.ts";
import { measureOf, sumOf } from "../../pricing/amount.ts";
import { noteOn, unrecordedKinds, WHAT_MOVES } from "./kinds.ts";
import {
  figureOf,
  markedFigureOf,
  type PageState,
  shareOf,
  shareWithoutReads,
  showsAll,
} from "./page_state.ts";
import { type Branch, linkTo, treeOf, zoomTo } from "./tree.ts";
import { Note, Rank, Sentence } from "./widgets.tsx";
import { shortPath } from "./words.ts";

/** How many of its largest owners are named under a kind. */
const NAMED = 3;

export function WhereItWent({ page }: { page: PageState }) {
  const { summary, measure, parts } = page;
  const kinds = useMemo(() => treeOf(page, parts), [summary, parts, measure]);
  const whole = sumOf(kinds);
  const billed = measureOf(whole);
  const isLimit = showsAll(page) && !whole.unpriced && page.index.isLastLimit;
  return (
    <section class="card" id="kinds">
      <h2>Where it went</h2>
      <p class="note">
        Each turn pays for its whole prompt again.
        {kinds.some((branch) => markedFigureOf(page, branch).startsWith("~")) &&
          " A figure with ~ is partly estimated."}
        {measure === "weight" && ` ${WEIGHTED_SHARES}`}
      </p>
      <ul class="ranks">
        {kinds.map((branch) => (
          <Rank
            key={branch.key}
            kind={branch.kind}
            name={branch.label}
            href={zoomTo(page, branch.kind)}
            figure={markedFigureOf(page, branch)}
            share={shareOf(page, branch, whole[measure])}
            note={isLimit && shareWithoutReads(branch, whole)}
            bar={branch[measure] / kinds[0][measure]}
          >
            <Largest page={page} branch={branch} />
            {noteOn(page, branch.kind) && (
              <Note text={noteOn(page, branch.kind)} />
            )}
            {branch[billed] > PAGE_SCRIPT.largeKind * whole[billed] && (
              <p class="note moves">
                <Sentence text={`What moves it: ${WHAT_MOVES[branch.kind]}`} />
              </p>
            )}
          </Rank>
        ))}
        {unrecordedKinds(page).map((kind) => (
          <Rank
            key={kind}
            kind={kind}
            name={KIND_LABELS[kind]}
            figure="Not recorded"
            bar={0}
          />
        ))}
      </ul>
      <p class="total">
        Total <b>{figureOf(page, whole)}</b>
      </p>
      {summary.beyondReplies! > 0 && (
        <p class="note">
          Claude Code's own total has {formatDollars(summary.beyondReplies!)}
          {" "}
          more, for compactions, titles and the like.
        </p>
      )}
    </section>
  );
}

function Largest({ page, branch }: { page: PageState; branch: Branch }) {
  const named = branch.children.filter(({ owner }) => owner?.name)
    .slice(0, NAMED);
  if (!named.length) return null;
  const areAlike = new Set(named.map(({ label }) => label)).size < named.length;
  return (
    <p class="note largest">
      {named.map((one) => (
        <span key={one.key}>
          <a href={linkTo(page, one)} title={one.name}>
            {areAlike ? shortPath(one.name) : one.label}
          </a>{" "}
          {markedFigureOf(page, one)}
        </span>
      ))}
    </p>
  );
}
