/** The frame of the page: its heading, its tabs, and the view that the address names. */
import { useEffect, useLayoutEffect } from "preact/hooks";
import { plural } from "../../base/text.ts";
import type { PageIndex, SessionItem } from "../data/types.ts";
import { Drawer } from "./drawer.tsx";
import { Explore } from "./explore.tsx";
import { LiveStatus, Loading } from "./live_status.tsx";
import { Overview } from "./overview.tsx";
import { replace, useRoute } from "./place.ts";
import { href, type Route } from "./route.ts";
import { chosenMeasure, type PageState } from "./page_state.ts";
import { Sessions, spanOf } from "./sessions.tsx";
import { usePageIndex, useSessionDetail } from "./store.ts";
import { Timeline } from "./timeline.tsx";
import { Running, Sentence, useShowMore } from "./widgets.tsx";
import { otherZoneName, timeOf } from "./time.ts";
import { joinNotes } from "./words.ts";

export function App() {
  const index = usePageIndex();
  const route = useRoute();

  const isOnly = index.sessions.length === 1;
  const wanted = route.view === "sessions"
    ? undefined
    : route.session ?? (isOnly ? index.sessions[0].id : undefined);
  const open = index.sessions.find(({ id }) => id === wanted);
  const session = open?.id;
  const isMissing = wanted !== session;
  // The address names even the only session, so that the view stays when a second one starts.
  useLayoutEffect(() => {
    if (session && !route.session) replace({ ...route, session });
  }, [session, route]);
  const detail = useSessionDetail(index, session);
  const summary = session && !isOnly ? detail?.summary : index.summary;
  const sessions = open ? [open] : index.sessions;
  const page: PageState | undefined = !summary || isMissing ? undefined : {
    index,
    route,
    session,
    sessions,
    detail,
    summary,
    parts: detail?.parts ?? index.parts,
    measure: chosenMeasure(summary, route),
  };

  const tabs = {
    overview: "Overview",
    explore: "Explore",
    ...session || isOnly ? { timeline: "Timeline" } : {},
    ...isOnly && index.of === "run"
      ? {}
      : { sessions: index.of === "run" ? "Runs" : "Sessions" },
  };
  const view = route.view && Object.hasOwn(tabs, route.view)
    ? route.view
    : "overview";
  const [title, subtitle] = headingOf(index, open);
  useEffect(() => {
    document.title = `${title} · claudetto-capture`;
  }, [title]);

  function content() {
    if (!index.sessions.length) {
      return (
        <p class="card">
          Nothing yet. The first turn will show here by itself.
        </p>
      );
    }
    if (isMissing) return <Missing index={index} route={route} />;
    if (session && detail === undefined) return <Loading index={index} />;
    if (page && view === "overview") {
      return <Overview key={session} page={page} />;
    }
    if (page && view === "explore") return <Explore page={page} />;
    if (page && view === "sessions") return <Sessions page={page} />;
    if (page && detail) {
      return <Timeline key={session} page={page} detail={detail} />;
    }
    return (
      <p class="card">
        This {index.of}{" "}
        is in every total, but the page had no room for its turns and items.
        {" "}
        <code>--{index.of} {session}</code> or <code>--live</code> shows them.
      </p>
    );
  }

  return (
    <>
      <header>
        <p class="crumbs">
          <a href={href({})}>claudetto-capture</a>
          {session && !isOnly && (
            <a href={href({ view: "sessions" })}>All {index.of}s</a>
          )}
        </p>
        {index.live && <LiveStatus index={index} />}
        <h1>
          {title} {open?.running && <Running />} <small>{subtitle}</small>
        </h1>
        <nav aria-label="Views">
          {Object.entries(tabs).map(([name, label]) => (
            <a
              key={name}
              href={href({
                view: name,
                session: name === "sessions" ? undefined : session,
              })}
              aria-current={name === view && "page"}
            >
              {label}
            </a>
          ))}
        </nav>
      </header>
      <main>
        {page && view === "overview" && (
          <Warnings texts={page.summary.warnings} />
        )}
        {content()}
      </main>
      <Footer index={index} parts={detail?.partsLeftOut ?? 0} />
      {page && (route.part || route.turn) && <Drawer page={page} />}
    </>
  );
}

/** Returns the title and the line below it. */
function headingOf(
  { sessions, of }: PageIndex,
  session?: SessionItem,
): [string, string] {
  if (!session) {
    const days = [...new Set(spanOf(sessions))];
    return [plural(sessions.length, of), days.join(" to ")];
  }
  const name = `${of === "run" ? "Run" : "Session"} ${session.id}`;
  return [
    session.title ?? name,
    joinNotes(session.title && name, session.project, timeOf(session.started)),
  ];
}

function Missing({ index, route }: { index: PageIndex; route: Route }) {
  return (
    <p class="card missing">
      The {index.of} {route.session}{" "}
      {index.live ? "is no longer in the folder" : "is not on this page"}.{" "}
      <a href={href({})}>See the others</a>.
    </p>
  );
}

function Warnings({ texts }: { texts: string[] }) {
  const [shown, more] = useShowMore("warnings", texts, 3);
  if (!texts.length) return null;
  return (
    <section class="callout warnings" aria-label="Warnings">
      {shown.map((text) => (
        <p key={text}>
          <b>Warning:</b> <Sentence text={text} />.
        </p>
      ))}
      {more}
    </section>
  );
}

function Footer({ index, parts }: { index: PageIndex; parts: number }) {
  const cheapest = `the ${plural(parts, "cheapest item")} of this ${index.of}`;
  const leftOut = parts ? [...index.leftOut, cheapest] : index.leftOut;
  const zone = otherZoneName();
  return (
    <footer class="note">
      {zone && (
        <p>
          Days and times are those of the machine that ran the command ({zone}).
        </p>
      )}
      {leftOut.length > 0 && (
        <p>Left out to fit: {leftOut.join("; ")}. Every total is complete.</p>
      )}
      <p>
        {index.noText
          ? "This page holds sizes, costs and names, but no text from the prompts."
          : (
            <Sentence text="This page shows text from the prompts. `--no-text` makes one that is fit to share." />
          )}
      </p>
    </footer>
  );
}
