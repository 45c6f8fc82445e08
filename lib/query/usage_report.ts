/** Some summaries added together: one run, all runs of a folder, or a history. */
import type { Json } from "../base/json.ts";
import { largestFirst, sum, sumOrNull } from "../base/numbers.ts";
import { type Owner, ownerName } from "../base/owner.ts";
import { withPlugin } from "../claude_code/names.ts";
import {
  add,
  type Amount,
  dollarsOf,
  sumOf,
  zeroAmount,
} from "../pricing/amount.ts";
import { billOf, iterationsOf, writtenTokens } from "../pricing/bill.ts";
import {
  type Basis,
  type SessionSummary,
  type Totals,
  type TurnRow,
  UNKNOWN_AGENT,
} from "../ledger/summary.ts";
import { type Finding, findingsOf } from "../findings/findings.ts";
import { rounded } from "../pricing/prices.ts";

export interface UsageReport extends Spending {
  summaries: SessionSummary[];
  /** Largest first, as are the groups and the findings. */
  owners: OwnerTotal[];
  groups: GroupTotal[];
  findings: Finding[];
  /** Calls and loads by the owner's name, and by `plugin:<name>`. */
  uses: Map<string, number>;
  /** With the owners' `sent`, these two add up to `total`. */
  output: Amount;
  extras: Amount;
  total: Amount;
  /** Of `unsized`: the start of the prompts, where an older client did not record it. */
  unrecordedStart: Amount;
  unrecorded_cost_usd: number | null;
  warnings: string[];
}

/** What some turns used and cost. */
export interface Spending {
  requests: number;
  usage: {
    input_tokens: number;
    cache_creation_input_tokens: number;
    cache_read_input_tokens: number;
    output_tokens: number;
  };
  /** Output that the replies did not report. It is in the cost, and not in `usage`. */
  unreported_output_tokens: number;
  /** Null if a billed turn has no price. */
  cost_usd: number | null;
}

/** Totals, and the figures that are shown of them. Each is null until it is known. */
export interface Figures extends Totals {
  tokens_sent: number | null;
  cost_usd: number | null;
  /** That of most of its tokens. */
  basis: Basis;
}

export interface OwnerTotal extends Figures {
  owner: Owner;
  /** Null for an owner that cannot be used, or an agent whose use cannot be told. */
  uses: number | null;
  /** How many turns, and how many runs or sessions, carried it. Dry runs are not counted. */
  turns: number;
  sessions: number;
}

export interface GroupTotal extends Figures {
  name: string;
}

/** What the client offers, and the model or the user may then use. */
const USABLE = ["tool", "mcp", "skill", "agent"];

export function usageReportOf(summaries: SessionSummary[]): UsageReport {
  const turns = turnsOf(summaries);
  // Beside real runs, a dry run's parts would be tokens that no bill has.
  const real = summaries.filter((summary) => !summary.dryRun);
  const counted = real.length ? real : summaries;
  const answered = turns.some((turn) => turn.usage);

  const rows = counted.flatMap((summary) =>
    summary.owners.map((row) => ({ row, dry: summary.dryRun }))
  );
  const plugins = new Set(rows.flatMap(({ row }) => row.owner.plugin ?? []));
  const byOwner = Map.groupBy(rows, ({ row }) => ownerName(row.owner));
  const uses = new Map<string, number>();
  const addUses = (name: string, count: number) =>
    uses.set(name, (uses.get(name) ?? 0) + count);
  for (const summary of summaries) {
    summary.uses.forEach((count, name) => addUses(name, count));
  }
  const usesOf = usesFinder(uses, byOwner);

  const owners = [...byOwner.values()].map((some): OwnerTotal => {
    const owner = withPlugin(
      (some.find(({ row }) => row.owner.plugin ?? row.owner.alias) ?? some[0])
        .row.owner,
      plugins,
    );
    const offered = some.filter(({ row, dry }) => row.turns && !dry);
    return {
      owner,
      ...figuresOf(some.map(({ row }) => row), answered),
      uses: usesOf(owner),
      turns: sum(offered.map(({ row }) => row.turns)),
      sessions: offered.length,
    };
  });
  for (const { owner, uses: count } of owners) {
    if (count && USABLE.includes(owner.kind)) uses.set(ownerName(owner), count);
    if (count && owner.plugin) addUses(`plugin:${owner.plugin}`, count);
  }
  const groups = [
    ...Map.groupBy(
      counted.flatMap((summary) => summary.groups),
      (row) => row.name,
    ),
  ]
    .map(([name, some]): GroupTotal => ({
      name,
      ...figuresOf(some, answered),
    }));

  const output = sumOf(summaries.map((summary) => summary.output));
  const extras = sumOf(summaries.map((summary) => summary.extras));
  const unpriced = new Set(
    turns.filter((turn) => turn.usage && turn.cost_usd === null).map((turn) =>
      turn.model ?? "a reply with no model"
    ),
  );
  return {
    ...spendingOf(turns),
    summaries,
    owners: largestFirst(owners, tokensOf),
    groups: largestFirst(groups, tokensOf),
    findings: findingsOf(
      real,
      owners.filter(({ owner }) => USABLE.includes(owner.kind)),
    ),
    uses,
    output,
    extras,
    total: sumOf([output, extras, ...groups.map((group) => group.sent)]),
    unrecordedStart: sumOf(counted.map((summary) => summary.unrecordedStart)),
    unrecorded_cost_usd: rounded(
      sumOrNull(summaries.map((summary) => summary.unrecorded)),
    ),
    warnings: [
      ...new Set([
        ...summaries.flatMap(({ id, warnings }) =>
          warnings.map((text) =>
            summaries.length > 1 && /^\d/.test(text) ? `${id}: ${text}` : text
          )
        ),
        ...unpriced.size
          ? [
            `no price is known for ${
              [...unpriced].sort().join(", ")
            }; use --prices FILE to see costs`,
          ]
          : [],
      ]),
    ],
  };
}

/** A loop is several times quicker than `flatMap`. */
export function turnsOf(summaries: SessionSummary[]): TurnRow[] {
  const all: TurnRow[] = [];
  for (const { turns } of summaries) for (const turn of turns) all.push(turn);
  return all;
}

export function spendingOf(turns: TurnRow[]): Spending {
  const usage = {
    input_tokens: 0,
    cache_creation_input_tokens: 0,
    cache_read_input_tokens: 0,
    output_tokens: 0,
  };
  function count(one: Json): void {
    const bill = billOf(one);
    usage.input_tokens += bill.input;
    usage.cache_creation_input_tokens += writtenTokens(bill);
    usage.cache_read_input_tokens += bill.cache_read;
    usage.output_tokens += bill.output;
  }
  let [unreported, cost, unpriced] = [0, null as number | null, false];
  for (const turn of turns) {
    unreported += turn.unreportedOutput;
    if (turn.cost_usd !== null) cost = (cost ?? 0) + turn.cost_usd;
    if (!turn.usage) continue;
    unpriced ||= turn.cost_usd === null;
    count(turn.usage);
    if (turn.usage.iterations) {
      iterationsOf(turn.usage, "compaction").forEach(count);
    }
  }
  return {
    requests: turns.length,
    usage,
    unreported_output_tokens: unreported,
    cost_usd: unpriced ? null : rounded(cost),
  };
}

/** Some totals added up. With no reply `answered`, no cost is known. */
export function figuresOf(some: Totals[], answered = true): Figures {
  const all = {
    sent: zeroAmount(),
    counted: 0,
    estimated: zeroAmount(),
    sized: false,
  };
  for (const { sent, counted, estimated, sized } of some) {
    add(all.sent, sent);
    add(all.estimated, estimated);
    all.counted += counted;
    all.sized ||= sized;
  }
  const { sent, counted, estimated, sized } = all;
  const billed = sent.tokens - counted;
  return {
    ...all,
    tokens_sent: sized ? sent.tokens : null,
    cost_usd: sized && answered ? dollarsOf(sent) : null,
    basis: !sized || estimated.tokens > Math.max(counted, billed)
      ? "estimated"
      : counted >= billed
      ? "counted"
      : "billed",
  };
}

/** Sized and estimated together: what to rank and draw by. */
export function tokensOf({ sent, estimated }: Totals): number {
  return sent.tokens + estimated.tokens;
}

/**
 * The client also takes a name in another case, and a plugin's skill or agent
 * without the plugin's name. Such a use must not be lost.
 */
function usesFinder(
  uses: Map<string, number>,
  owners: Map<string, unknown>,
): (owner: Owner) => number | null {
  const unmatched = Map.groupBy(
    [...uses].filter(([name]) => !owners.has(name)),
    ([name]) => name.toLowerCase(),
  );
  return (owner) => {
    if (owner.kind === "result" || owner.kind === "call") {
      return uses.get(`call:${owner.name}`) ?? 0;
    }
    if (owner.kind === "file") return uses.get(ownerName(owner)) ?? null;
    if (!USABLE.includes(owner.kind)) return null;
    const name = ownerName(owner);
    const others = [name, name.replace(`:${owner.plugin}:`, ":")].map((each) =>
      each.toLowerCase()
    );
    const alike = [...new Set(others)].flatMap((spelling) =>
      unmatched.get(spelling) ?? []
    );
    const byAlias = owner.alias ? uses.get(`${owner.kind}:${owner.alias}`) : 0;
    const count = sum([
      uses.get(name),
      byAlias,
      ...alike.map(([, count]) => count),
    ]);
    return count ||
      (owner.kind === "agent" && uses.has(UNKNOWN_AGENT) ? null : 0);
  };
}
