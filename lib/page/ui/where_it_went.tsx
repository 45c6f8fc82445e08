/** The bill by kind, with the largest names under each. */
import { useMemo } from "preact/hooks";
import { sum } from "../../base/numbers.ts";
import { dollars, percent } from "../../format/figures.ts";
import { KIND_LABELS } from "../../format/labels.ts";
import { totalOf } from "../data/spent.ts";
import { noteOn, unrecordedKinds } from "./kinds.ts";
import { measured, type Scope, shareOf, showsAll } from "./scope.ts";
import {
  type Branch,
  isMarked,
  linkTo,
  markOf,
  treeOf,
  zoomTo,
} from "./tree.ts";
import { Rank, Sentence } from "./widgets.tsx";
import { pathEnd } from "./words.ts";

const NAMED = 3;

export function WhereItWent({ scope }: { scope: Scope }) {
  const { summary, measure, parts } = scope;
  const kinds = useMemo(() => treeOf(scope, parts), [summary, parts, measure]);
  const whole = totalOf(kinds);
  const withoutReads = showsAll(scope) && !whole.unpriced &&
    scope.index.lastLimit;
  return (
    <section class="card" id="kinds">
      <h2>Where it went</h2>
      <p class="note">
        Each turn pays for its whole prompt again.
        {kinds.some((branch) => isMarked(scope, branch)) &&
          " A figure with ~ is partly estimated."}
      </p>
      <ul class="ranks">
        {kinds.map((branch) => {
          const note = noteOn(scope, branch.kind);
          return (
            <Rank
              key={branch.key}
              kind={branch.kind}
              name={branch.label}
              href={zoomTo(scope, branch.kind)}
              figure={figureOf(scope, branch)}
              share={shareOf(scope, branch, whole[measure])}
              note={withoutReads &&
                `${
                  percent(
                    withoutReads[branch.kind] ?? 0,
                    sum(Object.values(withoutReads)),
                  )
                } if cache reads are free`}
              size={branch[measure]}
              largest={kinds[0][measure]}
            >
              <Largest scope={scope} branch={branch} />
              {note && (
                <p class="note">
                  <Sentence text={note} />
                </p>
              )}
            </Rank>
          );
        })}
        {unrecordedKinds(scope).map((kind) => (
          <Rank
            key={kind}
            kind={kind}
            name={KIND_LABELS[kind]}
            figure="Not recorded"
            size={0}
            largest={0}
          />
        ))}
      </ul>
      <p class="total">
        Total <b>{measured(scope, whole)}</b>
      </p>
      {summary.unrecorded! > 0 && (
        <p class="note">
          Claude Code's own total has {dollars(summary.unrecorded)}{" "}
          more, for compactions, titles and the like.
        </p>
      )}
    </section>
  );
}

function figureOf(scope: Scope, branch: Branch): string {
  return markOf(scope, branch, scope.measure) + measured(scope, branch);
}

function Largest({ scope, branch }: { scope: Scope; branch: Branch }) {
  const named = branch.children.filter(({ owner }) => owner?.name).slice(
    0,
    NAMED,
  );
  if (!named.length) return null;
  const areAlike = new Set(named.map(({ label }) => label)).size < named.length;
  return (
    <p class="note largest">
      {named.map((one) => (
        <span key={one.key}>
          <a href={linkTo(scope, one)} title={one.name}>
            {areAlike ? pathEnd(one.name) : one.label}
          </a>{" "}
          {figureOf(scope, one)}
        </span>
      ))}
    </p>
  );
}
