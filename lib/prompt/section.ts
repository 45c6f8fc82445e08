import type { Region } from "../claude_code/layout.ts";
import type { PartLabel } from "./label.ts";
import type { Line } from "./lines.ts";

/** A stretch of a text, from `start` to the next section's. */
export interface Section extends PartLabel {
  start: number;
}

/** The section being read. `own` is what the message's author wrote. */
export interface OpenSection extends PartLabel {
  region: Region | "own";
}

/** A text that is being cut, as the readers of its lists see it. */
export interface SplitState {
  text: string;
  role?: string;
  sections: Section[];
  current: OpenSection;
  /** The line before this one that is not blank. */
  previous: string;
  /** The label for text that no marker claims. Its name is still to be given. */
  client: OpenSection;
  /** Starts a section at a line. */
  start(line: Line, label: PartLabel): void;
}
