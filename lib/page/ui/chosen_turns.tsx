/** The turns of one session that the filters take, as a list. */
import { sum } from "../../base/numbers.ts";
import { formatInteger, plural } from "../../base/text.ts";
import { totalOf } from "../data/spent.ts";
import type { Spent, TurnItem } from "../data/types.ts";
import { FilterChips } from "./filter_chips.tsx";
import { hasLabels, labelsIn, nameOf } from "./filters.ts";
import { href, type Route } from "./route.ts";
import { measured, type Scope } from "./scope.ts";
import { Table } from "./table.tsx";
import { money, timeOf } from "./words.ts";

export function isChosen(turn: TurnItem, route: Route): boolean {
  return hasLabels(turn, route) &&
    (!route.prompt || route.prompt === String(turn.prompt));
}

export function promptSize({ stack }: TurnItem): number {
  return sum(Object.values(stack));
}

export function spentOn(turns: TurnItem[]): Spent {
  return totalOf(turns.map(({ bill, cost }) => ({
    tokens: sum(Object.values(bill ?? {})),
    cost: cost ?? 0,
    unpriced: Boolean(bill) && cost === null,
  })));
}

export function ChosenTurns(
  { scope, turns }: { scope: Scope; turns: TurnItem[] },
) {
  const { route, detail } = scope;
  if (!route.prompt && !Object.keys(labelsIn(route)).length) return null;
  const rows = turns.filter((turn) => isChosen(turn, route));
  const prompt = detail?.prompts.find((one) =>
    `${one.started}` === route.prompt
  );
  return (
    <section class="card" id="chosen">
      <div class="toolbar">
        <h2>
          {plural(rows.length, "turn")}{" "}
          <small>{measured(scope, spentOn(rows))}</small>
        </h2>
        <FilterChips scope={scope} />
      </div>
      {prompt && <p class="note">After you typed: {prompt.text}</p>}
      <Table
        route={route}
        rows={rows}
        step={5}
        keyOf={({ request }) => String(request)}
        columns={[
          {
            label: "Turn",
            class: "name",
            cell: ({ request, agent, miss }) => (
              <a href={href({ ...route, turn: String(request) })}>
                Turn {request}{" "}
                <small>
                  {[agent && nameOf("agent", agent), miss && "cache miss"]
                    .filter(Boolean).join(" · ")}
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
          {
            label: "Tokens",
            order: promptSize,
            cell: (turn) => formatInteger(promptSize(turn)),
          },
          {
            label: "Cost",
            order: (turn) => turn.cost ?? 0,
            cell: (turn) => money(spentOn([turn])),
          },
        ]}
      />
    </section>
  );
}
