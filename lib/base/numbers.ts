/** Adds up the figures that are known. */
export function sum(figures: (number | null | undefined)[]): number {
  return figures.reduce<number>((total, figure) => total + (figure ?? 0), 0);
}

/** The sum, or null if no figure is known. */
export function sumOrNull(
  figures: (number | null | undefined)[],
): number | null {
  return figures.some((figure) => typeof figure === "number")
    ? sum(figures)
    : null;
}

/** A sorted copy: largest first, unknown last, ties in their given order. */
export function largestFirst<T>(
  items: T[],
  size: (item: T) => number | null | undefined,
): T[] {
  const known = (item: T) => size(item) ?? -Number.MAX_VALUE;
  return items.toSorted((a, b) => known(b) - known(a));
}
