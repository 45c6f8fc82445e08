/** How people and their tools save a file. Each must give the result of the clean one. */
export const WAYS_TO_SAVE = {
  clean: (text) => text,
  CRLF: (text) => text.replaceAll("\n", "\r\n"),
  BOM: (text) => `\ufeff${text}`,
  "blank lines": (text) => `\n${text.replaceAll("\n", "\n \n")}`,
};

export function savedAs(way, files) {
  return Object.fromEntries(
    Object.entries(files).map((
      [name, text],
    ) => [name, WAYS_TO_SAVE[way](text)]),
  );
}
