/** The cost, where it went, and what to do about it. */
import { sum } from "../../base/numbers.ts";
import { formatInteger, plural } from "../../base/text.ts";
import { percent } from "../../format/figures.ts";
import { formatDollars } from "../../format/money.ts";
import { sumOf } from "../../pricing/amount.ts";
import { Breakdown } from "./breakdown.tsx";
import { Comparison } from "./comparison.tsx";
import { Findings } from "./findings.tsx";
import { Now, RunningSessions } from "./now.tsx";
import { figureOf, type PageState, showsAll } from "./page_state.ts";
import { UsageLimits } from "./usage_limits.tsx";
import { WhereItWent } from "./where_it_went.tsx";
import { Facts } from "./widgets.tsx";
import { formatShort, TOTAL_LABELS, unreportedInWords } from "./words.ts";

export function Overview({ page }: { page: PageState }) {
  const { comparison } = page.index;
  const isAll = showsAll(page);
  return (
    <>
      <Headline page={page} />
      <Now page={page} />
      <RunningSessions page={page} />
      {isAll && comparison && (
        <Comparison
          page={page}
          comparison={comparison}
        />
      )}
      {isAll && <UsageLimits page={page} />}
      <div class="columns">
        <WhereItWent page={page} />
        <Findings page={page} />
      </div>
      {page.detail && <Breakdown page={page} />}
    </>
  );
}

function Headline({ page }: { page: PageState }) {
  const { summary, index, session, sessions, detail } = page;
  const { cost, unpriced, dryRun, turns, prompt, cached, output } = summary;
  const { unreportedOutput, conversations: { main, subagent } } = summary;
  const misses = sum(sessions.map((one) => one.misses));
  const [figure, costNote] = dryRun
    ? ["Nothing", "A dry run: no model was called"]
    : !cost
    ? ["Unknown", "No billed turn has a price"]
    : [(unpriced ? "At least " : "") + formatDollars(cost), "At list prices"];
  return (
    <Facts
      large
      facts={[
        [
          "Cost",
          figure,
          costNote,
          ...main && subagent
            ? [
              `${TOTAL_LABELS.main} ${figureOf(page, main)}`,
              `${TOTAL_LABELS.subagent} ${figureOf(page, subagent)}`,
            ]
            : [],
        ],
        [
          "Turns",
          formatInteger(turns),
          session
            ? plural(detail?.conversations.length ?? 1, "conversation")
            : plural(sessions.length, index.of),
        ],
        [
          "Prompt tokens",
          formatShort(prompt || sumOf(summary.owners).tokens),
          prompt ? "Over all turns" : "Sent, but not billed",
        ],
        [
          "From the cache",
          percent(cached, prompt),
          `${formatInteger(misses)} cache ${misses === 1 ? "miss" : "misses"}`,
        ],
        [
          "Output tokens",
          prompt && formatShort(output),
          unreportedOutput && unreportedInWords(unreportedOutput),
        ],
      ]}
    />
  );
}
