/** A part or a turn, opened above the view. */
import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { PartView } from "./part.tsx";
import { leaveFor } from "./route.ts";
import type { PageState } from "./page_state.ts";
import { useSessionDetail } from "./store.ts";
import { TurnSteps, TurnView } from "./turn.tsx";

export function Drawer({ page }: { page: PageState }) {
  const { route, index } = page;
  const other = useSessionDetail(index, route.of);
  const detail = route.of ? other : page.detail;
  const session = route.of ?? page.session;
  const dialog = useRef<HTMLDialogElement>(null);
  const body = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const [element, opener] = [
      dialog.current!,
      document.activeElement as HTMLElement,
    ];
    element.showModal();
    return () => {
      element.close();
      opener.focus({ preventScroll: true });
    };
  }, []);
  // With the focus here, the keys that scroll move the text.
  useLayoutEffect(() => {
    if (!document.activeElement?.closest(".steps")) body.current!.focus();
    body.current!.scrollTop = 0;
  }, [route.part, route.turn]);

  function close(event: Event): void {
    event.preventDefault();
    const overTurn = route.part && route.turn;
    leaveFor({
      ...route,
      part: undefined,
      ...overTurn ? {} : { turn: undefined, of: undefined },
    });
  }

  const part = [...detail?.parts ?? [], ...index.parts].find((one) =>
    one.session === session && String(one.id) === route.part
  );
  const turn = !route.part &&
    detail?.turns.find(({ request }) => String(request) === route.turn);
  let content: ComponentChildren = (
    <h2 id="opened">
      {detail === undefined && session
        ? "Loading…"
        : "The page does not have this."}
    </h2>
  );
  if (part && detail !== undefined) {
    content = <PartView page={page} detail={detail} part={part} />;
  } else if (detail && turn) {
    content = <TurnView page={page} detail={detail} turn={turn} />;
  }
  return (
    <dialog
      ref={dialog}
      aria-labelledby="opened"
      onKeyDown={(event) => event.key === "Escape" && close(event)}
      onCancel={close}
      onClick={(event) => event.target === dialog.current && close(event)}
    >
      <div class="drawer" ref={body} tabIndex={0}>
        <div class={turn ? "controls with-steps" : "controls"}>
          {turn && <TurnSteps page={page} detail={detail!} turn={turn} />}
          <button type="button" class="close" onClick={close}>
            {route.part && route.turn ? `Back to turn ${route.turn}` : "Close"}
          </button>
        </div>
        {content}
      </div>
    </dialog>
  );
}
