import { LONG_TEXT_CHARS, SECTIONS } from "../../limits.ts";
import { CLIENT, type Owner } from "../base/owner.ts";
import { isSecretFile } from "../base/secrets/files.ts";
import {
  BILLING,
  BLOCKS,
  type Marker,
  MARKERS,
  REMINDER,
  TRUNCATED,
} from "../claude_code/layout.ts";
import type { PartLabel } from "./label.ts";
import { type Line, linesOf } from "./lines.ts";
import { listReaders } from "./lists.ts";
import { brief, briefFileName } from "./names.ts";
import type { OpenSection, Section, SplitState } from "./section.ts";
import { attachedIn, type Surroundings } from "./surroundings.ts";

/** Where a text stands. */
export interface TextContext {
  /** Its message's role. Unset in `system`. */
  role?: string;
  /** The label for the text outside reminders, if that role did not write it. */
  author?: PartLabel;
  /** The path of the latest `@` attachment. */
  attached(): string | undefined;
}

const NAMELESS = "";

const ALWAYS_SPLIT = ["memory", "hook", "style", "mcp"];

/** Inside a reminder, these regions run to its end, whatever markers their text holds. */
const SEALED = ["hook", "style", "file", "restored"];

/**
 * Cuts a text at the client's markers and, if it is long, at its headings.
 * The sections tile the text, and none is blank unless all of it is.
 */
export function sectionsOf(
  text: string,
  context: TextContext,
  around: Surroundings,
): Section[] {
  const { role, author } = context;
  const clientGroup = role ? "context" : "system";
  const byClient = !role || role === "system";
  const client: OpenSection = {
    region: "client",
    group: clientGroup,
    owner: CLIENT,
    name: NAMELESS,
    unclaimed: Boolean(role),
  };
  if (byClient && text.startsWith(BILLING)) {
    return oneSection(client, "billing header");
  }
  const outside: OpenSection = byClient ? client : {
    region: "own",
    group: "conversation",
    owner: { kind: role === "assistant" ? "assistant" : "user" },
    name: NAMELESS,
    ...author,
  };

  // Most of a conversation is short texts with nothing of the client's in them.
  if (!byClient && !author && isPlain(text)) {
    return oneSection(outside, `${role}: ${brief(/\S.*/.exec(text)![0])}`);
  }

  const sections: Section[] = [];
  const state: SplitState = {
    text,
    role,
    sections,
    current: outside,
    previous: "",
    client,
    start,
  };
  const lists = listReaders(state, around);
  let attached: string | undefined;
  /** True where the next line starts a section, whatever it says. */
  let startsSection = true;

  function start(
    line: Line,
    { group, owner, name, unclaimed }: PartLabel,
  ): void {
    const last = sections.at(-1);
    // A bare opening tag belongs with what it opens.
    const followsTag = last?.name === NAMELESS && last.group === group;
    let at = last ? line.start : 0;
    if (followsTag) at = sections.pop()!.start;
    sections.push({ start: at, group, owner, name, unclaimed });
    startsSection = false;
  }

  /** Ends the current section. The next line starts one of `next`. */
  function leaveFor(next: OpenSection): void {
    state.current = next;
    startsSection = true;
  }

  function openedBy(
    line: Line,
    { line: pattern, opens: region, name }: Marker,
  ): OpenSection {
    const [, named] = pattern.exec(line.text)!;
    name ??= brief(named ?? line.text.replace(REMINDER.open, ""));
    const current = {
      ...client,
      region,
      name,
      unclaimed: client.unclaimed && line.text.startsWith(REMINDER.open),
    };
    switch (region) {
      case "memory":
        return {
          region,
          group: `memory:${named}`,
          owner: { kind: region, name: named },
          name: briefFileName(named),
        };
      case "hook":
        return {
          ...current,
          owner: { kind: region, name: named.split(/[: ]/)[0] },
        };
      case "style":
        return { ...current, owner: { kind: region } };
      case "file":
        attached = attachedIn(line.text) ?? named ?? attached ??
          context.attached();
        return attached
          ? {
            ...current,
            owner: { kind: region, name: attached },
            name: `${briefFileName(attached)} (attached)`,
          }
          : current;
      default:
        return current;
    }
  }

  function enter(line: Line, marker: Marker): void {
    line.closeFence();
    const current = state.current = openedBy(line, marker);
    // The client writes two markers for some of its own sections.
    const goesOn = current.owner === CLIENT &&
      current.name === sections.at(-1)?.name;
    if (startsSection || !goesOn) start(line, current);
    if (marker.oneLine) leaveFor(client);
  }

  function readProse(line: Line): void {
    const { current } = state;
    const { region, owner } = current;
    if (startsSection && region === "own") {
      const name = current.name || `${role}: ${brief(line.text)}`;
      start(line, state.current = { ...current, name });
    } else if (startsSection || sections.at(-1)?.name === NAMELESS) {
      start(line, { ...current, name: brief(line.heading ?? line.text) });
    } else if (line.heading && splitsAtHeadings(owner, text)) {
      const titled = region === "own" || owner !== CLIENT;
      const prefix = titled ? `${current.name} > ` : "";
      start(line, { ...current, name: prefix + brief(line.heading) });
    }
  }

  function read(line: Line): void {
    const { region } = state.current;
    if (region !== "own" && line.text === REMINDER.close) {
      if (line.quoted && text.includes(REMINDER.close, line.start + 1)) return;
      line.closeFence();
      if (sections.at(-1)?.group !== clientGroup) {
        start(line, { ...client, name: "reminder footer" });
      }
      return leaveFor(outside);
    }
    const marker = markerAt(line, state);
    if (marker) enter(line, marker);
    else if (!lists[region]?.(line)) readProse(line);

    if (
      state.current.region === "client" && line.text.endsWith(REMINDER.close)
    ) {
      leaveFor(outside);
    } else if (line.text.endsWith(TRUNCATED)) {
      line.closeFence();
      // Nothing of a server's text follows the place where it was cut short.
      if (region === "servers") leaveFor({ ...client, region });
    }
  }

  for (const line of linesOf(text)) {
    if (sections.length >= SECTIONS) break;
    read(line);
    state.previous = line.text;
  }
  for (const section of sections) section.name ||= "reminder header";
  return sections.length ? sections : oneSection(outside, "blank text");
}

function oneSection({ group, owner }: PartLabel, name: string): Section[] {
  return [{ start: 0, group, owner, name }];
}

function isPlain(text: string): boolean {
  return text.length <= LONG_TEXT_CHARS && text.trim() !== "" &&
    !text.includes(REMINDER.open) && !BLOCKS.marked.test(text);
}

/** Text that a user can shorten is always split. A skill or a file never is, and other text only if it is long. */
function splitsAtHeadings({ kind, name = "" }: Owner, text: string): boolean {
  // A comment in a secret file reads as a heading, and would become a name.
  if (kind === "memory" && isSecretFile(name)) return false;
  if (kind === "skill" || kind === "file") return false;
  return ALWAYS_SPLIT.includes(kind) || text.length > LONG_TEXT_CHARS;
}

/** The marker that a line is, given who wrote the text around it. */
function markerAt(
  line: Line,
  { text, role, current: { region } }: SplitState,
): Marker | undefined {
  if (region === "own") {
    const opens = line.text.startsWith(REMINDER.open) ||
      line.start === 0 && BLOCKS.marked.test(line.text);
    if (!opens || role !== "user" || line.quoted) return undefined;
  }
  const marker = MARKERS.find((row) => row.line.test(line.text));
  if (!marker) return undefined;
  // Outside reminders, the client puts a blank line before each thing it adds.
  const sealed = SEALED.includes(region) &&
    (role === "user" || !line.afterBlank);
  if (sealed && !(region === "file" && marker.opens === "file")) {
    return undefined;
  }
  // A system message joins what would be reminders of their own with blank lines.
  const followsReminder = role === "system" && region === "client" &&
    line.afterBlank;
  if (!followsReminder && marker.textIn?.some((name) => name === region)) {
    const after = line.start + line.text.length;
    const next = text.slice(after, after + LONG_TEXT_CHARS).replace(
      /^.*\r?\n/,
      "",
    );
    if (region === "memory" || !marker.unless?.test(next)) return undefined;
  }
  // A fence left open in one file can pair up with a fence in the next. The
  // client puts a blank line before each file; a quotation seldom has one.
  const startsFile = marker.opens === "memory" && line.afterBlank;
  return line.quoted && !startsFile ? undefined : marker;
}
