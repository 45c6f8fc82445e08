/** Each conversation's prompt, turn by turn. */
import { formatCost } from "../../format/money.ts";
import type { ConversationRow } from "../../ledger/summary.ts";
import { largestFirst } from "../../base/numbers.ts";
import { formatInteger, plural } from "../../base/text.ts";
import { KIND_LABELS } from "../../format/labels.ts";
import { sumOf } from "../../pricing/amount.ts";
import type { SessionDetail, TurnItem } from "../data/types.ts";
import { Chart } from "./chart.tsx";
import { ChosenTurns, isChosen, promptSize } from "./chosen_turns.tsx";
import { STACK_ORDER } from "./kinds.ts";
import { Now } from "./now.tsx";
import { href } from "./route.ts";
import {
  addressOf,
  drawerRoute,
  figureOf,
  type PageState,
} from "./page_state.ts";
import { Dot, Facts, useShowMore } from "./widgets.tsx";
import { timeOf } from "./time.ts";
import {
  CONVERSATION_LABELS,
  formatShort,
  joinNotes,
  TOTAL_LABELS,
} from "./words.ts";

export function Timeline(
  { page, detail }: { page: PageState; detail: SessionDetail },
) {
  const { turns, conversations, steps } = detail;
  const turnsOf = Map.groupBy(turns, (turn) => turn.conversation);
  const compactions = new Set(
    conversations.filter(({ kind }) => kind === "compaction")
      .map(({ id }) => turnsOf.get(id)![0].request),
  );
  const compactedAfter = new Set(
    steps.filter(({ request }) => compactions.has(request))
      .map(({ from }) => from),
  );
  const kinds = STACK_ORDER.filter((kind) =>
    turns.some(({ stack }) => stack[kind])
  );
  // Requests that could not be read are in no conversation, and come last.
  const rows = [
    ...largestFirst(conversations, ({ kind }) => Number(kind === "main")),
    ...turnsOf.has(null) ? [undefined] : [],
  ];
  const [shown, more] = useShowMore("conversations", rows, 40);
  const newest = page.sessions[0].running ? turns.at(-1) : undefined;
  return (
    <>
      <Now page={page} />
      <Totals page={page} detail={detail} />
      <ChosenTurns page={page} turns={turns} />
      <ul class="legend">
        {kinds.map((kind) => (
          <li key={kind}>
            <Dot kind={kind} />
            {KIND_LABELS[kind]}
          </li>
        ))}
        <li>
          <i class="sign miss" />Cache miss
        </li>
        <li>
          <i class="sign compacted" />Compaction
        </li>
        {newest && (
          <li>
            <i class="sign newest" />
            <a
              href={href(
                drawerRoute(page, detail.id, "turn", addressOf(newest)),
              )}
            >
              Newest: turn {newest.request}
            </a>
          </li>
        )}
      </ul>
      <div class="conversations">
        {shown.map((row) => (
          <Conversation
            key={addressOf(turnsOf.get(row?.id ?? null)![0])}
            page={page}
            row={row}
            turns={turnsOf.get(row?.id ?? null)!}
            compactedAfter={compactedAfter}
            newest={newest}
          />
        ))}
      </div>
      {more}
    </>
  );
}

/** What each kind of conversation cost, where there is more than one kind. */
function Totals({ page, detail }: { page: PageState; detail: SessionDetail }) {
  const totals = Object.entries(detail.summary.conversations);
  if (totals.length < 2) return null;
  return (
    <Facts
      large
      facts={totals.map(([kind, total]) => [
        TOTAL_LABELS[kind as ConversationRow["kind"]],
        figureOf(page, total),
        plural(total.turns, "turn"),
      ])}
    />
  );
}

interface Props {
  page: PageState;
  row?: ConversationRow;
  turns: TurnItem[];
  compactedAfter: Set<number | undefined>;
  /** Set while the session runs. */
  newest?: TurnItem;
}

function Conversation({ page, row, turns, compactedAfter, newest }: Props) {
  const link = (turn: TurnItem) =>
    href({ ...page.route, turn: addressOf(turn) });
  const [misses, more] = useShowMore(
    `misses from ${addressOf(turns[0])}`,
    turns.filter(({ miss }) => miss),
    6,
  );
  const isLong = row?.kind === "main" || turns.length > 30;
  const kind = row
    ? CONVERSATION_LABELS[row.kind]
    : "Requests that could not be read";
  const models = new Set(turns.map(({ model }) => model));
  return (
    <section class={isLong ? "card long" : "card"}>
      <h2>
        <span>
          <span class="tag">
            {kind}
            {turns[0].compacted && ", after a compaction"}
          </span>{" "}
          {row?.title}
        </span>
        <span class="figure">
          {!page.summary.dryRun && formatCost(sumOf(turns))}{" "}
          <small>{plural(turns.length, "turn")}</small>
        </span>
      </h2>
      <Chart
        height={isLong && turns.length > 2 ? 180 : 64}
        minBars={isLong ? 24 : 12}
        format={formatShort}
        hint={joinNotes(
          "Prompt tokens by turn",
          timeOf(turns[0].started),
          ...models,
        )}
        bars={turns.map((turn) => ({
          key: addressOf(turn),
          tick: String(turn.request),
          href: link(turn),
          stack: turn.stack,
          isDim: !isChosen(turn, page.route),
          marks: [
            turn === newest && "newest",
            turn.miss && "miss",
            (turn.compacted || compactedAfter.has(turn.request)) && "compacted",
          ],
          label: joinNotes(
            `Turn ${turn.request}`,
            `${formatInteger(promptSize(turn))} tokens`,
            turn.cost && formatCost(turn),
            turn === newest && "the newest",
            turn.miss && "cache miss",
            turn.compacted && "starts from a summary",
            compactedAfter.has(turn.request) && "compacted after it",
          ),
        }))}
      />
      {misses.length > 0 && (
        <ul class="misses">
          {misses.map((turn) => (
            <li key={addressOf(turn)}>
              <a href={link(turn)}>
                <span>
                  <i class="sign miss" />
                  <b>Turn {turn.request}</b> {turn.miss!.why}
                </span>
                <b>{figureOf(page, turn.miss!)}</b>
              </a>
            </li>
          ))}
        </ul>
      )}
      {more}
    </section>
  );
}
