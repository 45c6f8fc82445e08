/** Two levels of the tree as tiles. The list beside it serves keyboards and screen readers. */
import { hierarchy, treemap, treemapSquarify } from "d3-hierarchy";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { formatInteger } from "../../base/text.ts";
import { type Measure, sumOf } from "../../pricing/amount.ts";
import { markedFigureOf, type PageState } from "./page_state.ts";
import { type Branch, linkTo } from "./tree.ts";

/** Sizes in pixels. A tile with a smaller area than `tile` could hold no name, so it joins its neighbours. */
const SIZE = { height: 360, header: 24, line: 16, padding: 6, tile: 3300 };
/** Tiles are laid out narrow and then stretched by this, as names are wide. */
const STRETCH = 1.6;
const FONT = "500 12px system-ui, sans-serif";

interface Tile {
  branch: Branch;
  /** The row of the list that this tile belongs to. */
  row: Branch;
  left: number;
  top: number;
  width: number;
  height: number;
  /** It has a heading, and the tiles of its children lie on top of it. */
  isFrame: boolean;
}

/** A rectangle as d3 lays it out. */
interface Box extends Record<"x0" | "x1" | "y0" | "y1", number> {
  data: { branch: Branch };
}

interface Props {
  page: PageState;
  branches: Branch[];
  lit?: string;
  onPoint(key?: string): void;
}

export function TreeMap({ page, branches, lit, onPoint }: Props) {
  const box = useRef<HTMLDivElement>(null);
  const [width, setWidth] = useState(0);
  useLayoutEffect(() => {
    const measure = () => setWidth(box.current!.clientWidth);
    measure();
    addEventListener("resize", measure);
    return () => removeEventListener("resize", measure);
  }, []);
  const tiles = useMemo(
    () => width ? tilesOf(branches, page.measure, width) : [],
    [branches, width],
  );
  return (
    <div
      class="map"
      ref={box}
      aria-hidden="true"
      style={{ height: `${SIZE.height}px` }}
      onMouseLeave={() => onPoint()}
    >
      {tiles.map(({ branch, row, isFrame, ...at }) => {
        const figure = markedFigureOf(page, branch);
        const room = at.width - 2 * SIZE.padding;
        const lines = Math.floor((at.height - SIZE.padding) / SIZE.line);
        const label = wrapLabel(branch.label, room);
        const across = clampLabel(label, lines, room);
        const isUpright = across !== label.join("\n") &&
          at.width >= SIZE.header &&
          widthOf(branch.label) <= at.height - 2 * SIZE.padding;
        const figureFits = isFrame
          ? widthOf(`${branch.label}    ${figure}`) <= room
          : label.length < lines && widthOf(figure) <= room;
        return (
          <a
            key={branch.key}
            tabIndex={-1}
            href={linkTo(page, branch) ?? linkTo(page, row)}
            title={`${branch.name ?? branch.label}\n${figure}`}
            class={`kind-${branch.kind} ${isFrame ? "frame" : "tile"}${
              branch.key === lit ? " lit" : ""
            }`}
            style={Object.fromEntries(
              Object.entries(at).map(([side, px]) => [side, `${px}px`]),
            )}
            onMouseEnter={() => onPoint(row.key)}
          >
            {isUpright
              ? <b class="upright">{branch.label}</b>
              : <b>{across}</b>}
            {figureFits && !isUpright && <span>{figure}</span>}
          </a>
        );
      })}
    </div>
  );
}

function tilesOf(branches: Branch[], measure: Measure, width: number): Tile[] {
  const minValue = sumOf(branches)[measure] * SIZE.tile / (width * SIZE.height);

  function layOut(all: Branch[], width: number, height: number, parent = "") {
    const some = all.filter((one) => one[measure] > 0);
    const small = some.filter((one) => one[measure] < minValue);
    const children = small.length < 2
      ? some
      : [...some.filter((one) => one[measure] >= minValue), {
        key: `${parent} more`,
        label: `${formatInteger(small.length)} more`,
        kind: small.every(({ kind }) => kind === small[0].kind)
          ? small[0].kind
          : "unsized",
        ...sumOf(small),
        children: [],
      }];
    const root = hierarchy({ children: children.map((branch) => ({ branch })) })
      .sum(({ branch }: { branch?: Branch }) => branch?.[measure] ?? 0);
    const layout = treemap().tile(treemapSquarify.ratio(1)).paddingInner(2);
    const nodes: Box[] =
      layout.size([width / STRETCH, height])(root).children ?? [];
    return nodes.map(({ data, x0, x1, y0, y1 }) => ({
      branch: data.branch,
      left: Math.round(x0 * STRETCH),
      top: Math.round(y0),
      width: Math.round(x1 * STRETCH) - Math.round(x0 * STRETCH),
      height: Math.round(y1) - Math.round(y0),
    }));
  }

  return layOut(branches, width, SIZE.height).flatMap((outer): Tile[] => {
    const row = outer.branch;
    const isFrame = (row.children.length > 1 || !row.owner) &&
      outer.height > 2.2 * SIZE.header &&
      wrapLabel(row.label, outer.width - 2 * SIZE.padding).length === 1 &&
      row.children.some((one) => one.name && one[measure] >= minValue);
    const height = outer.height - SIZE.header - 3;
    const inner = isFrame
      ? layOut(row.children, outer.width - 6, height, row.key)
      : [];
    return [
      { ...outer, row, isFrame },
      ...inner.map((tile) => ({
        ...tile,
        row,
        isFrame: false,
        left: outer.left + 3 + tile.left,
        top: outer.top + SIZE.header + tile.top,
      })),
    ];
  });
}

const ruler = document.createElement("canvas").getContext("2d")!;
ruler.font = FONT;

function widthOf(text: string): number {
  return ruler.measureText(text).width;
}

/** Returns the lines of a name, broken between words, at punctuation or before a capital. */
function wrapLabel(text: string, room: number): string[] {
  const lines: string[] = [];
  for (const word of text.split(/(?<=[ _/-])|(?=\.\w)|(?<=[a-z])(?=[A-Z])/)) {
    const fits = lines.length &&
      widthOf((lines.at(-1) + word).trimEnd()) <= room;
    lines.push(fits ? lines.pop() + word : word);
  }
  return lines;
}

/** Returns as much of a name as fits, with an ellipsis if it is cut, or nothing if only a few letters fit. */
function clampLabel(lines: string[], count: number, room: number): string {
  const wide = lines.findIndex((line) => widthOf(line.trimEnd()) > room);
  if (wide < 0 && lines.length <= count) return lines.join("\n");
  const kept = lines.slice(0, Math.min(count, wide + 1 || count));
  const last = [...lines.slice(Math.max(0, kept.length - 1)).join("")];
  while (last.length && widthOf(`${last.join("")}…`) > room) last.pop();
  const text = [...kept.slice(0, -1), last.join("")].join("\n");
  return count > 0 && text.length > 5 ? `${text}…` : "";
}
