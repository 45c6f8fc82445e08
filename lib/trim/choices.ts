/** `--apply`, `--cut` and `--keep`, with the `--keep` of earlier writes. */
import { misuse } from "../base/exit.ts";
import { type Owner, ownerName, parseOwner } from "../base/owner.ts";
import { serverNamed } from "../claude_code/names.ts";
import { SWITCHES } from "../claude_code/settings/switches.ts";
import type { TrimArgs } from "../cli/args.ts";
import { resolve } from "../system/paths.ts";
import type { Choices } from "./candidates.ts";

/** `keptBefore` are the names of owners. `--keep` beats `--cut`, which beats those. */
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
  const keep = new Set(keptBefore).difference(new Set(cut.map(ownerName)));
  for (const owner of args.keep) keep.add(ownerName(asInPrompt(owner)));
  return {
    unused: args.apply.includes("unused"),
    keep: [...keep].flatMap((name) => parseOwner(name) ?? []),
    cut,
  };
}

/** An owner that the user typed, as the prompt spells it. */
function asInPrompt(owner: Owner): Owner {
  const { kind, name } = owner;
  if (kind === "mcp") return { kind, name: serverNamed(name) ?? name };
  if (kind === "memory") return { kind, name: resolve(name) };
  return kind === "plugin" ? { kind, name: name.split("@")[0] } : owner;
}
