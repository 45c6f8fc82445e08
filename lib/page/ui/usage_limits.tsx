/** The usage limits that were hit, each with the prompts that used it up. */
import { plural } from "../../base/text.ts";
import { MINUTE_MS } from "../../base/time.ts";
import { formatCost } from "../../format/money.ts";
import { costWithoutReads } from "../../pricing/amount.ts";
import { LIMIT_CAVEAT, limitInWords } from "../../query/answer_words.ts";
import type { LimitItem } from "../data/types.ts";
import { href } from "./route.ts";
import {
  figureOf,
  type PageState,
  shareOf,
  shareWithoutReads,
} from "./page_state.ts";
import { Code, Fold, Rank, Sentence, useShowMore } from "./widgets.tsx";
import { timeOf } from "./time.ts";
import { joinNotes } from "./words.ts";

export function UsageLimits({ page }: { page: PageState }) {
  const { hits, isLastLimit } = page.index;
  const [shown, more] = useShowMore("limits", hits, 3);
  if (!hits.length) return null;
  return (
    <section class="card" id="limits">
      <h2>
        {isLastLimit
          ? "This page covers the last usage limit that you hit"
          : `You hit ${plural(hits.length, "usage limit")}`}
      </h2>
      <p class="note">{LIMIT_CAVEAT}</p>
      {shown.map((limit) => (
        <Limit key={keyOf(limit)} page={page} limit={limit} />
      ))}
      {more}
    </section>
  );
}

function keyOf({ kind, hit, resets }: LimitItem): string {
  return `${kind} ${hit} ${resets}`;
}

function Limit({ page, limit }: { page: PageState; limit: LimitItem }) {
  const { measure, index } = page;
  const { from, hit, resets, turns, prompts, cost, unpriced } = limit;
  return (
    <Fold name={keyOf(limit)} startsOpen={index.isLastLimit}>
      <summary>
        {timeOf(hit)}, {limitInWords(limit)}{" "}
        <small>after {plural(turns, "turn")} · {figureOf(page, limit)}</small>
      </summary>
      <p class="note">
        From {timeOf(from)}, with a reset at {timeOf(resets)}.
        {cost > 0 &&
          ` If cache reads are free, it came to ${
            formatCost({ ...limit, cost: costWithoutReads(limit) })
          }.`}
      </p>
      {limit.outside.turns > 0 && <Outside page={page} limit={limit} />}
      {prompts.length > 0 && (
        <p class="note">Its costliest prompts on this page:</p>
      )}
      <ul class="ranks">
        {prompts.map((one) => (
          <Rank
            key={`${one.session} ${one.id}`}
            name={one.text}
            href={href({
              view: "timeline",
              session: one.session,
              prompt: String(one.id),
            })}
            note={joinNotes(
              timeOf(one.started),
              plural(one.turns, "turn"),
              !unpriced && shareWithoutReads(one, limit),
              one.whole.turns > one.turns &&
                `${figureOf(page, one.whole)} with its ${
                  plural(one.whole.turns - one.turns, "turn")
                } outside this limit`,
            )}
            figure={figureOf(page, one)}
            share={shareOf(page, one, limit[measure])}
            bar={one[measure] / prompts[0][measure]}
          />
        ))}
      </ul>
    </Fold>
  );
}

/** Says how much of the window the page leaves out, and how to see all of it. */
function Outside({ page, limit }: { page: PageState; limit: LimitItem }) {
  const { outside, from, hit } = limit;
  const [since, until] = [from, hit + MINUTE_MS].map((time) =>
    timeOf(time).replace(" ", "T")
  );
  return (
    <p class="callout outside">
      <span>
        Of this, {figureOf(page, outside)}{" "}
        ({shareOf(page, outside, limit[page.measure])}, in{" "}
        {plural(outside.turns, "turn")}) lies outside this page's period,
        project or session, so those prompts are not listed.{" "}
        <Sentence text="--last-limit shows the whole window of the last limit that you hit. For an earlier one, use " />
        <Code text={`--since ${since} --until ${until}`} />.
      </span>
    </p>
  );
}
