/** Characters that steer a terminal or reorder what it shows. */
export const CONTROLS = /[\p{Cc}\p{Bidi_Control}\u2028\u2029]/gu;

/** One line of text that can do nothing to a terminal. */
export function plain(text: string): string {
  return text.replace(/[\t\r\n]+/g, " ").replace(CONTROLS, "");
}

/** `slice`, moved inwards where it would split a surrogate pair. */
export function sliceWhole(text: string, start: number, end: number): string {
  const splits = (at: number) => (text.codePointAt(at - 1) ?? 0) > 0xffff;
  return text.slice(
    Math.max(0, splits(start) ? start + 1 : start),
    splits(end) ? end - 1 : end,
  );
}

/** At most `max` UTF-16 units, ending in an ellipsis if any were cut. */
export function shorten(text: string, max: number): string {
  return text.length > max ? `${sliceWhole(text, 0, max - 1)}…` : text;
}

/** `1234.4` as `1,234`, in every locale. */
export function formatInteger(number: number): string {
  return String(Math.round(number)).replace(/\B(?=(\d{3})+$)/g, ",");
}

/** `1 part`, `2 parts`. */
export function plural(count: number, noun: string): string {
  return `${formatInteger(count)} ${noun}${count === 1 ? "" : "s"}`;
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** A file system error's cause, without the path that makes each one different. */
export function fileTrouble(error: unknown): string {
  return messageOf(error).replace(
    / \(os error.*|: \w+ '.*|, run again with.*/s,
    "",
  );
}
