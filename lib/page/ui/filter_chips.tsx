/** Shows the filters that are set. */
import { type Group, GROUP_KEYS, GROUPS, nameOf } from "./filters.ts";
import { href } from "./route.ts";
import type { PageState } from "./page_state.ts";

/** Says which filters narrow a card's figures. The one that the card groups by does not. */
export function FilterNote(
  { page: { route }, except }: { page: PageState; except: Group },
) {
  const filters = GROUP_KEYS
    .filter((group) => route[group] && group !== except && group !== "prompt")
    .map((group) => `${GROUPS[group]}: ${nameOf(group, route[group]!)}`);
  if (!filters.length) return null;
  return <p class="note filtered">Filtered by {filters.join(" · ")}</p>;
}

/** Each chip is a link that removes its filter. */
export function FilterChips({ page }: { page: PageState }) {
  const { route } = page;
  return (
    <p class="chips">
      {GROUP_KEYS.map((group) =>
        route[group] && (
          <a
            key={group}
            href={href({ ...route, [group]: undefined })}
            title={`Remove this filter${
              group === "project" ? `: ${route.project}` : ""
            }`}
          >
            {group === "prompt" ? "One prompt" : nameOf(group, route[group])} ×
          </a>
        )
      )}
    </p>
  );
}
