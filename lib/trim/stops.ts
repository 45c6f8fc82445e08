/** What no longer works after a cut, in a few words. */
import { type OwnerKind, ownerName } from "../base/owner.ts";
import { dependentOf, type Verdict } from "./plan.ts";

const BY_NAME = new Map([
  ["agent:statusline-setup", "/statusline"],
  ["tool:CronCreate", "scheduled prompts, and a timed /loop"],
  ["tool:CronDelete", "cancelling a scheduled prompt"],
  ["tool:CronList", "listing scheduled prompts"],
  ["tool:EnterWorktree", "Claude moving into a git worktree"],
  ["tool:ExitWorktree", "Claude leaving a git worktree"],
  ["tool:ListAgents", "finding other agents to message"],
  ["tool:Monitor", "watching a background command"],
  ["tool:NotebookEdit", "editing Jupyter notebooks"],
  ["tool:ReportFindings", "a code review's list of findings"],
  ["tool:ScheduleWakeup", "a self-paced /loop"],
  ["tool:SendMessage", "messages to other agents"],
  ["tool:TaskStop", "Claude stopping a background task"],
  ["tool:WebFetch", "fetching web pages"],
  ["tool:WebSearch", "searching the web"],
  ["tool:Workflow", "scripted workflows of many agents"],
]);

const BY_KIND: Partial<Record<OwnerKind, string>> = {
  tool: "Claude calling this tool",
  agent: "Claude handing work to this agent",
  skill: "Claude picking it; you can still type it",
  mcp: "the server, with its tools and prompts",
  plugin: "its skills, agents, servers and hooks",
  memory: "Claude reading it and its imports",
};

export function whatStops({ owner, breaks }: Verdict): string {
  if (breaks) return dependentOf(breaks);
  return BY_NAME.get(ownerName(owner)) ?? BY_KIND[owner.kind] ??
    "nothing, as it has no switch";
}
