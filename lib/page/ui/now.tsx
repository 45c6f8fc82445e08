/** Where a session stands: what its next turn costs, and whether to compact. */
import { plural } from "../../base/text.ts";
import { MINUTE_MS } from "../../base/time.ts";
import { nowInWords } from "../../query/answer_words.ts";
import { href } from "./route.ts";
import { figureOf, type PageState } from "./page_state.ts";
import { Running, useClock } from "./widgets.tsx";
import { sessionLabel } from "./words.ts";

/** Among many sessions: a way to each that is under way. */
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

/** Only for a session that may go on, or that was asked for. */
export function Now({ page }: { page: PageState }) {
  const { detail, sessions: [session], index } = page;
  const time = useClock(MINUTE_MS / 10);
  if (!detail?.now) return null;
  const { cacheExpires = 0 } = detail.now;
  if (!(cacheExpires > time || session.running || index.isAskedFor)) {
    return null;
  }
  const [size, ...more] = nowInWords(detail.now, time);
  return (
    <section class="card" id="now">
      <h2>{size}</h2>
      {more.map((sentence, at) => <p key={at}>{sentence}</p>)}
    </section>
  );
}
