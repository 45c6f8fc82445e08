/** The cost, where it went, and what to do about it. */
import { sum } from "../../base/numbers.ts";
import { formatInteger, plural } from "../../base/text.ts";
import { dollars, percent } from "../../format/figures.ts";
import { totalOf } from "../data/spent.ts";
import { Breakdown } from "./breakdown.tsx";
import { Comparison } from "./comparison.tsx";
import { Findings } from "./findings.tsx";
import { Now, RunningSessions } from "./now.tsx";
import { measured, type Scope, showsAll } from "./scope.ts";
import { UsageLimits } from "./usage_limits.tsx";
import { WhereItWent } from "./where_it_went.tsx";
import { Facts } from "./widgets.tsx";
import { recoveredOutput, short, TOTALS } from "./words.ts";

export function Overview({ scope }: { scope: Scope }) {
  const { comparison } = scope.index;
  const isAll = showsAll(scope);
  return (
    <>
      <Headline scope={scope} />
      <Now scope={scope} />
      <RunningSessions scope={scope} />
      {isAll && comparison && (
        <Comparison scope={scope} comparison={comparison} />
      )}
      {isAll && <UsageLimits scope={scope} />}
      <div class="columns">
        <WhereItWent scope={scope} />
        <Findings scope={scope} />
      </div>
      {scope.detail && <Breakdown scope={scope} />}
    </>
  );
}

function Headline({ scope }: { scope: Scope }) {
  const { summary, index, session, sessions, detail } = scope;
  const { cost, unpriced, dryRun, turns, prompt, cached, output } = summary;
  const { unreportedOutput, conversations: { main, subagent } } = summary;
  const misses = sum(sessions.map((one) => one.misses));
  const [figure, costNote] = dryRun
    ? ["Nothing", "A dry run: no model was called"]
    : !cost
    ? ["Unknown", "No billed turn has a price"]
    : [(unpriced ? "At least " : "") + dollars(cost), "At list prices"];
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
              `${TOTALS.main} ${measured(scope, main)}`,
              `${TOTALS.subagent} ${measured(scope, subagent)}`,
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
          short(prompt || totalOf(summary.owners).tokens),
          prompt ? `And ${short(output)} of output` : "Sent, but not billed",
          unreportedOutput > 0 && recoveredOutput(unreportedOutput),
        ],
        [
          "From the cache",
          percent(cached, prompt),
          `${formatInteger(misses)} ${misses === 1 ? "miss" : "misses"}`,
        ],
      ]}
    />
  );
}
