/** What a session's prompts start with, which `--compare` sets beside another session's. */
import { sum } from "../base/numbers.ts";
import { type OwnerKind, ownerName } from "../base/owner.ts";
import { promptTokens } from "../pricing/bill.ts";
import { textOf } from "../prompt/content.ts";
import { difference, partsIn } from "./indexed_request.ts";
import type { BilledTurn } from "./priced_turn.ts";
import type { Size } from "./sizes.ts";
import type { Opening } from "./summary.ts";
import type { UniquePart } from "./unique_parts.ts";

const SETUP: OwnerKind[] = [
  "tool",
  "mcp",
  "memory",
  "skill",
  "agent",
  "hook",
  "style",
  "client",
];

/** `turns` are those of the session's first main conversation. */
export function openingOf(turns: BilledTurn[], sizes: Size[]): Opening {
  const { indexed, passes, reply, model } = turns[0];
  const first = partsIn(indexed);
  const setup = first.filter(isSetup);
  // In a terminal, a server can connect after the first prompt.
  const servers = new Set(setup.map(({ part }) => ownerName(part.owner)));
  const late = turns.slice(1).flatMap((turn) => {
    const added = difference(turn.before?.indexed, turn.indexed).added.filter((
      { part },
    ) => part.owner.kind === "mcp" && !servers.has(ownerName(part.owner)));
    for (const { part } of added) servers.add(ownerName(part.owner));
    return added.filter(isSetup);
  });
  const tokensOf = (some: UniquePart[]) =>
    sum(some.map(({ id }) => sizes[id].tokens));
  const byOwner = Map.groupBy(
    [...setup, ...late],
    ({ part }) => ownerName(part.owner),
  );
  return {
    started: reply.started,
    model,
    client: indexed.origin?.client,
    partial: Boolean(indexed.origin?.partial),
    tokens: promptTokens(passes[0]) - tokensOf(first) + tokensOf(setup) +
      tokensOf(late),
    owners: [...byOwner.values()].map((some) => ({
      owner: some[0].part.owner,
      tokens: tokensOf(some),
      chars: sum(some.map(({ part }) => textOf(part).trim().length)),
    })),
  };
}

/** A tool or skill that was loaded on the way is the work's, not the setup's. */
function isSetup({ part }: UniquePart): boolean {
  return SETUP.includes(part.owner.kind) && part.group !== "conversation" &&
    part.trait !== "loaded" && !part.name.endsWith("(loaded skill)");
}
