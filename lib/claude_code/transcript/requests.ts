/** Rebuilds the requests that a transcript records, from about Claude Code 2.1.300. */
import { RECENT_REQUESTS } from "../../../limits.ts";
import {
  asJson,
  asList,
  asText,
  isCount,
  isJson,
  type Json,
} from "../../base/json.ts";
import { blocksOf, type Conversation, type Group } from "./conversation.ts";
import { timeOf } from "./lines.ts";
import { createMessageIndex, joined } from "./message_index.ts";

export interface Recorded {
  /** Its `messages` is a list that the next request may add to: read it anew each time. */
  body: Json;
  /** Its `system` and `tools` were not found. */
  partial: boolean;
  /** The message that holds the last cache breakpoint; -1 if none does. */
  breakpoint: number;
  /** When it was sent. */
  started?: number;
}

export interface Requests {
  /** Takes an `api-request` line, or one of its shapes or blobs. */
  add(line: Json): void;
  get(id: unknown): Recorded | undefined;
}

/** Holds a place in `messages`, since the next request counts places. */
const GAP: Json = { role: "system", content: [] };

/** A request's messages: the first `length` of a list that later requests add to. */
interface Messages {
  shared: Json[];
  length: number;
}

/** `sha256` gives hex. `damaged` is called for each thing that cannot be resolved. */
export function createRequests(
  conversation: Conversation,
  sha256: (text: string) => string,
  damaged: () => void,
): Requests {
  const shapes = new Map<unknown, Json>();
  const index = createMessageIndex(sha256);
  const recent = new Map<unknown, { recorded: Recorded; messages: Messages }>();
  let latest: Messages = { shared: [], length: 0 };
  let lastGroup: Group | undefined;

  /** The groups that began since the last request. */
  function takeNewGroups(): Group[] {
    const { groups } = conversation;
    const firstNew = groups.lastIndexOf(lastGroup!) + 1;
    // The reply and the results before them can have gained lines.
    index.addGroups(groups.slice(Math.max(0, firstNew - 2)));
    lastGroup = groups.at(-1);
    return groups.slice(firstNew);
  }

  /** Appends the messages that `hashes` name. For an unknown one, a new group that none names stands in. */
  function append(messages: Json[], hashes: unknown[], fresh: Group[]): void {
    const found = hashes.map(index.find);
    const named = new Set(found.map((one) => one?.group));
    const spare = Object.groupBy(
      fresh.filter((group) => !named.has(group) && group.contents.length)
        .reverse(),
      (group) => group.role,
    );
    hashes.forEach((hash, at) => {
      const isUsersTurn = !messages.length ||
        messages.at(-1)!.role === "assistant";
      const role = isUsersTurn ? "user" : "assistant";
      let message = found[at]?.message;
      // A known message that was changed on its way out uses up its group too.
      const group = !message || message.role === role
        ? spare[role]?.pop()
        : undefined;
      if (!message) {
        damaged();
        index.add(hash, message = group ? joined(group) : GAP);
      }
      messages.push(message);
    });
  }

  function messagesOf({ base, keep, tail }: Json): Messages | undefined {
    const fresh = takeNewGroups();
    const kept = isCount(keep) ? keep : 0;
    const known = recent.get(base)?.messages;
    if (kept && !known) damaged();
    // A request most often builds on the one before it.
    const from = known ?? latest;
    if (!Array.isArray(tail) || from.length < kept) return undefined;
    // Copying the list for each request would take time by the square of its length.
    const shared = from.shared.length === kept
      ? from.shared
      : from.shared.slice(0, kept);
    append(shared, tail, fresh);
    return { shared, length: shared.length };
  }

  /** A request that continues a thread on the server is recorded whole, like any other. */
  function addRequest(line: Json): void {
    const messages = messagesOf(line);
    if (!messages) return;
    const { shared, length } = latest = messages;
    const shape = shapes.get(line.shapeHash);
    if (!shape) damaged();
    const recorded = {
      body: {
        ...asJson(line.params),
        system: shape?.system,
        tools: shape?.tools,
        get messages() {
          return shared.length === length ? shared : shared.slice(0, length);
        },
      },
      partial: !shape,
      breakpoint: lastBreakpoint(line),
      started: timeOf(line),
    };
    recent.set(line.id, { recorded, messages });
    if (recent.size > RECENT_REQUESTS) {
      recent.delete(recent.keys().next().value);
    }
  }

  return {
    add(line) {
      const { type, shape, message } = line;
      if (line.subtype === "compact_boundary") index.noteCompaction();
      else if (type === "api-request") addRequest(line);
      else if (type === "api-request-shape" && isJson(shape)) {
        shapes.set(line.shapeHash, {
          system: blocksOf(shape.system),
          tools: asList(shape.tools),
        });
      } else if (type === "api-request-blob" && isJson(message)) {
        const { role, content } = message;
        index.add(line.hash, {
          ...message,
          role: asText(role),
          content: typeof content === "string" ? content : asList(content),
        });
      }
    },
    get: (id) => recent.get(id)?.recorded,
  };
}

function lastBreakpoint({ cacheControl }: Json): number {
  return asList(cacheControl).reduce((last, { path }) => {
    const [area, place] = Array.isArray(path) ? path : [];
    return area === "messages" && isCount(place) ? Math.max(last, place) : last;
  }, -1);
}
