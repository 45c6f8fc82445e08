import { sum } from "../base/numbers.ts";
import { grouped, plural } from "../base/text.ts";
import type { Report } from "../sizing/report.ts";

export interface Budget {
  /** A group, or a kind of group such as `mcp`. Unset for the whole request. */
  group?: string;
  limit: number;
}

export interface Verdict {
  state: "within" | "absent" | "unknown" | "over";
  text: string;
}

/** Only a figure that was wholly counted is ever within its budget. */
export function checkBudget(
  { group, limit }: Budget,
  report?: Report,
): Verdict {
  const subject = group ?? "the request";
  const unknown = (why: string): Verdict => ({
    state: "unknown",
    text: `cannot check the budget of ${subject}: ${why}`,
  });
  if (!report) return unknown("there is no report");
  const { full, estimate, left_out = 0, connecting = [] } = report.summary;
  if (full === null) {
    return unknown(
      estimate === undefined
        ? "nothing was counted"
        : "there are only estimates",
    );
  }

  const covers = (name: string) =>
    !group || name === group || name.split(":")[0] === group;
  const groups = report.groups.filter(({ name }) => covers(name));
  const [late] = connecting.filter((server) => covers(`mcp:${server}`));
  if (group && !groups.length && !late) {
    return {
      state: "absent",
      text: `the request has no group ${group}, so it counts as 0`,
    };
  }
  const tokens = group ? sum(groups.map((line) => line.tokens)) : full;
  const missing = group
    ? sum(groups.map((line) => line.not_counted))
    : left_out;
  const figure = `${subject} is ${plural(tokens, "token")}`;
  if (tokens > limit) {
    const text = `over budget: ${figure}, ${
      grouped(tokens - limit)
    } over its limit of ${grouped(limit)}`;
    return { state: "over", text };
  }
  if (late) return unknown(`the MCP server ${late} was still connecting`);
  return missing
    ? unknown(`${plural(missing, "part")} of it could not be counted`)
    : {
      state: "within",
      text: `within budget: ${figure} of ${grouped(limit)}`,
    };
}
