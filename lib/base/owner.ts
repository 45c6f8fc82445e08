import { canonicalPath } from "./paths.ts";

/** The thing that a user would change to be rid of a part. */
export type Owner =
  // A skill is named for its folder. `alias` is the name in its own file, if that differs.
  | { kind: NamedKind; name: string; plugin?: string; alias?: string }
  | { kind: LoneKind; name?: undefined; plugin?: undefined; alias?: undefined };

const NAMED_KINDS = [
  "tool",
  "mcp",
  "memory",
  "skill",
  "agent",
  "hook",
  "file",
  "result",
  "call",
  // Owns no part itself. It stands for every owner that the plugin brings.
  "plugin",
] as const;

const LONE_KINDS = [
  "style",
  "user",
  "assistant",
  "thinking",
  "summary",
  "client",
  // Billed, but in no part that has a size.
  "unsized",
] as const;

type NamedKind = typeof NAMED_KINDS[number];
type LoneKind = typeof LONE_KINDS[number];

export type OwnerKind = NamedKind | LoneKind;

export const CLIENT: Owner = { kind: "client" };

/** As users read and type it: `skill:deploy`, `style`. */
export function ownerName({ kind, name }: Owner): string {
  return name === undefined ? kind : `${kind}:${name}`;
}

/** The owner that a user typed, or undefined if the text names none. */
export function parseOwner(text: string): Owner | undefined {
  const lone = LONE_KINDS.find((kind) => kind === text);
  if (lone) return { kind: lone };
  const kind = NAMED_KINDS.find((kind) => text.startsWith(`${kind}:`));
  const name = kind && text.slice(kind.length + 1);
  return kind && name ? { kind, name } : undefined;
}

/** Returns the same owner, with a Windows path spelt in one way. */
export function withCanonicalPath(owner: Owner): Owner {
  if (owner.kind !== "file" && owner.kind !== "memory") return owner;
  const name = canonicalPath(owner.name);
  return name === owner.name ? owner : { ...owner, name };
}
