/** Reading a pack. `docs/formats.md` describes its records. */
import { FILE_BYTES, MIB } from "../../../limits.ts";
import type { Turn } from "../../ledger/turn.ts";
import { BadInput, parseJson } from "../../base/json.ts";
import { sum } from "../../base/numbers.ts";
import type { PartLine } from "../../sizing/report.ts";
import { joinBody, type SplitBody } from "../split_body.ts";
import { followLog } from "../records.ts";
import { type PackRecord, readPackRecord } from "../schemas.ts";

/** Each function throws a `BadInput` if a record that it needs is damaged. */
export type PackedItem =
  | {
    type: "request";
    request: number;
    /** The body's text, as its own file would hold it but for the line end. */
    text(): string;
    /** The parsed body. An item is the same object in every body that has it. */
    body(): unknown;
  }
  | {
    type: "counts";
    request: number;
    /** With `onlyNew`, it leaves out the parts that an earlier call gave. */
    counts(onlyNew: boolean): NonNullable<Turn["counts"]>;
  };

export interface PackReader {
  /** What was added since the last call. Throws a `BadInput` if it cannot be read. */
  added(): AsyncGenerator<PackedItem>;
  /** Says what is wrong with the pack so far, in words that follow its name. */
  fault(): string | undefined;
}

/** A `piece` record, with the pieces that it names looked up. */
interface Piece {
  text: (string | Piece)[];
  length: number;
  parsed?: unknown;
}

interface List {
  base?: List;
  keep: number;
  add: number[];
}

export function readPack(path: string): PackReader {
  const log = followLog(path);
  const pieces = new Map<number, Piece>();
  const lists = new Map<number, List>();
  const parts = new Map<number, { line: PartLine; given: boolean }>();
  let damaged = 0;
  /** Whether the last record is one that only leads up to a request or summary. */
  let unfinished = true;

  function store(record: PackRecord): void {
    if (record.type === "piece") {
      const text = record.text.map((segment) =>
        typeof segment === "string" ? segment : lookUp(pieces, segment)
      );
      // A piece is two levels deep at the most: an item, and its long strings.
      if (
        text.some((segment) => typeof segment !== "string" && !isPlain(segment))
      ) {
        throw new BadInput("is nested too deep");
      }
      pieces.set(record.id, { text, length: lengthOf(text) });
    } else if (record.type === "list") {
      const { id, base, keep, add } = record;
      const earlier = base === null ? undefined : lookUp(lists, base);
      if (keep > (earlier ? earlier.keep + earlier.add.length : 0)) {
        throw new BadInput("keeps more than its base has");
      }
      lists.set(id, { base: earlier, keep, add });
    } else if (record.type === "part") {
      const { id, ...line } = record;
      parts.set(id, { line, given: false });
    }
  }

  function splitBodyOf(ids: number[]): SplitBody<Piece> {
    const split = ids.map((id) => {
      const list = lists.get(id);
      return list
        ? idsIn(list).map((item) => lookUp(pieces, item))
        : lookUp(pieces, id);
    });
    if (lengthOf(split.flat()) > FILE_BYTES) {
      throw new BadInput(`is over ${FILE_BYTES / MIB} MiB`);
    }
    return split.map((segment) =>
      Array.isArray(segment) ? segment : textOf(segment)
    );
  }

  function itemIn(record: PackRecord): PackedItem | undefined {
    if (record.type === "request") {
      return {
        type: "request",
        request: record.request,
        text: () =>
          splitBodyOf(record.text).map((segment) =>
            Array.isArray(segment) ? segment.map(textOf).join(",") : segment
          ).join(""),
        body: () =>
          joinBody(
            splitBodyOf(record.text).map((segment) =>
              Array.isArray(segment) ? segment.map(parsePiece) : segment
            ),
          ),
      };
    }
    if (record.type !== "summary") return undefined;
    const { request, parts: list, ...summary } = record;
    return {
      type: "counts",
      request,
      counts(onlyNew) {
        const all = idsIn(lookUp(lists, list)).map((id) => lookUp(parts, id));
        const some = all.filter(({ given }) => !onlyNew || !given);
        for (const part of some) part.given = true;
        return { summary, parts: some.map(({ line }) => line) };
      },
    };
  }

  return {
    async *added() {
      for await (const value of log.added()) {
        const record = readPackRecord(value);
        if (record === "unknown") continue;
        try {
          if (record) store(record);
          else damaged++;
        } catch {
          damaged++;
        }
        const packed = record && itemIn(record);
        unfinished = !packed;
        if (packed) yield packed;
      }
    },
    fault() {
      if (unfinished || log.isCutOff()) {
        return "is cut off, so its end is left out";
      }
      if (damaged) {
        return "has records that are cut off or damaged, which are left out";
      }
    },
  };
}

function lookUp<T>(known: Map<number, T>, id: number): T {
  const found = known.get(id);
  if (found) return found;
  throw new BadInput("needs a record that is missing or damaged");
}

function isPlain({ text }: Piece): boolean {
  return text.every((segment) => typeof segment === "string");
}

function lengthOf(texts: { length: number }[]): number {
  return sum(texts.map(({ length }) => length));
}

function textOf({ text }: Piece): string {
  return text.map((segment) =>
    typeof segment === "string" ? segment : textOf(segment)
  )
    .join("");
}

function parsePiece(item: Piece): unknown {
  return item.parsed ??= parseJson(textOf(item));
}

/** Fills a list in from its end, going from each base to the one before. */
function idsIn(list: List): number[] {
  const ids = new Array<number>(list.keep + list.add.length);
  let end = ids.length;
  for (let from: List | undefined = list; from && end; from = from.base) {
    while (end > from.keep) ids[--end] = from.add[end - from.keep];
  }
  return ids;
}
