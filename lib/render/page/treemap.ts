import { hierarchy, treemap, treemapSquarify } from "d3-hierarchy";
import type { TotalLine } from "../../analysis/cuts.ts";
import { type Entry, totalsOf, weightOf } from "../../analysis/ledger.ts";
import { sum } from "../../base/numbers.ts";
import { sentFigure } from "../run_words.ts";
import { type Html, markup } from "./html.ts";

interface Datum {
  children?: Datum[];
  weight?: number;
  group?: TotalLine;
  /** The part's place in the page's list. Unset for the parts left off it. */
  index?: number;
}

interface Tile {
  data: Datum;
  children?: Tile[];
  x0: number;
  x1: number;
  y0: number;
  y1: number;
}

/** Laid out at this size, then given in percent, so that it fits any window. */
const [WIDTH, HEIGHT] = [1000, 600];

/** A group's kind, which is its colour: `mcp` for `mcp:github`. */
export function kindOf(group: string): string {
  return group.split(":")[0];
}

/** A group's name, with a memory file's path cut to its last folder. */
export function shortName(group: string): string {
  return group.replace(/^memory:.*[\\/](?=[^\\/]+[\\/])/, "");
}

/** Groups and their parts, by tokens sent. Each of `shown` is a button. */
export function treemapOf(groups: TotalLine[], shown: Entry[]): Html {
  const byGroup = Map.groupBy(shown.entries(), ([, entry]) => entry.group);
  const children = groups.filter((group) => byGroup.has(group.name)).map(
    (group): Datum => {
      const parts: Datum[] = byGroup.get(group.name)!
        .map(([index, entry]) => ({
          index,
          weight: weightOf(totalsOf([entry])),
        }));
      const others = (weightOf(group) ?? 0) -
        sum(parts.map((part) => part.weight));
      return {
        group,
        children: others > 0 ? [...parts, { weight: others }] : parts,
      };
    },
  );
  const root: Tile = treemap().tile(treemapSquarify.ratio(1.3)).size([
    WIDTH,
    HEIGHT,
  ])(
    hierarchy({ children }).sum((datum: Datum) => datum.weight ?? 0),
  );

  const part = (tile: Tile, parent: Tile) => {
    const { index } = tile.data;
    if (index === undefined) {
      return markup`<div class="tile" style="${
        box(tile, parent)
      }"><span>smaller parts</span></div>`;
    }
    const { name, group } = shown[index];
    const sent = sentFigure(totalsOf([shown[index]]));
    const label = `${name}, ${group}, ${sent} tokens sent`;
    const short = name.replace(/^mcp__.+?__+/, "");
    return markup`<button class="tile" data-part="${index}" style="${
      box(tile, parent)
    }" title="${label}" aria-label="${label}"><span>${short}<br>${sent}</span></button>`;
  };
  return markup`<div class="treemap">${
    (root.children ?? []).map((tile) => {
      const { name } = tile.data.group!;
      return markup`<div class="group" data-kind="${kindOf(name)}" style="${
        box(tile, root)
      }"><b title="${name}">${shortName(name)}</b><div>${
        tile.children!.map((child) => part(child, tile))
      }</div></div>`;
    })
  }</div>`;
}

function box({ x0, x1, y0, y1 }: Tile, parent: Tile): string {
  const [width, height] = [parent.x1 - parent.x0, parent.y1 - parent.y0];
  const of = (length: number, whole: number) =>
    `${(100 * length / whole || 0).toFixed(3)}%`;
  return `left:${of(x0 - parent.x0, width)};top:${
    of(y0 - parent.y0, height)
  };` +
    `width:${of(x1 - x0, width)};height:${of(y1 - y0, height)}`;
}
