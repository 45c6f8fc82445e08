/** The drawer, which shows a part or a turn in front of the view. */
import { useLayoutEffect, useRef } from "preact/hooks";
import { Loading } from "./live_status.tsx";
import { PartView } from "./part.tsx";
import { leaveFor, replace } from "./place.ts";
import { addressOf, type PageState } from "./page_state.ts";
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
  const turn = detail?.turns.find(({ address, request }) =>
    route.turn && [address, String(request)].includes(route.turn)
  );
  // A link can name a turn by its number, which may soon be another turn's.
  useLayoutEffect(() => {
    if (!turn || route.turn === addressOf(turn)) return;
    replace({ ...route, turn: addressOf(turn) });
  }, [turn, route]);
  const showsTurn = turn && !route.part;

  function content() {
    if (session && detail === undefined) return <Loading index={index} />;
    if (part) return <PartView page={page} detail={detail!} part={part} />;
    if (showsTurn) return <TurnView page={page} detail={detail!} turn={turn} />;
    return <h2 id="opened">The page does not have this.</h2>;
  }

  return (
    <dialog
      ref={dialog}
      aria-label="Details"
      aria-labelledby="opened"
      onKeyDown={(event) => event.key === "Escape" && close(event)}
      onCancel={close}
      onClick={(event) => event.target === dialog.current && close(event)}
    >
      <div class="drawer" ref={body} tabIndex={0}>
        <div class={showsTurn ? "controls with-steps" : "controls"}>
          {showsTurn && <TurnSteps page={page} detail={detail!} turn={turn} />}
          <button type="button" class="close" onClick={close}>
            {route.part && turn ? `Back to turn ${turn.request}` : "Close"}
          </button>
        </div>
        {content()}
      </div>
    </dialog>
  );
}
