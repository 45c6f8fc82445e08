/** Finds a message by the hash that a recorded request names it with. */
import { isJson, type Json } from "../../base/json.ts";
import { blocksOf, type Group } from "./conversation.ts";

export interface FoundMessage {
  message: Json;
  /** Set if it was made of ordinary lines. */
  group?: Group;
}

export interface MessageIndex {
  add(hash: unknown, message: Json): void;
  /** Takes in those that are new, or have gained lines. */
  addGroups(groups: Group[]): void;
  find(hash: unknown): FoundMessage | undefined;
  /** A compaction can keep the latest messages, but none that the one before it dropped. Those are forgotten. */
  noteCompaction(): void;
}

/** The messages that the client may have made of a group's lines. */
type Form = (group: Group) => Json[];

const FORMS_LIKELIEST_LAST: Form[] = [eachLine, (group) => [joined(group)]];

/** `sha256` gives hex. */
export function createMessageIndex(
  sha256: (text: string) => string,
): MessageIndex {
  /** The client writes such a message only once, so these are never forgotten. */
  const blobs = new Map<unknown, FoundMessage>();
  /** The messages made of lines: those in use since the last compaction, and those of before it. */
  let byHash = new Map<unknown, FoundMessage>();
  let older = new Map<unknown, FoundMessage>();
  const known = (hash: unknown) =>
    blobs.get(hash) ?? byHash.get(hash) ?? older.get(hash);
  const linesSeen = new WeakMap<Group, number>();
  /** Hashing is slow, so it goes only as far as it must, from the end of this list. */
  const unhashed: { group: Group; form: Form }[] = [];
  /** How many at its start are from before the last compaction. */
  let unhashedBefore = 0;

  return {
    add: (hash, message) => void blobs.set(hash, { message }),
    addGroups(groups) {
      const grown = groups.filter((group) =>
        group.contents.length > (linesSeen.get(group) ?? 0)
      );
      for (const group of grown) linesSeen.set(group, group.contents.length);
      for (const form of FORMS_LIKELIEST_LAST) {
        for (const group of grown.toReversed()) unhashed.push({ group, form });
      }
    },
    find(hash) {
      while (!known(hash) && unhashed.length) {
        const { group, form } = unhashed.pop()!;
        unhashedBefore = Math.min(unhashedBefore, unhashed.length);
        for (const message of form(group)) {
          byHash.set(sha256(JSON.stringify(sorted(message))), {
            message,
            group,
          });
        }
      }
      const found = known(hash);
      if (found?.group) byHash.set(hash, found);
      return found;
    },
    noteCompaction() {
      [older, byHash] = [byHash, new Map()];
      unhashed.splice(0, unhashedBefore);
      unhashedBefore = unhashed.length;
    },
  };
}

/** A group as one message. */
export function joined({ role, contents }: Group): Json {
  return {
    role,
    content: contents.length === 1 ? contents[0] : contents.flatMap(blocksOf),
  };
}

/** Each line as a message of its own, and a plain text also as a block. */
function eachLine({ role, contents }: Group): Json[] {
  const lines = contents.length > 1 ? contents : [];
  const texts = contents.filter((content) => typeof content === "string");
  return [...lines, ...texts.map(blocksOf)]
    .map((content) => ({ role, content }));
}

/** A copy with each object's keys in order, which is how the client hashes it. */
function sorted(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(sorted);
  if (!isJson(value)) return value;
  const copy: Json = {};
  for (const key of Object.keys(value).sort()) copy[key] = sorted(value[key]);
  return copy;
}
