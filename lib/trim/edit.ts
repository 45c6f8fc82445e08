/**
 * Adding entries to the text of a settings file, and taking them out again.
 * Every other character stays as it is.
 */
import { getNodeValue, type Node, parseTree } from "jsonc-parser";
import { BadInput, isJson, parseJson } from "../base/json.ts";
import type { SettingEntry } from "../claude_code/settings/switches.ts";

/** An entry that was added, with what it takes to give back the same text. */
export interface SettingEdit extends SettingEntry {
  /** The text of the value that it replaced. */
  was?: string;
  /** The white space in the empty brackets that it went into. */
  gap?: string;
}

/** Throws a `BadInput` unless the client could read this text. */
export function checkSettings(text: string): void {
  if (!isJson(parseJson(withoutBom(text)))) {
    throw new BadInput("is not a JSON object");
  }
}

/** Adds the entries that are not there yet. A list or object that is made for one is a change of its own. */
export function addEntries(
  text: string,
  entries: SettingEntry[],
): { text: string; changes: SettingEdit[] } {
  const changes: SettingEdit[] = [];
  function insert(entry: SettingEntry): void {
    const { path, value, inList } = entry;
    const key = inList ? "" : `${JSON.stringify(path.at(-1))}: `;
    const parent = nodeAt(text, inList ? path : path.slice(0, -1))!;
    const gap = parent.children!.length
      ? undefined
      : text.slice(...inside(parent));
    text = withChild(text, parent, key + JSON.stringify(value));
    changes.push({ ...entry, gap });
  }

  for (const entry of entries) {
    const { path, value, inList } = entry;
    for (let depth = 1; depth < path.length + Number(inList); depth++) {
      const above = path.slice(0, depth);
      const isList = depth === path.length;
      const node = nodeAt(text, above);
      if (!node) {
        insert({ path: above, value: isList ? [] : {}, inList: false });
      } else if (node.type !== (isList ? "array" : "object")) {
        throw new BadInput(
          `has a ${above.join(".")} that is not ${
            isList ? "a list" : "an object"
          }`,
        );
      }
    }
    if (nodeOf(text, entry)) continue;
    const other = inList ? undefined : nodeAt(text, path);
    if (!other) insert(entry);
    else {
      changes.push({ ...entry, was: text.slice(other.offset, endOf(other)) });
      text = splice(text, other.offset, endOf(other), JSON.stringify(value));
    }
  }
  return { text, changes };
}

/** Takes out the changes that still stand as they were made. */
export function revert(text: string, changes: SettingEdit[]): string {
  for (const change of changes.toReversed()) {
    const node = nodeOf(text, change);
    if (!node) continue;
    text = change.was === undefined
      ? withoutChild(text, change.inList ? node : node.parent!, change.gap)
      : splice(text, node.offset, endOf(node), change.was);
  }
  return text;
}

/** The changes that set a value, without those that only made a list or object to hold one. */
export function valueEdits(changes: SettingEdit[]): SettingEdit[] {
  return changes.filter(({ value, inList }) =>
    inList || typeof value !== "object"
  );
}

/** Whether the text has this entry, with the same value. */
export function hasEntry(text: string, entry: SettingEntry): boolean {
  return nodeOf(text, entry) !== undefined;
}

/** Finds the node that has exactly this entry's value. */
function nodeOf(
  text: string,
  { path, value, inList }: SettingEntry,
): Node | undefined {
  const node = nodeAt(text, path);
  return (inList ? node?.children : node && [node])?.findLast((each) =>
    each.type !== "property" &&
    JSON.stringify(getNodeValue(each)) === JSON.stringify(value)
  );
}

/** Finds the node at a path. Of two equal keys the last counts, as it does for the client. */
function nodeAt(text: string, path: string[]): Node | undefined {
  return path.reduce(
    (node, key) =>
      node?.type === "object"
        ? node.children!.findLast(({ children }) => children?.[0].value === key)
          ?.children?.[1]
        : undefined,
    parseTree(withoutBom(text)),
  );
}

/** Adds a last child, laid out like the one before it. */
function withChild(text: string, parent: Node, child: string): string {
  const last = parent.children!.at(-1);
  if (last) {
    const upToLast = text.slice(0, last.offset);
    const space = upToLast.slice(upToLast.trimEnd().length) || " ";
    return splice(text, endOf(last), endOf(last), `,${space}${child}`);
  }
  const start = (parent.parent ?? parent).offset;
  const indent = withoutBom(text).slice(
    text.lastIndexOf("\n", start) + 1,
    start,
  );
  // Brackets that share their line with other things stay on one line.
  if (indent.trim()) return splice(text, ...inside(parent), child);
  const newLine = (text.includes("\r\n") ? "\r\n" : "\n") +
    (parent.parent ? indent : "");
  const step = /^[ \t]+(?=")/m.exec(text)?.[0] ?? "  ";
  return splice(text, ...inside(parent), newLine + step + child + newLine);
}

function withoutChild(text: string, child: Node, gap = ""): string {
  const siblings = child.parent!.children!;
  const at = siblings.indexOf(child);
  if (at) return splice(text, endOf(siblings[at - 1]), endOf(child), "");
  return siblings[1]
    ? splice(text, child.offset, siblings[1].offset, "")
    : splice(text, ...inside(child.parent!), gap);
}

/** Replaces a byte order mark with a space, so that offsets stay true. */
function withoutBom(text: string): string {
  return text.replace(/^\ufeff/, " ");
}

function endOf({ offset, length }: Node): number {
  return offset + length;
}

function inside(brackets: Node): [start: number, end: number] {
  return [brackets.offset + 1, endOf(brackets) - 1];
}

function splice(text: string, start: number, end: number, put: string): string {
  return text.slice(0, start) + put + text.slice(end);
}
