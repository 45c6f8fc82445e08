/** Lists the turns of one session that pass the filters. */
import { sum } from "../../base/numbers.ts";
import { plural } from "../../base/text.ts";
import { formatCost } from "../../format/money.ts";
import { sumOf } from "../../pricing/amount.ts";
import type { TurnItem } from "../data/types.ts";
import { FilterChips } from "./filter_chips.tsx";
import { filtersByLabel, hasLabels, nameOf } from "./filters.ts";
import { href, type Route } from "./route.ts";
import { addressOf, figureOf, type PageState } from "./page_state.ts";
import { countColumn, Table } from "./table.tsx";
import { timeOf } from "./time.ts";
import { joinNotes } from "./words.ts";

export function isChosen(turn: TurnItem, route: Route): boolean {
  return hasLabels(turn, route) &&
    (!route.prompt || route.prompt === String(turn.prompt));
}

export function promptSize({ stack }: TurnItem): number {
  return sum(Object.values(stack));
}

export function ChosenTurns(
  { page, turns }: { page: PageState; turns: TurnItem[] },
) {
  const { route, detail } = page;
  if (!route.prompt && !filtersByLabel(route)) return null;
  const rows = turns.filter((turn) => isChosen(turn, route));
  const prompt = detail?.prompts.find((one) => `${one.id}` === route.prompt);
  return (
    <section class="card" id="chosen">
      <div class="toolbar">
        <h2>
          {plural(rows.length, "turn")}{" "}
          <small>{figureOf(page, sumOf(rows))}</small>
        </h2>
        <FilterChips page={page} />
      </div>
      {prompt && <p class="note">After you typed: {prompt.text}</p>}
      <Table
        name="chosen turns"
        route={route}
        rows={rows}
        step={5}
        keyOf={addressOf}
        columns={[
          {
            label: "Turn",
            class: "name",
            cell: (turn) => (
              <a href={href({ ...route, turn: addressOf(turn) })}>
                Turn {turn.request}{" "}
                <small>
                  {joinNotes(
                    turn.agent && nameOf("agent", turn.agent),
                    turn.miss && "cache miss",
                  )}
                </small>
              </a>
            ),
          },
          {
            label: "Time",
            class: "wide",
            order: (turn) => turn.started ?? 0,
            cell: (turn) => timeOf(turn.started),
          },
          countColumn("Tokens", promptSize),
          {
            label: "Cost",
            order: (turn) => turn.cost,
            cell: (turn) => formatCost(turn),
          },
        ]}
      />
    </section>
  );
}
