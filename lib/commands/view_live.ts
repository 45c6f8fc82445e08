/** `--live`: serves the page, and follows the files. */
import type { Mode } from "../page/data/page_index.ts";
import { follow } from "../page/follow.ts";
import { serve } from "../page/live.ts";
import { withStablePartIds } from "../page/stable_part_ids.ts";
import { answeredReportOf, type Background } from "../query/answers.ts";
import type { Input, OnProgress } from "./view_input.ts";
import { withoutText } from "./view_no_text.ts";

/** Gives the page's address. */
export async function serveLive(
  opened: Input,
  mode: Mode,
  port: number,
  onProgress: OnProgress,
): Promise<string> {
  const stable = {
    ...opened,
    source: () => opened.source().then(withStablePartIds),
  };
  const input = mode.noText ? withoutText(stable) : stable;
  const source = await input.source();
  let background: Background | undefined;
  let warnings: string[] | undefined;
  let known: string[] | undefined;
  const follower = follow(
    {
      ...source,
      async *changed(onProgress) {
        yield* source.changed(onProgress);
        // A history gives the same list for as long as no file changes.
        const ids = source.ids?.();
        if (ids && ids === known) return;
        [background, warnings, known] = [
          await input.background?.(),
          input.warnings(),
          ids,
        ];
      },
      warnings: () => warnings ?? [],
    },
    mode,
    (summaries) => answeredReportOf(summaries, background),
  );
  await follower.catchUp(onProgress);
  return serve(follower, port);
}
