/** What to do, each with its figure and its evidence. */
import { Fragment } from "preact";
import { sum } from "../../base/numbers.ts";
import type { Owner } from "../../base/owner.ts";
import { plural } from "../../base/text.ts";
import { dollars, percent } from "../../format/figures.ts";
import { totalOf } from "../data/spent.ts";
import type { FindingItem, ReasonItem, Spent } from "../data/types.ts";
import { Action } from "./action.tsx";
import { href } from "./route.ts";
import { opening, type Scope } from "./scope.ts";
import { zoomTo } from "./tree.ts";
import { Sentence, useFirst } from "./widgets.tsx";
import { FINDINGS, lastName, short, shortName } from "./words.ts";

export function Findings({ scope }: { scope: Scope }) {
  const { advice, smallShare, dryRun } = scope.summary;
  const { steps, smallCuts, outcomes, withoutAction } = advice;
  return (
    <section class="card" id="advice">
      <h2>What to do</h2>
      <p class="note">
        {dryRun
          ? "A dry run cannot show what goes unused. Explore shows what the prompt holds."
          : steps.length
          ? "Each step says what it would have saved in this period, or what the thing cost, of which only a part can be saved. The figures overlap, so do not add them up."
          : `Nothing that you can change is worth ${
            percent(smallShare, 1)
          } of the bill.`}
      </p>
      <List scope={scope} findings={steps} />
      {smallCuts.length > 0 && (
        <details>
          <summary>
            {/* Unused things do not overlap, so their costs add up. */}
            {plural(smallCuts.length, "small unused thing")} cost{" "}
            {figureOf(totalOf(smallCuts))} ({percent(
              sum(smallCuts.map(({ share }) => share)),
              1,
            )})
          </summary>
          <UnusedLink scope={scope} />
          <List scope={scope} findings={smallCuts} />
        </details>
      )}
      {outcomes.length > 0 && (
        <div class="rest" id="outcomes">
          <h3>Did earlier changes pay?</h3>
          {outcomes.map((text) => <p key={text}>{text}</p>)}
        </div>
      )}
      {withoutAction.map((group) => (
        <ReasonGroup key={group.reason} scope={scope} group={group} />
      ))}
    </section>
  );
}

function ReasonGroup({ scope, group }: { scope: Scope; group: ReasonItem }) {
  const { reason, share, findings, smaller } = group;
  return (
    <details class="reason">
      <summary>
        A cost of {figureOf(group)} ({percent(share, 1)}) {reason}
      </summary>
      <List scope={scope} findings={findings} />
      {smaller.count > 0 && (
        <p class="note rest">
          {plural(smaller.count, "small finding")}: {figureOf(smaller)}
        </p>
      )}
    </details>
  );
}

function UnusedLink({ scope: { session } }: { scope: Scope }) {
  return (
    <p class="note">
      <a href={href({ view: "explore", session, list: "unused" })}>
        All that was never used, as one list
      </a>
    </p>
  );
}

function List({ scope, findings }: { scope: Scope; findings: FindingItem[] }) {
  const [shown, more] = useFirst(findings, 5);
  return (
    <>
      <ol class="findings">
        {shown.map((finding) => (
          <Finding
            key={JSON.stringify([
              finding.kind,
              finding.owner,
              finding.action,
              finding.turns[0],
            ])}
            scope={scope}
            finding={finding}
          />
        ))}
      </ol>
      {more}
    </>
  );
}

function figureOf({ unpriced, cost, tokens }: Spent): string {
  return unpriced ? `${short(tokens)} tokens` : dollars(cost);
}

function Finding({ scope, finding }: { scope: Scope; finding: FindingItem }) {
  const { kind, owner, share, action, turns } = finding;
  const isSaving = action && finding.saving === "replayed";
  return (
    <li>
      <h3>
        <span>
          {FINDINGS[kind]}
          {owner && (
            <>
              :{" "}
              <a href={ownerLink(scope, finding, owner)}>
                {lastName(owner.name ?? owner.kind)}
              </a>
            </>
          )}
        </span>
        <span class={isSaving ? "figure saving" : "figure"}>
          <small>{isSaving ? "Saves about" : "It cost"}</small>{" "}
          {figureOf(finding)} <small>{percent(share, 1)}</small>
        </span>
      </h3>
      {action && <Action finding={finding} />}
      <p class="note">
        <Advice scope={scope} finding={finding} />
      </p>
      {kind === "unused" && !owner && <UnusedLink scope={scope} />}
      {turns.length > 0 && (
        <p class="chips">
          {turns.map(({ book: session, turn }) => (
            <a
              key={`${session} ${turn}`}
              href={href(opening(scope, session, "turn", turn))}
            >
              Turn {turn}
              {!scope.session && ` of ${session.slice(0, 8)}`}
            </a>
          ))}
        </p>
      )}
    </li>
  );
}

function ownerLink(
  scope: Scope,
  finding: FindingItem,
  { kind, name = "" }: Owner,
): string {
  const { session, index } = scope;
  // It is about a subagent's turns, and not its description. A run's turns have no labels.
  if (finding.kind === "subagent_model" && index.of === "session") {
    const view = session ? "timeline" : "sessions";
    return href({ view, session, group: "agent", agent: name });
  }
  // A plugin, and all skills with one prefix, are several rows.
  if (kind === "plugin" || name.endsWith(":*")) {
    const find = `${kind}:${name.replace(/\*$/, "")}`;
    return href({ view: "explore", session, find });
  }
  // Read's results belong to the files that it read.
  if (kind === "result" && name === "Read") return zoomTo(scope, "file");
  return zoomTo(scope, kind, name);
}

/** The advice, in which the name of each part leads to it. One that it does not quote follows it. */
function Advice({ scope, finding }: { scope: Scope; finding: FindingItem }) {
  const { advice, parts } = finding;
  const mentions = parts.map((part) => {
    const quoted = [`"${part.name.replace(/ \(result\)$/, "")}"`, part.name]
      .find(
        (text) => advice.includes(text),
      );
    const start = quoted ? advice.lastIndexOf(quoted) : advice.length;
    return { ...part, start, end: start + (quoted?.length ?? 0) };
  }).sort((a, b) => a.start - b.start);
  return (
    <>
      {mentions.map(({ name, book: session, part, start, end }, at) => (
        <Fragment key={name}>
          <Sentence
            text={advice.slice(mentions[at - 1]?.end, start) +
              (start === end ? " " : "")}
          />
          <a href={href(opening(scope, session, "part", part))} title={name}>
            {shortName(name)}
          </a>
        </Fragment>
      ))}
      <Sentence text={advice.slice(mentions.at(-1)?.end)} />
    </>
  );
}
