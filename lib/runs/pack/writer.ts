/** Writing a pack. `docs/formats.md` describes its records. */
import { hash } from "node:crypto";
import { PACK_RECENT_LISTS, PACK_STRING_CHARS } from "../../../limits.ts";
import { closingQuote } from "../../base/json.ts";
import { FORMAT } from "../../sizing/report.ts";
import type { Sizing } from "../../sizing/size.ts";
import { endOfItem, splitBody } from "../split_body.ts";
import type { Appender } from "../private_files.ts";
import type { PackRecord } from "../schemas.ts";

export function createPack(file: Appender) {
  /** The id of each piece and part line in the file, by its digest. */
  const ids = new Map<string, number>();
  /** The recent lists, with the most recently used one last. */
  let lists: { id: number; members: number[] }[] = [];
  let lastId = 0;
  const records: PackRecord[] = [];

  /** Appends the record that `make` gives, after the new records that it refers to. */
  function append(make: () => PackRecord): Promise<void> {
    return file.add((intact) => {
      if (!intact) {
        ids.clear();
        lists = [];
        records.push({ type: "pack", format: FORMAT });
      }
      const last = make();
      return [...records.splice(0), last];
    });
  }

  /** The id of the record for `content`, which `make` gives if there is none yet. */
  function idOf(content: string, make: (id: number) => PackRecord): number {
    const digest = hash("sha256", content, "base64");
    let id = ids.get(digest);
    if (id === undefined) {
      ids.set(digest, id = ++lastId);
      const record = make(id);
      records.push(record);
    }
    return id;
  }

  /**
   * Long strings are pieces of their own. A message that changes only in its
   * cache marker, as the last one does each turn, then costs little.
   */
  function pieceId(json: string): number {
    return idOf(json, (id) => {
      const text: (string | number)[] = [];
      let taken = 0;
      for (let start = 0; (start = json.indexOf('"', start)) >= 0;) {
        const end = closingQuote(json, start) + 1;
        const length = end - start;
        if (length >= PACK_STRING_CHARS && length < json.length) {
          text.push(
            json.slice(taken, start),
            pieceId(json.slice(start, end)),
          );
          taken = end;
        }
        start = end;
      }
      return { type: "piece", id, text: [...text, json.slice(taken)] };
    });
  }

  /** A list is stored as the start of the recent one most like it, and the rest. */
  function listId(members: number[]): number {
    const shared = lists.map((list) => sharedStart(list.members, members));
    const keep = Math.max(0, ...shared);
    const base = keep ? lists[shared.lastIndexOf(keep)] : undefined;
    const isSame = keep === members.length && keep === base?.members.length;
    const id = isSame ? base.id : ++lastId;
    if (!isSame) {
      const add = members.slice(keep);
      records.push({ type: "list", id, base: base?.id ?? null, keep, add });
    }
    // A list that this one mostly continues will not be needed again.
    const continued = base && 2 * keep > base.members.length ? base : undefined;
    lists = [...lists.filter((list) => list !== continued), { id, members }]
      .slice(-PACK_RECENT_LISTS);
    return id;
  }

  return {
    /** `body` is the text of the request, on one line. */
    addRequest: (request: number, body: string) =>
      append(() => {
        const text = splitBody(body, (start) => {
          const end = endOfItem(body, start);
          return [pieceId(body.slice(start, end)), end];
        }).map((segment) =>
          Array.isArray(segment) ? listId(segment) : pieceId(segment)
        );
        return { type: "request", request, text };
      }),

    addReport: (request: number, { report, contents }: Sizing) =>
      append(() => {
        // Two parts can have the same line and differ in content. Each needs its record.
        const members = report.parts.map((line) =>
          idOf(
            `\n${contents.get(line)}${JSON.stringify(line)}`,
            (id) => ({ ...line, id }),
          )
        );
        const parts = listId(members.sort((a, b) => a - b));
        const { lines: _, ...summary } = report.summary;
        return { ...summary, format: FORMAT, request, parts };
      }),
  };
}

function sharedStart(a: number[], b: number[]): number {
  let length = 0;
  while (length < a.length && a[length] === b[length]) length++;
  return length;
}
