/** One turn: its bill, why it missed the cache, what was new in it, and all that it carried. */
import { largestFirst } from "../../base/numbers.ts";
import { formatInteger, plural } from "../../base/text.ts";
import { percent } from "../../format/figures.ts";
import { KIND_LABELS } from "../../format/labels.ts";
import { formatCost, formatDollars } from "../../format/money.ts";
import type { CostKind } from "../../ledger/cost_row.ts";
import type { PartItem, SessionDetail, TurnItem } from "../data/types.ts";
import { promptSize } from "./chosen_turns.tsx";
import { replace } from "./place.ts";
import { href } from "./route.ts";
import { addressOf, drawerRoute, type PageState } from "./page_state.ts";
import { countColumn, Table } from "./table.tsx";
import { Dot, Facts, Rank } from "./widgets.tsx";
import { timeOf } from "./time.ts";
import { CONVERSATION_LABELS, joinNotes, unreportedInWords } from "./words.ts";

/** How many copies there are of each part, by its id. */
type Copies = Map<number, number>;

interface Props {
  page: PageState;
  detail: SessionDetail;
  turn: TurnItem;
}

/** Both links stay in place at either end, so that neither the pointer nor the focus is lost. */
export function TurnSteps({ page, detail, turn }: Props) {
  const step = (by: number, label: string) => {
    const neighbourIn = (key: "conversation" | "chain") => {
      const turns = detail.turns.filter((one) => one[key] === turn[key]);
      return turns[turns.indexOf(turn) + by];
    };
    const other = neighbourIn("conversation") ?? neighbourIn("chain");
    const route = drawerRoute(
      page,
      detail.id,
      "turn",
      addressOf(other ?? turn),
    );
    return (
      <a
        href={href(route)}
        onClick={(event) => {
          // So that Back leaves the turns, and does not walk through them.
          event.preventDefault();
          replace(route);
        }}
        aria-disabled={!other}
      >
        {label}
      </a>
    );
  };
  return (
    <p class="chips steps">
      {step(-1, "← Previous")}
      {step(1, "Next →")}
    </p>
  );
}

export function TurnView(props: Props) {
  const { page, detail, turn } = props;
  const { request, bill, cost, model } = turn;
  const row = detail.conversations.find(({ id }) => id === turn.conversation);
  const typed = detail.prompts.find(({ id }) => id === turn.prompt);
  const steps = new Map(detail.steps.map((step) => [step.request, step]));
  const step = steps.get(request);
  const before = detail.turns.find((one) => one.request === step?.from);
  const carried: Copies = new Map();
  for (let one = step; one; one = steps.get(one.from!)) {
    count(one.added, 1, carried);
    count(one.left, -1, carried);
  }
  const stack = largestFirst(
    Object.entries(turn.stack) as [CostKind, number][],
    ([, tokens]) => tokens,
  );
  const prompt = promptSize(turn);
  const growth = before && prompt - promptSize(before);
  const list = (title: string, copies: Copies) => (
    <Parts key={title} {...props} title={title} copies={copies} />
  );
  return (
    <>
      <p class="note">
        {row && CONVERSATION_LABELS[row.kind]}
        {row?.title && `: ${row.title}`}
        {!page.session && (
          <>
            {" · "}
            <a href={href({ view: "timeline", session: detail.id })}>
              Its {page.index.of}
            </a>
          </>
        )}
      </p>
      <h2 id="opened">Turn {request}</h2>
      <p class="note">
        {joinNotes(
          timeOf(turn.started),
          model,
          turn.branch && `branch ${turn.branch}`,
          turn.skill && `skill ${turn.skill}`,
        )}
      </p>
      {typed && <p class="note">After you typed: {typed.text}</p>}
      <Facts
        facts={[
          [
            "Cost",
            (cost || turn.unpriced) && formatCost(turn),
            bill && `With ${plural(bill.output, "token")} of output`,
            turn.estimatedTokens && unreportedInWords(turn.estimatedTokens),
          ],
          [
            "Prompt",
            plural(prompt, "token"),
            growth !== undefined &&
            `${formatInteger(Math.abs(growth))} ${
              growth < 0 ? "less" : "more"
            } than turn ${before!.request}`,
          ],
          bill
            ? [
              "From the cache",
              percent(bill.read, bill.read + bill.written + bill.fresh),
              `${formatInteger(bill.written)} written to it, ${
                formatInteger(bill.fresh)
              } uncached`,
            ]
            : ["Bill", "None", "Not answered yet, or refused"],
        ]}
      />
      {turn.miss && <Miss {...props} before={before} />}
      {step?.from !== undefined && list("New in this turn", count(step.added))}
      {step && list("No longer in it", count(step.left))}
      <h3>What it was made of</h3>
      <ul class="ranks">
        {stack.map(([kind, tokens]) => (
          <Rank
            key={kind}
            kind={kind}
            name={KIND_LABELS[kind]}
            figure={formatInteger(tokens)}
            bar={tokens / stack[0][1]}
          />
        ))}
      </ul>
      {list("All that it held", carried)}
    </>
  );
}

/** Adds `by` to the copies of each of these parts. */
function count(ids: number[], by = 1, copies: Copies = new Map()): Copies {
  for (const id of ids) copies.set(id, (copies.get(id) ?? 0) + by);
  return copies;
}

function Parts(
  { page, detail, title, copies }: Props & { title: string; copies: Copies },
) {
  const tokensOf = ({ id, size }: PartItem) => size * copies.get(id)!;
  const held = detail.parts.filter(({ id }) => copies.get(id)! > 0);
  const rows = largestFirst(held, tokensOf);
  if (!rows.length) return null;
  return (
    <section>
      <h3>{title}</h3>
      <Table
        name={`${title} ${page.route.turn}`}
        rows={rows}
        step={10}
        keyOf={({ id }) => String(id)}
        columns={[
          {
            label: "Name",
            class: "name",
            cell: ({ id, kind, name }) => (
              <a href={href(drawerRoute(page, detail.id, "part", id))}>
                <Dot kind={kind} />
                {name}{" "}
                <small>
                  {copies.get(id)! > 1
                    ? `${formatInteger(copies.get(id)!)} copies`
                    : KIND_LABELS[kind]}
                </small>
              </a>
            ),
          },
          countColumn("Tokens", tokensOf),
        ]}
      />
    </section>
  );
}

function Miss({ page, detail, turn, before }: Props & { before?: TurnItem }) {
  const { why, tokens, cost, was, now, change } = turn.miss!;
  const link = (id: number | undefined, label: string) =>
    id !== undefined && (
      <a href={href(drawerRoute(page, detail.id, "part", id))}>{label}</a>
    );
  return (
    <section class="callout">
      <h3>
        <i class="sign miss" />Cache miss: {why}
      </h3>
      <p>
        {plural(tokens, "cached token")} had to be paid for again{cost > 0 &&
          `, at ${formatDollars(cost)} more than reading them`}.
        {before?.model && before.model !== turn.model &&
          ` The turn before went to ${before.model}, and this one to ${turn.model}.`}
      </p>
      {change && (
        <pre class="text">
          {change.before}
          {change.was && <del>{change.was}</del>}
          {change.now && <ins>{change.now}</ins>}
          {change.after}
        </pre>
      )}
      <p class="chips">
        {link(was, "The text as it was")}
        {link(now, "The text as it is")}
      </p>
    </section>
  );
}
