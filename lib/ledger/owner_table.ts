/**
 * A session's owner rows, as its summary keeps them. Even a session of two turns has
 * dozens, and as objects they would be half the memory of a long history.
 */
import type { Owner } from "../base/owner.ts";
import type { Labels, OwnerRow } from "./cost_row.ts";

/** `labels` and `subjects` have one entry for each row, and `figures` has several. */
export interface OwnerTable {
  labels: Labels[];
  subjects: Omit<OwnerRow, "labels" | "sessions" | typeof FIGURES[number]>[];
  figures: Float64Array;
}

const FIGURES = [
  "tokens",
  "cost",
  "readCost",
  "weight",
  "estimatedTokens",
  "estimatedCost",
  "countedTokens",
  "turns",
] as const;

export function tableOf(rows: OwnerRow[]): OwnerTable {
  return {
    labels: rows.map(({ labels }) => labels),
    subjects: rows.map(({ kind, owner, group, wasSent, unpriced }) => (
      { kind, owner, group, wasSent, unpriced }
    )),
    figures: Float64Array.from(
      rows.flatMap((row) => FIGURES.map((name) => row[name])),
    ),
  };
}

/** Makes the rows anew on each call. */
export function rowsIn({ labels, subjects, figures }: OwnerTable): OwnerRow[] {
  return subjects.map(({ kind, owner, group, wasSent, unpriced }, at) => {
    const start = at * FIGURES.length;
    return {
      labels: labels[at],
      kind,
      owner,
      group,
      wasSent,
      unpriced,
      tokens: figures[start],
      cost: figures[start + 1],
      readCost: figures[start + 2],
      weight: figures[start + 3],
      estimatedTokens: figures[start + 4],
      estimatedCost: figures[start + 5],
      countedTokens: figures[start + 6],
      turns: figures[start + 7],
      sessions: Math.sign(figures[start + 7]),
    };
  });
}

/** Adds up one figure of an owner's rows, without making them. */
export function figureOf(
  { subjects, figures }: OwnerTable,
  { kind, name }: Owner,
  figure: typeof FIGURES[number],
): number {
  const column = FIGURES.indexOf(figure);
  return subjects.reduce(
    (total, { owner }, at) =>
      owner?.kind === kind && owner.name === name
        ? total + figures[at * FIGURES.length + column]
        : total,
    0,
  );
}
