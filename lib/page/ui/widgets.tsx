/** Small components that several views share. */
import type { ComponentChildren } from "preact";
import { useEffect, useState } from "preact/hooks";
import { formatInteger } from "../../base/text.ts";
import type { CostKind } from "../../ledger/cost_row.ts";
import { replace, useRemembered, whenLoaded } from "./place.ts";
import { href, type Route } from "./route.ts";

export function Dot({ kind }: { kind: CostKind }) {
  return <i class={`dot kind-${kind}`} />;
}

export function Running() {
  return <span class="tag live">Running</span>;
}

/** `share` is from 0 to 1. */
export function Bar({ kind, share }: { kind?: CostKind; share: number }) {
  return (
    <span class="bar">
      {share > 0 && (
        <i
          class={kind && `kind-${kind}`}
          style={{ width: `${100 * share}%` }}
        />
      )}
    </span>
  );
}

interface RankProps {
  name: string;
  kind?: CostKind;
  href?: string;
  isChosen?: boolean;
  /** Set if its figure is a fall in cost. */
  isDown?: boolean;
  note?: ComponentChildren;
  figure: string;
  share?: string;
  /** The length of its bar, from 0 to 1. */
  bar: number;
  /** Shown below it, outside its link. */
  children?: ComponentChildren;
}

/** A row of a `.ranks` list. */
export function Rank(props: RankProps) {
  const { kind, share, note } = props;
  return (
    <li class={props.isDown ? "down" : undefined}>
      <a href={props.href} aria-current={props.isChosen || undefined}>
        <span class="what">
          {kind && <Dot kind={kind} />}
          {props.name}
        </span>
        <Bar kind={kind} share={props.bar} />
        <span class="figures">
          <b>{props.figure}</b> {share && <small>{share}</small>}
        </span>
        {note && <span class="note">{note}</span>}
      </a>
      {props.children}
    </li>
  );
}

/** A label, its value, and any notes. A fact with no value is not shown. */
export type Fact = [string, ComponentChildren, ...ComponentChildren[]];

export function Facts({ facts, large }: { facts: Fact[]; large?: boolean }) {
  return (
    <dl class={large ? "facts large" : "facts"}>
      {facts.filter(([, value]) => value).map(([label, value, ...notes]) => (
        <div key={label}>
          <dt>{label}</dt>
          <dd>{value}</dd>
          {notes.map((note, at) =>
            Boolean(note) && <dd key={at} class="note">{note}</dd>
          )}
        </div>
      ))}
    </dl>
  );
}

/** A sentence whose flags and `backticks` become code. */
export function Sentence({ text }: { text: string }) {
  const pieces = text.split(/(`[^`]{1,80}`|(?<=\s|^)(?:claude )?--[a-z-]+)/);
  return pieces.map((piece, at) =>
    at % 2 ? <Code key={at} text={piece.replaceAll("`", "")} /> : piece
  );
}

/** A paragraph in small print, in which flags and `backticks` become code. */
export function Note({ text }: { text: string }) {
  return (
    <p class="note">
      <Sentence text={text} />
    </p>
  );
}

export function Code({ text }: { text: string }) {
  return (
    <code>
      <Words text={text} />
    </code>
  );
}

/** A command that wraps between its words, and not at a flag's hyphens. */
export function Words({ text }: { text: string }) {
  return text.split(/( )/).map((word, at) =>
    at % 2 ? word : <span key={at} class="word">{word}</span>
  );
}

/** Returns the first `step` items, and a button that shows more. `name` tells the list from the others on its screen. */
export function useShowMore<T>(
  name: string,
  items: T[],
  step: number,
): [T[], ComponentChildren] {
  const [count, setCount] = useRemembered(`rows of ${name}`, step);
  const more = items.length > count && (
    <button
      type="button"
      class="more"
      onClick={() => setCount(count + 4 * step)}
    >
      Show more ({formatInteger(items.length - count)} left)
    </button>
  );
  return [items.slice(0, count), more];
}

/** A section that opens and closes. `name` tells it from the others on its screen. */
export function Fold(
  { name, startsOpen = false, ...rest }: {
    name: string;
    startsOpen?: boolean;
    class?: string;
    children: ComponentChildren;
  },
) {
  const [isOpen, setOpen] = useRemembered(`fold ${name}`, startsOpen);
  return (
    <details
      {...rest}
      open={isOpen}
      onToggle={({ currentTarget }) => setOpen(currentTarget.open)}
    />
  );
}

/** Links that each set one field of the address. The option `""` clears it. */
export function Switch(
  { route, field, label, options }: {
    route: Route;
    field: keyof Route;
    label: string;
    options: Record<string, string>;
  },
) {
  const chosen = Object.hasOwn(options, route[field]!) ? route[field] : "";
  return (
    <nav class="switch" aria-label={label}>
      {Object.entries(options).map(([value, name]) => (
        <a
          key={value}
          href={href({ ...route, [field]: value })}
          aria-current={value === chosen}
        >
          {name}
        </a>
      ))}
    </nav>
  );
}

/** Enter opens the first row that was found. */
export function Search({ route, label }: { route: Route; label: string }) {
  return (
    <input
      type="search"
      aria-label={label}
      placeholder={`${label}  ( / )`}
      value={route.find ?? ""}
      onInput={({ currentTarget }) =>
        replace({ ...route, find: currentTarget.value })}
      onKeyDown={(event) => {
        if (event.key !== "Enter") return;
        event.preventDefault();
        whenLoaded(() =>
          document.querySelector<HTMLElement>("#found tbody a")?.click()
        );
      }}
    />
  );
}

/** Returns the time, and draws its component again every `ms`. */
export function useClock(ms: number): number {
  const [, setNow] = useState(0);
  useEffect(() => {
    const timer = setInterval(() => setNow(Date.now()), ms);
    return () => clearInterval(timer);
  }, []);
  return Date.now();
}
