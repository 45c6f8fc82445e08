import { bestCuts, offSwitch } from "../../analysis/cuts.ts";
import { type Entry, totalsOf } from "../../analysis/ledger.ts";
import type { Run } from "../../analysis/run.ts";
import { grouped, plural } from "../../base/text.ts";
import { dollars, percent, tokenFigure } from "../figures.ts";
import {
  conversationsOf,
  hasCosts,
  headline,
  missCause,
  promptTotal,
  sentFigure,
  shareOf,
  turnTotals,
} from "../run_words.ts";
import { growthOf } from "./growth.ts";
import { Html, markup, table } from "./html.ts";
import script from "./script.js" with { type: "text" };
import style from "./style.css" with { type: "text" };
import { kindOf, shortName, treemapOf } from "./treemap.ts";

/** A run as one page that loads nothing. `texts` has the parts to show. */
export function runPage(run: Run, texts: Map<Entry, string>): string {
  const { summary, shown: { groups }, unused, misses, gaps } = run;
  const shown = [...texts.keys()];
  const prompts = promptTotal(summary);
  const priced = hasCosts(run);
  const cost = (cell: string) => priced ? [cell] : [];
  const section = (title: string, body: Html | false) =>
    body && markup`<section><h2>${title}</h2>${body}</section>`;

  const stats = Object.entries({
    "prompt tokens": grouped(prompts),
    "from the cache": percent(summary.usage.cache_read_input_tokens, prompts),
    "output tokens": grouped(summary.usage.output_tokens),
    [misses.length === 1 ? "cache miss" : "cache misses"]: grouped(
      misses.length,
    ),
    "at list prices": summary.cost_usd ? dollars(summary.cost_usd) : "",
  }).map(([label, figure]) =>
    figure && markup`<div><b>${figure}</b>${label}</div>`
  );

  const cuts = bestCuts(groups, unused).map((cut) =>
    markup`<li><b title="${cut.name}">${shortName(cut.name)}</b><span>${
      sentFigure(cut)
    } tokens${
      cut.cost_usd ? `, ${dollars(cut.cost_usd)}` : ""
    }, ${cut.why}</span><code>${cut.how}</code></li>`
  );

  const details = shown.map((entry, index) => {
    const totals = totalsOf([entry]);
    const paid = totals.cost_usd ? `, ${dollars(totals.cost_usd)}` : "";
    const each = entry.path &&
      `${tokenFigure(entry.tokens, entry.estimate)} tokens × ${
        plural(entry.times, "request")
      } = `;
    return markup`<template id="part-${index}"><h2 id="part-name">${entry.name}</h2><p class="quiet">${entry.group}: ${each}${
      sentFigure(totals)
    } sent${paid}</p><pre tabindex="0">
${texts.get(entry)}</pre></template>`;
  });

  const sections = [
    section(
      "Cut first",
      cuts.length > 0 && markup`<ol class="cuts">${cuts}</ol>`,
    ),
    section(
      "Where the tokens went",
      shown.length > 0 &&
        markup`<p class="quiet">Area is tokens sent over the run. Click a part, or tab to it and press Enter, to read it.</p>${
          treemapOf(groups, shown)
        }`,
    ),
    section("The prompt, turn by turn", growthOf(run)),
    section(
      "Cache misses",
      misses.length > 0 && table(
        ["Request", "Cause", "Tokens", ...cost("Extra cost")],
        misses.map((
          miss,
        ) => [
          miss.request,
          missCause(miss),
          grouped(miss.tokens),
          ...cost(dollars(miss.cost_usd)),
        ]),
        [1],
      ),
    ),
    section(
      "Groups",
      table(
        ["Group", "Tokens sent", "Share", ...cost("Cost")],
        groups.map((group) => [
          markup`<span data-kind="${kindOf(group.name)}">${group.name}</span>`,
          sentFigure(group),
          shareOf(group, run),
          ...cost(dollars(group.cost_usd)),
        ]),
      ),
    ),
    section(
      "Never called",
      unused.length > 0 && table(
        ["Name", "To turn it off", "Tokens sent", ...cost("Cost")],
        unused.map((line) => [
          line.name,
          markup`<code>${offSwitch(line.name)}</code>`,
          sentFigure(line),
          ...cost(dollars(line.cost_usd)),
        ]),
        [1],
      ),
    ),
    section(
      "Conversations",
      table(
        [
          "Number",
          "Model",
          "Turns",
          "Prompt tokens",
          "Output",
          ...cost("Cost"),
        ],
        conversationsOf(run).map(([name, turns]) => {
          const totals = turnTotals(turns);
          const figures = [
            turns.length,
            promptTotal(totals),
            totals.usage.output_tokens,
          ];
          return [
            name,
            totals.models,
            ...figures.map(grouped),
            ...cost(dollars(totals.cost_usd)),
          ];
        }),
        [1],
      ),
    ),
    section(
      "What is missing",
      gaps.length > 0 &&
        markup`<ul>${gaps.map((gap) => markup`<li>${gap}</li>`)}</ul>`,
    ),
  ];

  return markup`<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'; img-src data:">
<link rel="icon" href="data:,">
<title>claudetto-capture: run ${summary.run}</title>
<style>${new Html(style)}</style>
<main>
<header><h1>What this run was made of</h1><p class="quiet">Run ${summary.run}: ${
    headline(run)
  }</p><div class="stats">${stats}</div></header>
${sections}
<footer class="quiet">Made by claudetto-capture. This file holds text from the captured prompts.</footer>
</main>
<dialog aria-labelledby="part-name" closedby="any"><form method="dialog"><button>Close</button></form><div></div></dialog>
${details}
<script type="module">${new Html(script)}</script>
</html>
`.source;
}
