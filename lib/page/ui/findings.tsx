/** What to do, each with its figure and its evidence. */
import { Fragment } from "preact";
import { SMALL_FINDING } from "../../../limits.ts";
import { sum } from "../../base/numbers.ts";
import type { Owner } from "../../base/owner.ts";
import { lastName } from "../../base/paths.ts";
import { plural } from "../../base/text.ts";
import { percent, shortId } from "../../format/figures.ts";
import { formatDollars } from "../../format/money.ts";
import { type Amount, sumOf } from "../../pricing/amount.ts";
import type { FindingItem, ReasonItem } from "../data/types.ts";
import { Action } from "./action.tsx";
import { href } from "./route.ts";
import { drawerRoute, type PageState } from "./page_state.ts";
import { zoomTo } from "./tree.ts";
import { Fold, Sentence, useShowMore } from "./widgets.tsx";
import { FINDING_LABELS, formatShort, shortName } from "./words.ts";

export function Findings({ page }: { page: PageState }) {
  const { advice, dryRun } = page.summary;
  const { steps, smallCuts, outcomes, withoutAction } = advice;
  const smallShare = sum(smallCuts.map(({ share }) => share));
  return (
    <section class="card" id="advice">
      <h2>What to do</h2>
      <p class="note">
        {dryRun
          ? "A dry run cannot show what goes unused. Explore shows what the prompt holds."
          : steps.length
          ? "Each step says what it would have saved in this period, or what the thing cost, of which only a part can be saved. The figures overlap, so do not add them up."
          : `Nothing that you can change is worth ${
            percent(SMALL_FINDING, 1)
          } of the bill.`}
      </p>
      <List page={page} name="steps" findings={steps} />
      {smallCuts.length > 0 && (
        <Fold name="small cuts">
          <summary>
            {/* Unused things do not overlap, so their costs add up. */}
            {plural(smallCuts.length, "small unused thing")} cost{" "}
            {costOrTokens(sumOf(smallCuts))} ({percent(smallShare, 1)})
          </summary>
          <UnusedLink page={page} />
          <List page={page} name="small cuts" findings={smallCuts} />
        </Fold>
      )}
      {outcomes.length > 0 && (
        <div class="rest" id="outcomes">
          <h3>Did earlier changes pay?</h3>
          {outcomes.map((text) => <p key={text}>{text}</p>)}
        </div>
      )}
      {withoutAction.map((group) => (
        <ReasonGroup key={group.reason} page={page} group={group} />
      ))}
    </section>
  );
}

function ReasonGroup({ page, group }: { page: PageState; group: ReasonItem }) {
  const { reason, share, findings, smaller } = group;
  return (
    <Fold name={reason} class="reason">
      <summary>
        A cost of {costOrTokens(group)} ({percent(share, 1)}) {reason}
      </summary>
      <List page={page} name={reason} findings={findings} />
      {smaller.count > 0 && (
        <p class="note rest">
          {plural(smaller.count, "small finding")}: {costOrTokens(smaller)}
        </p>
      )}
    </Fold>
  );
}

function UnusedLink({ page: { session } }: { page: PageState }) {
  return (
    <p class="note">
      <a href={href({ view: "explore", session, list: "unused" })}>
        All that was never used, as one list
      </a>
    </p>
  );
}

function List(
  { page, name, findings }: {
    page: PageState;
    name: string;
    findings: FindingItem[];
  },
) {
  const keyOf = ({ kind, owner, action, turns }: FindingItem) =>
    JSON.stringify([kind, owner, action, turns[0]]);
  const [shown, more] = useShowMore(name, findings, 5);
  return (
    <>
      <ol class="findings">
        {shown.map((finding) => (
          <Finding key={keyOf(finding)} page={page} finding={finding} />
        ))}
      </ol>
      {more}
    </>
  );
}

function costOrTokens({ unpriced, cost, tokens }: Amount): string {
  return unpriced ? `${formatShort(tokens)} tokens` : formatDollars(cost);
}

function Finding({ page, finding }: { page: PageState; finding: FindingItem }) {
  const { kind, owner, share, action, turns } = finding;
  const isSaving = action && finding.saving === "replayed";
  return (
    <li>
      <h3>
        <span>
          {FINDING_LABELS[kind]}
          {owner && (
            <>
              :{" "}
              <a href={ownerLink(page, finding, owner)}>
                {lastName(owner.name ?? owner.kind)}
              </a>
            </>
          )}
        </span>
        <span class={isSaving ? "figure saving" : "figure"}>
          <small>{isSaving ? "Saves about" : "It cost"}</small>{" "}
          {costOrTokens(finding)} <small>{percent(share, 1)}</small>
        </span>
      </h3>
      {action && <Action finding={finding} />}
      <p class="note">
        <Advice page={page} finding={finding} />
      </p>
      {kind === "unused" && !owner && <UnusedLink page={page} />}
      {turns.length > 0 && (
        <p class="chips">
          {turns.map(({ session, turn }) => (
            <a
              key={`${session} ${turn}`}
              href={href(drawerRoute(page, session, "turn", turn))}
            >
              Turn {turn}
              {!page.session && ` of ${shortId(session, page.index.of)}`}
            </a>
          ))}
        </p>
      )}
    </li>
  );
}

function ownerLink(
  page: PageState,
  finding: FindingItem,
  { kind, name = "" }: Owner,
): string {
  const { session, index } = page;
  // This finding is about a subagent's turns, not its description. Only a session's turns can be filtered by subagent.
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
  if (kind === "result" && name === "Read") return zoomTo(page, "file");
  return zoomTo(page, kind, name);
}

/** The advice, with a link on each part that it names. Links to its other parts come after it. */
function Advice({ page, finding }: { page: PageState; finding: FindingItem }) {
  const { advice, parts } = finding;
  const mentions = parts.map((part) => {
    const call = `"${part.name.replace(/ \(result\)$/, "")}"`;
    const quoted = [call, part.name].find((text) => advice.includes(text));
    const start = quoted ? advice.lastIndexOf(quoted) : advice.length;
    return { ...part, start, end: start + (quoted?.length ?? 0) };
  }).sort((a, b) => a.start - b.start);
  return (
    <>
      {mentions.map(({ name, session, part, start, end }, at) => (
        <Fragment key={name}>
          <Sentence
            text={advice.slice(mentions[at - 1]?.end, start) +
              (start === end ? " " : "")}
          />
          <a href={href(drawerRoute(page, session, "part", part))} title={name}>
            {shortName(name)}
          </a>
        </Fragment>
      ))}
      <Sentence text={advice.slice(mentions.at(-1)?.end)} />
    </>
  );
}
