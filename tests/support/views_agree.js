// Checks that every figure which two views of a history share is equal in both.
import { assert, assertAlmostEquals, assertEquals } from "@std/assert";
import { KIND_LABELS } from "../../lib/format/labels.ts";
import { formatCost, formatMarkedCost } from "../../lib/format/money.ts";
import { pageIndexOf } from "../../lib/page/data/page_index.ts";
import { rankedParts } from "../../lib/page/data/parts.ts";
import { sessionDetailOf } from "../../lib/page/data/session_detail.ts";
import { LABEL_KEYS } from "../../lib/page/data/types.ts";
import { measureOf, sumOf } from "../../lib/pricing/amount.ts";
import { groupCosts, rankBy } from "../../lib/query/group.ts";
import { KEYS } from "../../lib/query/keys.ts";
import { total } from "./ledger.js";
import { viewsOf } from "./views.js";

const tokensOf = ({ tokens_sent, usage, unreported_output_tokens }) =>
  tokens_sent ??
    total(Object.values(usage).map((n) => ({ n })), "n") +
      unreported_output_tokens;

/** A JSON line has the figures of an amount on the page. */
function assertSame(line, amount, what) {
  assertEquals(
    [tokensOf(line), line.cost_usd === null],
    [amount.tokens, amount.unpriced],
    what,
  );
  assertAlmostEquals(line.known_cost_usd, amount.cost, 1e-6, what);
  if (!amount.unpriced) assertEquals(line.cost_usd, line.known_cost_usd, what);
}

/** Returns the `run` line and the `owner` lines, so that a test can tell what was covered. */
export async function assertViewsAgree(dir, label) {
  const { source, report, print, json } = await viewsOf(dir);
  const lines = await json();
  const page = pageIndexOf({ of: "session" }, report, new Map());
  const { owners } = page.summary;
  assertSame(lines.run, page.summary, `${label}: the total`);
  assertSame(lines.run, sumOf(owners), `${label}: all owners`);

  for (const key of KEYS) {
    const what = `${label}: by ${key}`;
    const { row: rows } = await json(key);
    assertEquals(
      rows.map(tokensOf).reduce((a, b) => a + b),
      tokensOf(lines.run),
      what,
    );
    assertAlmostEquals(
      total(rows, "known_cost_usd"),
      lines.run.known_cost_usd,
      1e-6,
      what,
    );

    const csv = (await print("csv", key)).trim().split("\r\n").slice(1);
    assertEquals(
      csv.map((record) => record.split(",").slice(-2)),
      rows.map((row) => [`${row.cost_usd ?? ""}`, `${row.known_cost_usd}`]),
      what,
    );
    const table = (await print("table", key)).split("\n\n")[1].split("\n");
    rows.slice(0, 30).forEach(({ cost_usd, known_cost_usd: cost }, at) => {
      const [figure] = table[at + 1].trim().replace("~", "").split(" ");
      assertEquals(
        figure,
        formatCost({ cost, unpriced: cost_usd === null }),
        what,
      );
    });

    const onPage = LABEL_KEYS.includes(key)
      ? groupCosts(
        page.sessions.flatMap(({ costs }) => costs),
        (row) => row[key] ?? null,
      )
      : key === "session"
      ? groupCosts(page.sessions, ({ id }) => id)
      : key === "kind"
      ? groupCosts(owners, ({ kind }) => kind.replace("unrecorded", "unsized"))
      : undefined;
    for (const row of onPage ? rows : []) {
      assertSame(row, onPage.get(row.by[key]), `${what} ${row.by[key]}`);
    }
  }

  const byOwner = new Map(
    (await json("owner")).row.map((row) => [row.by.owner, row]),
  );
  const figures = ({ tokens_sent, estimate, cost_usd, estimated_cost_usd }) => [
    tokens_sent,
    estimate,
    cost_usd,
    estimated_cost_usd,
  ];
  const onPage = groupCosts(owners, ({ kind, name }) => `${kind}:${name}`);
  for (const line of lines.owner.filter(({ tokens_sent }) => tokens_sent)) {
    const what = `${label}: ${line.name}`;
    assertEquals(figures(line), figures(byOwner.get(line.name)), what);
    if (onPage.has(line.name)) assertSame(line, onPage.get(line.name), what);
  }
  assertEquals(
    total(lines.group, "tokens_sent"),
    total(lines.owner, "tokens_sent"),
    label,
  );

  // The screen lists the kinds in the page's order, and with its figures.
  const kinds = rankBy(
    measureOf(page.summary),
    groupCosts(owners, ({ kind }) => kind).values(),
  );
  const shown = (await print("table")).split("\n")
    .map((line) =>
      /^(\S.*?)(?: \([\d,]+\))?  +(\S+)  +[\d.]+%/.exec(line)?.slice(1)
    )
    .filter((row) => row && row[0] !== "Everything else");
  assert(shown.length >= 3, label);
  if (page.summary.cost) {
    assertEquals(
      shown,
      kinds.slice(0, shown.length)
        .map((
          group,
        ) => [KIND_LABELS[group.rows[0].kind], formatMarkedCost(group)]),
      label,
    );
  }

  // A session's own page is read again from its transcript, and its parts and turns add up too.
  for (const line of lines.session.slice(0, 20)) {
    const what = `${label}: session ${line.id}`;
    const analysis = await source.analysis(line.id);
    const detail = sessionDetailOf(analysis, rankedParts(analysis));
    assertSame(line, detail.summary, what);
    assertSame(line, sumOf(detail.turns), what);
    const parts = groupCosts(
      detail.parts,
      ({ kind, owner }) => `${kind}:${owner}`,
    );
    for (const owner of detail.summary.owners) {
      const own = parts.get(`${owner.kind}:${owner.name}`);
      if (own) assertEquals(own.tokens, owner.tokens, what);
    }
  }
  return lines;
}
