/** `--apply`, `--cut` and `--keep`, with the `--keep` of earlier writes. */
import { misuse } from "../base/exit.ts";
import { type Owner, ownerName, parseOwner } from "../base/owner.ts";
import { serverNamed } from "../claude_code/names.ts";
import { SWITCHES } from "../claude_code/settings/switches.ts";
import type { TrimArgs } from "../cli/args.ts";
import { resolve } from "../system/paths.ts";

/** What the user asked for. Owners are spelled as the prompt spells them. */
export interface Choices {
  /** Whether to cut what went unused. */
  unused: boolean;
  /** What this `--keep` names, or an earlier one that still holds. */
  keep: Owner[];
  /** The part of `keep` that is on this command line. */
  keepTyped: Owner[];
  cut: Owner[];
}

/** `--keep` beats `--cut`, which beats the names that earlier writes kept. */
export function choicesOf(args: TrimArgs, keptBefore: string[]): Choices {
  const fixed = args.cut.find(({ kind }) => !SWITCHES[kind]);
  if (fixed) {
    throw misuse(
      `${ownerName(fixed)} has no switch. --cut takes these kinds: ${
        Object.keys(SWITCHES).join(", ")
      }`,
    );
  }
  const cut = args.cut.map(asInPrompt);
  const earlier = new Set(keptBefore).difference(new Set(cut.map(ownerName)));
  const typed = new Set(args.keep.map(asInPrompt).map(ownerName));
  const owners = (names: Set<string>) =>
    [...names].flatMap((name) => parseOwner(name) ?? []);
  return {
    unused: args.apply.includes("unused"),
    keep: owners(new Set([...earlier, ...typed])),
    keepTyped: owners(typed),
    cut,
  };
}

/** Respells an owner that the user typed, as the prompt has it. */
function asInPrompt(owner: Owner): Owner {
  const { kind, name } = owner;
  if (kind === "mcp") return { kind, name: serverNamed(name) ?? name };
  if (kind === "memory") return { kind, name: resolve(name) };
  return kind === "plugin" ? { kind, name: name.split("@")[0] } : owner;
}
