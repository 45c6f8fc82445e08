/** The filters that are set, each a link that takes it away. */
import { type Group, GROUPS, nameOf } from "./filters.ts";
import { href } from "./route.ts";
import type { PageState } from "./page_state.ts";

export function FilterChips({ page }: { page: PageState }) {
  const { route } = page;
  return (
    <p class="chips">
      {(Object.keys(GROUPS) as Group[]).map((group) =>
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
