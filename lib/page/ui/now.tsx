/** Where a session stands: what its next turn costs, and whether to compact. */
import { plural } from "../../base/text.ts";
import { MINUTE_MS } from "../../base/time.ts";
import { nowInWords } from "../../query/answer_words.ts";
import { href } from "./route.ts";
import { figureOf, type PageState } from "./page_state.ts";
import { timeOf } from "./time.ts";
import { Running, useClock } from "./widgets.tsx";
import { sessionLabel } from "./words.ts";

/** On the overview of many sessions, this links to each one that is running. */
export function RunningSessions({ page }: { page: PageState }) {
  const running = page.sessions.filter(({ running }) => running);
  if (page.session || !running.length) return null;
  return (
    <section class="card" id="running">
      {running.map((one) => (
        <p key={one.id}>
          <Running />{" "}
          <a href={href({ session: one.id })}>{sessionLabel(one)}</a>{" "}
          <small>{plural(one.turns, "turn")} · {figureOf(page, one)}</small>
        </p>
      ))}
    </section>
  );
}

/** Says what `--session` says in the terminal. */
export function Now({ page: { detail, index } }: { page: PageState }) {
  const time = useClock(MINUTE_MS / 10);
  const now = index.now ?? detail?.now;
  if (!now) return null;
  const [size, ...more] = nowInWords(now, time, timeOf);
  return (
    <section class="card" id="now">
      <h2>{size}</h2>
      {more.map((sentence, at) => <p key={at}>{sentence}</p>)}
    </section>
  );
}
