/** One part: what it cost, when it entered, and its text. */
import { lastName } from "../../base/paths.ts";
import { formatInteger, plural } from "../../base/text.ts";
import { KIND_LABELS } from "../../format/labels.ts";
import { formatMarkedCost } from "../../format/money.ts";
import type { PageIndex, PartItem, SessionDetail } from "../data/types.ts";
import { Loading } from "./live_status.tsx";
import { href } from "./route.ts";
import type { PageState } from "./page_state.ts";
import { useText } from "./store.ts";
import { zoomTo } from "./tree.ts";
import { Dot, Facts, Note } from "./widgets.tsx";
import { BASIS_LABELS, sessionLabel, usesInWords } from "./words.ts";

interface Props {
  page: PageState;
  /** Null if the page had no room for the part's session. */
  detail: SessionDetail | null;
  part: PartItem;
}

export function PartView({ page, detail, part }: Props) {
  const { index, summary } = page;
  const { session, id, name, kind, size, basis, entered, turns, copies } = part;
  const owner = summary.owners.find((one) =>
    one.kind === kind && one.name === part.owner
  );
  // In a view of many sessions: the row that adds up all parts of this name, and the part's own session.
  const all = !page.session &&
    index.parts.find((one) => one.session === session && one.id === id);
  const from = !page.session &&
    index.sessions.find((one) => one.id === session);
  const firstTurn = (
    <a href={href({ view: "timeline", session, turn: String(entered) })}>
      turn {entered}
    </a>
  );
  return (
    <>
      <p class="crumbs">
        <a href={zoomTo(page, kind)}>
          <Dot kind={kind} />
          {KIND_LABELS[kind]}
        </a>
        {part.owner && <a href={zoomTo(page, kind, part.owner)}>{part.owner}
        </a>}
      </p>
      <h2 id="opened">{name}</h2>
      {from && (
        <p class="note">
          {all && all.alike! > 1 &&
            `${formatInteger(all.alike!)} items of this name came to ${
              formatInteger(all.tokens)
            } tokens${all.cost ? ` and ${formatMarkedCost(all)}` : ""}. `}
          {detail ? "These figures are from" : "The costliest is in"} the{" "}
          {index.of} <a href={href({ session })}>{sessionLabel(from)}</a>.
        </p>
      )}
      <Facts
        facts={[
          [
            "Cost",
            (part.cost || part.unpriced) && formatMarkedCost(part),
            `${plural(part.tokens, "token")} in all`,
          ],
          ["Size", plural(size, "token"), BASIS_LABELS[basis]],
          [
            "Entered at",
            entered > 0 ? firstTurn : "an earlier turn",
            entered < 0 && "Of another session, or before this period",
          ],
          ["Sent with", plural(turns, "turn")],
          [
            "Copies",
            copies > 1 && `Up to ${formatInteger(copies)}`,
            "In one prompt",
          ],
          [`Uses of ${lastName(part.owner ?? "")}`, usesInWords(owner?.uses)],
        ]}
      />
      {index.noText
        ? <Note text="This page was made with `--no-text`." />
        : <Text index={index} part={part} />}
    </>
  );
}

function Text({ index, part }: { index: PageIndex; part: PartItem }) {
  const loaded = useText(index, part);
  if (loaded === undefined) return <Loading index={index} />;
  const live = index.live ? "" : " `--live` shows all of it.";
  if (!loaded) return <Note text={`The page does not have its text.${live}`} />;
  const { text, chars } = loaded;
  const count = `${formatInteger(text.length)} of ${
    plural(chars, "character")
  }`;
  return (
    <>
      {text.length < chars && <Note text={`The first ${count}.${live}`} />}
      {text.trim()
        ? <pre class="text">{text}</pre>
        : <p class="note">It has no text that can be read.</p>}
    </>
  );
}
