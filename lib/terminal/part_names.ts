/** What the tables of one request call its parts and groups. The JSON keeps their own names. */
import { type OwnerKind, parseOwner } from "../base/owner.ts";
import { formatInteger } from "../base/text.ts";
import { KIND_LABELS } from "../format/labels.ts";
import type { PartLine } from "../sizing/report.ts";

export interface PartName {
  /** One word for what the part is, such as `skill`. */
  kind: string;
  /** The name that the part shares with its repeats. */
  stem: string;
  /** The stem, and for a repeat its place: `Stop hook (2nd)`. */
  label: string;
}

/** What identifies a part in a report. */
type PartKey = { group?: string; name?: string };

const KIND_OF_OWNER: Partial<Record<OwnerKind, string>> = {
  skill: "skill",
  agent: "subagent",
  hook: "hook",
  style: "style",
  file: "file",
  call: "call",
  result: "result",
  user: "prompt",
  assistant: "reply",
  thinking: "thinking",
  summary: "summary",
};

/** For the other owners, and for the first release's reports, which name none. */
const KIND_OF_GROUP = new Map([
  ["tools", "tool"],
  ["mcp", "MCP"],
  ["memory", "memory"],
  ["skills", "skill"],
  ["agents", "subagent"],
  ["system", "system"],
  ["context", "reminder"],
]);

const GROUP_LABELS = new Map([
  ["tools", KIND_LABELS.tool],
  ["skills", KIND_LABELS.skill],
  ["agents", KIND_LABELS.agent],
  ["system", "The system prompt"],
  ["context", "Reminders, hooks and attached files"],
  ["conversation", "The conversation"],
]);

const ORDINALS = new Intl.PluralRules("en", { type: "ordinal" });
const ORDINAL_ENDINGS: Record<string, string> = {
  one: "st",
  two: "nd",
  few: "rd",
};

export function groupLabel(group: string): string {
  return GROUP_LABELS.get(group) ??
    group.replace(/^mcp:/, "MCP server ").replace(/^memory:/, "");
}

/** Returns a function that names any of these parts. */
export function partNamer(parts: PartLine[]): (part: PartKey) => PartName {
  const keyOf = ({ group, name }: PartKey) => JSON.stringify([group, name]);
  const byKey = new Map(parts.map((part) => [keyOf(part), part]));
  return (key) => {
    const part = byKey.get(keyOf(key))!;
    const [, first, place] = /^(.*) #(\d+)$/s.exec(part.name) ?? [];
    // A heading such as "Issue #2" is no repeat, unless there is an "Issue" too.
    const isRepeat = first && byKey.has(keyOf({ ...key, name: first }));
    const stem = stemOf(isRepeat ? first : part.name, part);
    const label = isRepeat ? `${stem} (${ordinal(Number(place))})` : stem;
    return { kind: kindOf(part), stem, label };
  };
}

function kindOf({ kind, group, owner = "" }: PartLine): string {
  if (kind === "tool") return "tool";
  const ownerKind = parseOwner(owner)?.kind;
  return (ownerKind && KIND_OF_OWNER[ownerKind]) ??
    KIND_OF_GROUP.get(group.split(":")[0]) ?? "message";
}

function stemOf(name: string, { group, owner = "" }: PartLine): string {
  if (group.startsWith("memory:")) {
    const folder = group.split(/[\\/]/).at(-2);
    return folder ? `${folder}/${name}` : name;
  }
  if (owner.startsWith("hook:")) {
    // After the colon comes the tool that the hook ran for, or how the session started.
    return name.replace(/^SessionStart:\S+/, "SessionStart")
      .replace(/^(\w+):(\S+) hook/, "$1 hook for $2");
  }
  // The kind says this already.
  return group === "conversation" && owner
    ? name.replace(/^(user|assistant): | \((call|result)\)$/, "")
    : name;
}

function ordinal(number: number): string {
  return formatInteger(number) +
    (ORDINAL_ENDINGS[ORDINALS.select(number)] ?? "th");
}
