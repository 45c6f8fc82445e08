/** Where a session stands: what its next turn costs, and whether to compact. */
import { plural } from "../../base/text.ts";
import { MINUTE_MS } from "../../base/time.ts";
import { nowInWords } from "../../query/answer_words.ts";
import { href } from "./route.ts";
import { measured, type Scope } from "./scope.ts";
import { Running, useClock } from "./widgets.tsx";
import { sessionLabel } from "./words.ts";

/** Among many sessions: a way to each that is under way. */
export function RunningSessions({ scope }: { scope: Scope }) {
  const running = scope.sessions.filter(({ running }) => running);
  if (scope.session || !running.length) return null;
  return (
    <section class="card" id="running">
      {running.map((one) => (
        <p key={one.id}>
          <Running />{" "}
          <a href={href({ session: one.id })}>{sessionLabel(one)}</a>{" "}
          <small>{plural(one.turns, "turn")} · {measured(scope, one)}</small>
        </p>
      ))}
    </section>
  );
}

/** Only for a session that may go on, or that was asked for. */
export function Now({ scope }: { scope: Scope }) {
  const { detail, sessions: [session], index } = scope;
  const time = useClock(MINUTE_MS / 10);
  if (!detail?.now) return null;
  // JSON has null for NaN.
  const cacheExpires = detail.now.cacheExpires ?? NaN;
  if (!(cacheExpires > time || session.running || index.isAskedFor)) {
    return null;
  }
  const [size, ...more] = nowInWords({ ...detail.now, cacheExpires }, time);
  return (
    <section class="card" id="now">
      <h2>{size}</h2>
      {more.map((sentence, at) => <p key={at}>{sentence}</p>)}
    </section>
  );
}
