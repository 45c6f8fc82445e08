import type { CaptureArgs } from "../cli/args.ts";
import { EXIT } from "../base/exit.ts";
import { startProxy } from "./running_proxy.ts";
import { commandWith } from "../cli/shell.ts";
import { interrupted } from "../cli/signals.ts";
import { tell } from "../cli/terminal.ts";

/** Runs the proxy until Ctrl-C. */
export async function capture(args: CaptureArgs): Promise<number> {
  const stopped = interrupted();
  const proxy = await startProxy(args);
  proxy.open();
  const variables = {
    ANTHROPIC_BASE_URL: proxy.url,
    ENABLE_TOOL_SEARCH: "true",
  };
  tell(
    [
      `listening on ${proxy.url}`,
      `  upstream  ${proxy.upstream}${
        args.dryRun ? " (dry run: counts only)" : ""
      }`,
      `  folder    ${proxy.out}`,
      "Start Claude Code with:",
      `  ${commandWith(variables, "claude")}`,
    ].join("\n"),
  );
  stopped.then(() => {
    proxy.close();
    proxy.hurry();
  });
  await proxy.outcome;
  return EXIT.done;
}
