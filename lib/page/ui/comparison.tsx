/** `--compare`: why the period cost more or less than the one before it. */
import { largestFirst } from "../../base/numbers.ts";
import { lastName } from "../../base/paths.ts";
import { formatInteger, plural } from "../../base/text.ts";
import { formatChange, formatCost } from "../../format/money.ts";
import {
  changeInWords,
  effectInWords,
  modelShiftsInWords,
} from "../../query/answer_words.ts";
import type { Effects, PeriodTotal } from "../../query/comparison.ts";
import type { SetupChange } from "../../query/setup_changes.ts";
import type { ComparisonItem } from "../data/types.ts";
import { href } from "./route.ts";
import type { PageState } from "./page_state.ts";
import { zoomTo } from "./tree.ts";
import { type Fact, Facts, Rank, useShowMore } from "./widgets.tsx";
import { timeOf } from "./time.ts";
import { joinNotes } from "./words.ts";

interface Props {
  page: PageState;
  comparison: ComparisonItem;
}

export function Comparison({ page, comparison }: Props) {
  const { before, after, effects } = comparison;
  const costs = Object.entries(effects) as [keyof Effects, number][];
  const ranked = largestFirst(
    costs.filter(([, cost]) => cost),
    ([, cost]) => Math.abs(cost),
  );
  return (
    <section class="card columns" id="comparison">
      <div>
        <h2>Against the period before</h2>
        <Facts
          facts={[
            periodFact("Before", before),
            periodFact("This period", after),
          ]}
        />
        <Changes page={page} comparison={comparison} />
      </div>
      <div id="effects">
        <h2>Why the cost changed</h2>
        <ul class="ranks">
          {ranked.map(([name, cost]) => (
            <Rank
              key={name}
              name={effectInWords(name, cost)}
              note={name === "prices" && modelShiftsInWords(comparison)}
              figure={formatChange(cost)}
              bar={Math.abs(cost / ranked[0][1])}
              isDown={cost < 0}
            />
          ))}
        </ul>
        {effects.turns !== null
          ? (
            <p class="total">
              Difference <b>{formatChange(after.cost - before.cost)}</b>
            </p>
          )
          : (
            <p class="note">
              The difference cannot be explained, as {before.turns
                ? "a model has no price"
                : "the period before has no turns"}.
            </p>
          )}
        <p class="note">
          <a href={href({ view: "sessions" })}>
            Both periods by repository, model and branch
          </a>
        </p>
      </div>
    </section>
  );
}

function periodFact(label: string, total: PeriodTotal): Fact {
  const { since, until, turns } = total;
  return [
    label,
    turns ? formatCost(total) : "Nothing",
    plural(turns, "turn"),
    `${timeOf(since)} to ${timeOf(until)}`,
  ];
}

function Changes({ page, comparison: { changes } }: Props) {
  const sizeOf = ({ cost_usd }: SetupChange) => Math.abs(cost_usd ?? 0);
  const ranked = largestFirst(changes, sizeOf);
  const [shown, more] = useShowMore("changes", ranked, 5);
  return (
    <>
      <h3>What changed in your setup</h3>
      <p class="note">
        {changes.length
          ? "In what every prompt starts with, and what that has cost since."
          : "Nothing that was recorded changed at the start of the prompts."}
      </p>
      <ul class="ranks">
        {shown.map((change, row) => {
          const { owner, how, tokens, cost_usd, at, project } = change;
          return (
            <Rank
              key={row}
              name={changeInWords(change)}
              href={how === "left"
                ? undefined
                : zoomTo(page, owner.kind, owner.name)}
              note={joinNotes(
                `${formatInteger(Math.abs(tokens))} tokens ${
                  tokens < 0 ? "less" : "more"
                } a turn`,
                project && lastName(project),
                timeOf(at),
              )}
              figure={formatChange(cost_usd)}
              bar={sizeOf(change) / sizeOf(ranked[0])}
              isDown={tokens < 0}
            />
          );
        })}
      </ul>
      {more}
    </>
  );
}
