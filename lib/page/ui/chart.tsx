/** A bar chart in which each bar is a link. It is one stop for Tab, and the arrow keys move along it. */
import { scaleLinear } from "d3-scale";
import { useState } from "preact/hooks";
import { sum } from "../../base/numbers.ts";
import type { CostKind } from "../../ledger/cost_row.ts";
import { STACK_ORDER } from "./kinds.ts";

export interface ChartBar {
  /** Written under every few bars. */
  tick: string;
  /** Unique, and the same when the data grows. */
  key: string;
  label: string;
  href: string;
  stack: Partial<Record<CostKind, number>>;
  marks: ("miss" | "compacted" | "newest" | false | undefined)[];
  /** Set if a filter leaves the bar out. */
  isDim?: boolean;
}

interface Props {
  bars: ChartBar[];
  height: number;
  /** Fewer bars than this are not stretched to fill the width. */
  minBars: number;
  /** Writes a value of the vertical axis. */
  format(value: number): string;
  /** Shown until a bar is pointed at. */
  hint: string;
}

/** With more bars than this, a gap between them would be under a pixel. */
const GAPS_UP_TO = 150;

export function Chart({ bars, height, minBars, format, hint }: Props) {
  const [pointed, setPointed] = useState<number>();
  // The bar that Tab stops at.
  const [stop, setStop] = useState(0);
  const slots = Math.max(minBars, bars.length);
  const tallest = bars.reduce(
    (most, { stack }) => Math.max(most, sum(Object.values(stack))),
    0,
  );

  const y = scaleLinear([0, tallest || 1], [100, 0]).nice(4);
  const ticks: number[] = height > 100 ? y.ticks(4) : y.domain();
  const gap = bars.length > GAPS_UP_TO ? 0 : 0.08;
  const tops = bars.map(() => 0);
  const layers = STACK_ORDER.map((kind) => {
    const boxes = bars.map(({ stack }, at) => {
      if (!stack[kind]) return "";
      const bottom = y(tops[at]).toFixed(2);
      tops[at] += stack[kind];
      const top = y(tops[at]).toFixed(2);
      return `M${at + gap},${bottom}V${top}h${1 - 2 * gap}V${bottom}z`;
    });
    return <path key={kind} class={`kind-${kind}`} d={boxes.join("")} />;
  });
  const every = Math.ceil(slots / 5);

  function move(event: KeyboardEvent): void {
    const page = Math.ceil(bars.length / 20);
    const by = {
      ArrowLeft: -1,
      ArrowRight: 1,
      PageUp: -page,
      PageDown: page,
      Home: -slots,
      End: slots,
    }[event.key];
    if (!by || event.altKey || event.metaKey) return;
    event.preventDefault();
    const to = Math.max(0, Math.min(bars.length - 1, stop + by));
    ((event.currentTarget as Element).children[to] as HTMLElement).focus();
  }

  return (
    <figure class="chart">
      <div class="plot" style={{ height: `${height}px` }}>
        {ticks.map((value) => (
          <span key={value} class="grid" style={{ top: `${y(value)}%` }}>
            <small>{format(value)}</small>
          </span>
        ))}
        <svg
          viewBox={`0 0 ${slots} 100`}
          preserveAspectRatio="none"
          aria-hidden="true"
        >
          {layers}
        </svg>
        <div
          class="bars"
          onKeyDown={move}
          onMouseLeave={() => setPointed(undefined)}
        >
          {bars.map(({ key, href, label, marks, tick, isDim }, at) => (
            <a
              key={key}
              class={isDim ? "dim" : undefined}
              href={href}
              style={{ left: `${100 * at / slots}%`, width: `${100 / slots}%` }}
              aria-label={label}
              data-tick={at % every ? undefined : tick}
              tabIndex={at === stop ? 0 : -1}
              onMouseEnter={() => setPointed(at)}
              onFocus={() => [setStop(at), setPointed(at)]}
            >
              {marks.map((mark) => mark && <i key={mark} class={mark} />)}
            </a>
          ))}
        </div>
      </div>
      <figcaption class="note">{bars[pointed!]?.label ?? hint}</figcaption>
    </figure>
  );
}
