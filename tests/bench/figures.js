import { longConversation } from "../support/requests.js";

export function quantile(values, share) {
  return values.toSorted((a, b) =>
    a - b
  )[Math.floor(share * (values.length - 1))];
}

/** A conversation of about `bytes`, in turns of 10 KB, as JSON. */
export function bodyOf(bytes, seed) {
  return new TextEncoder().encode(
    JSON.stringify(longConversation(bytes / 10_000, 9_500, seed)),
  );
}

export function show(label, value, unit = "") {
  console.log(
    `  ${label.padEnd(52)}${
      value.toFixed(value < 100 ? 2 : 0).padStart(9)
    } ${unit}`,
  );
}

/** Shows a figure beside the most that it may be. A miss makes the run exit 1. */
export function judge(label, value, most, unit = "") {
  show(
    label,
    value,
    `${unit} (at most ${+most.toFixed(3)}: ${value <= most ? "met" : "MISSED"})`
      .trim(),
  );
  if (value > most) Deno.exitCode = 1;
}
