/**
 * Gives each character of a text one kind, from what it is and what came just
 * before it. The rules are compiled into a table, so a text takes one pass.
 */
import { UNITS, unitsOf } from "../../base/units.ts";
import type { CharKind } from "./weights.ts";

/** Classes of UTF-16 unit, by their ranges. A later one overrides an earlier one. */
const CLASSES = [
  ["symbol", "\0-\uffff"],
  ["mark", "!-~"],
  ["quote", '"'],
  ["consonant", "a-z"],
  ["vowel", "aeiouy"],
  ["capital", "A-Z"],
  ["digit", "0-9"],
  ["space", " "],
  ["tab", "\t"],
  ["newline", "\r\n"],
  ["accented", "\u00c0-\u024f"],
  ["vietnamese", "\u1e00-\u1eff"],
  ["alphabet", "\u0370-\u1dff"],
  ["cyrillic", "\u0400-\u052f"],
  ["cjk", "\u3000-\u9fff\uff00-\uffef"],
  ["hangul", "\uac00-\ud7af"],
  ["surrogate", "\ud800-\udfff"],
] as const;

type Class = typeof CLASSES[number][0];

/** What is remembered of the text so far. */
interface State {
  last: Class | "lower";
  /** How long the word, number or run of one character is, up to a few. */
  length: number;
  /** How many consonants end the word, up to 2. */
  consonants?: number;
}

/** The kind of the next character, and the state after it. */
function step(
  { last, length, consonants = 0 }: State,
  next: Class,
  repeats: boolean,
): [CharKind, State] {
  const first = { last: next, length: 1 };
  const longer = { last: next, length: Math.min(length + 1, 3) };
  const inWord = last === "lower" || last === "capital";
  const opening = last === "digit"
    ? "letterAfterDigit"
    : last === "mark"
    ? "wordAfterMark"
    : last === "quote"
    ? "wordAfterQuote"
    : "word";
  switch (next) {
    case "vowel":
    case "consonant": {
      const state: State = {
        last: "lower",
        length: !inWord ? 1 : last === "capital" ? 2 : Math.min(length + 1, 8),
        consonants: next === "vowel" ? 0 : Math.min(consonants + 1, 2),
      };
      if (!inWord) return [opening, state];
      if (last === "capital" && length > 1) {
        return ["lowerAfterCapitals", state];
      }
      if (last === "capital") return ["lowerAfterCapital", state];
      if (next === "consonant" && consonants > 1) {
        return ["thirdConsonant", state];
      }
      return [
        length < 3 ? "earlyLetter" : length < 7 ? "middleLetter" : "lateLetter",
        state,
      ];
    }
    case "capital":
      if (last === "capital") return ["capitalAfterCapital", longer];
      if (last === "lower") {
        return [
          length < 3 ? "capitalAfterShortWord" : "capitalAfterWord",
          first,
        ];
      }
      return [opening, first];
    case "digit":
      if (last === "digit" && length < 3) return ["digit", longer];
      return [last === "space" ? "numberAfterSpace" : "number", first];
    case "space":
    case "tab":
      if (repeats) {
        return length > 1
          ? ["longRun", longer]
          : [next === "tab" ? "secondTab" : "secondSpace", longer];
      }
      return [next, first];
    case "newline":
      return [last === "newline" ? "laterNewline" : "newline", first];
    case "quote":
    case "mark":
      if (repeats) return [length > 1 ? "longRun" : "secondMark", longer];
      if (last === "quote") return ["markAfterQuote", first];
      if (last === "mark") return ["markAfterMark", first];
      return [last === "space" ? `${next}AfterSpace` : next, first];
    case "accented":
    case "vietnamese":
      return [next, { last: "lower", length: 1, consonants: 0 }];
    case "symbol":
      return [repeats ? "repeatedSymbol" : "symbol", first];
    default:
      return [next, first];
  }
}

/** A state's row has two columns a class: for a new character, and a repeated one. */
const ROW = CLASSES.length * 2;
const columns = new Uint8Array(0x10000);
CLASSES.forEach(([, ranges], index) => {
  for (const [, from, to = from] of ranges.matchAll(/(.)(?:-(.))?/gs)) {
    columns.fill(index * 2, from.charCodeAt(0), to.charCodeAt(0) + 1);
  }
});

/** By row and column: the character's kind, and where the next state's row starts. */
const { kinds, rows } = compile();

function compile(): { kinds: CharKind[]; rows: Uint16Array } {
  /** Each state, as JSON, with the number of its row. */
  const states = new Map([[JSON.stringify({ last: "newline", length: 1 }), 0]]);
  const steps: [CharKind, number][] = [];
  for (const key of states.keys()) {
    const state = JSON.parse(key);
    for (let column = 0; column < ROW; column++) {
      const [kind, after] = step(
        state,
        CLASSES[column >> 1][0],
        column % 2 === 1,
      );
      const next = JSON.stringify(after);
      steps.push([kind, states.getOrInsert(next, states.size) * ROW]);
    }
  }
  return {
    kinds: steps.map(([kind]) => kind),
    rows: Uint16Array.from(steps, ([, row]) => row),
  };
}

/** A function that adds up the weights of a text's characters. */
export function weigher(
  weightOf: (kind: CharKind) => number,
): (text: string) => number {
  const weights = Float64Array.from(kinds, weightOf);
  return (text) => weigh(text, weights);
}

function weigh(text: string, weights: Float64Array): number {
  let total = 0;
  for (
    let start = 0, row = 0, before = -1;
    start < text.length;
    start += UNITS
  ) {
    const slice = text.slice(start, start + UNITS);
    const units = unitsOf(slice);
    for (let at = 0, { length } = slice; at < length; at++) {
      const unit = units[at];
      const cell = row + (columns[unit] + Number(unit === before));
      total += weights[cell];
      row = rows[cell];
      before = unit;
    }
  }
  return total;
}
