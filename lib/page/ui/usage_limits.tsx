/** The usage limits that were hit, each with the prompts that used it up. */
import { plural } from "../../base/text.ts";
import { percent } from "../../format/figures.ts";
import { LIMIT_CAVEAT, limitInWords } from "../../query/answer_words.ts";
import type { LimitItem, Used } from "../data/types.ts";
import { href } from "./route.ts";
import { measured, type Scope, shareOf } from "./scope.ts";
import { Rank, useFirst } from "./widgets.tsx";
import { money, timeOf } from "./words.ts";

export function UsageLimits({ scope }: { scope: Scope }) {
  const { hits, lastLimit } = scope.index;
  const [shown, more] = useFirst(hits, 3);
  if (!hits.length) return null;
  return (
    <section class="card" id="limits">
      <h2>
        {lastLimit
          ? "This page is of the last usage limit that you hit"
          : `You hit ${plural(hits.length, "usage limit")}`}
      </h2>
      <p class="note">
        {LIMIT_CAVEAT}
      </p>
      {shown.map((limit) => (
        <Limit
          key={`${limit.kind} ${limit.resets}`}
          scope={scope}
          limit={limit}
        />
      ))}
      {more}
    </section>
  );
}

const withoutReads = ({ cost, readCost }: Used) => cost - readCost;

function Limit({ scope, limit }: { scope: Scope; limit: LimitItem }) {
  const { measure, index } = scope;
  const { from, hit, resets, turns, prompts, cost, unpriced } = limit;
  return (
    <details open={Boolean(index.lastLimit)}>
      <summary>
        {timeOf(hit)}, {limitInWords(limit)}{" "}
        <small>after {plural(turns, "turn")} · {measured(scope, limit)}</small>
      </summary>
      <p class="note">
        From {timeOf(from)}, with a reset at {timeOf(resets)}.
        {cost > 0 &&
          ` If cache reads are free, it came to ${
            money({ ...limit, cost: withoutReads(limit) })
          }.`}
        {prompts.length > 0 && " Its costliest prompts on this page:"}
      </p>
      <ul class="ranks">
        {prompts.map((one) => (
          <Rank
            key={`${one.book} ${one.started}`}
            name={one.text}
            href={href({
              view: "timeline",
              session: one.book,
              prompt: String(one.started),
            })}
            note={[
              timeOf(one.started),
              plural(one.turns, "turn"),
              !unpriced &&
              `${
                percent(withoutReads(one), withoutReads(limit))
              } if cache reads are free`,
              one.whole.turns > one.turns &&
              `${measured(scope, one.whole)} with its ${
                plural(one.whole.turns - one.turns, "turn")
              } outside this limit`,
            ].filter(Boolean).join(" · ")}
            figure={measured(scope, one)}
            share={shareOf(scope, one, limit[measure])}
            size={one[measure]}
            largest={prompts[0][measure]}
          />
        ))}
      </ul>
    </details>
  );
}
