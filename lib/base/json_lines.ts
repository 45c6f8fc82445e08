/** Writing JSON Lines. */
import { JsonStringifyStream } from "@std/json";
import { CONTROLS } from "./text.ts";

/** A line for each record, with nothing in it that a terminal would act on. */
export function jsonLines(records: Iterable<unknown>): ReadableStream<string> {
  return ReadableStream.from(records)
    .pipeThrough(new JsonStringifyStream())
    .pipeThrough(
      new TransformStream({
        transform: (line, lines) => lines.enqueue(escapeControls(line)),
      }),
    );
}

export async function toJsonLines(records: object[]): Promise<string> {
  return (await Array.fromAsync(jsonLines(records))).join("");
}

/** The same JSON, with each character that could steer a terminal as an escape. */
export function escapeControls(json: string): string {
  return json.replace(
    CONTROLS,
    (char) =>
      "\t\r\n".includes(char)
        ? char
        : `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}
