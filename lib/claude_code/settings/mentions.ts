/**
 * What free text, such as a CLAUDE.md or a hook's message, may be asking for.
 * A word counts only where it is marked as a name, so prose keeps nothing.
 */
import type { Owner } from "../../base/owner.ts";
import { commandOwner, serverNamed, serverOfTool } from "../names.ts";

export type Kind = "skill" | "agent" | "mcp" | "tool" | "plugin";

/** The words that say what kind of thing the name beside them is. */
const NOUNS: Record<Kind, string> = {
  skill: "skills?|(?:slash )?commands?",
  agent: "(?:sub-?)?agents?|subagent_type",
  mcp: "mcp(?: servers?)?|servers?",
  tool: "tools?",
  plugin: "plugins?",
};

const NAME = String.raw`(?<![\w-]|\w[.:])\w+(?:[-.:]\w+)*`;
/** Spaces, with the quotes or emphasis around a name. */
const GAP = String.raw`[\s"'\`*\\]{1,9}`;
/** As in `tdd, lint and ship`. */
const NAMES = `${NAME}(?:(?:,|,?${GAP}(?:and|or))${GAP}${NAME}){0,9}`;

/** As in `the tdd skill`, `agent: "judge"` and `Skill(tdd)`. */
const BESIDE_NOUN = Object.entries(NOUNS).flatMap(([kind, noun]) =>
  [
    String.raw`(${NAMES})${GAP}(?=(?:${noun})\b)`,
    String.raw`\b(?:${noun})(?=["']?(?:[:=(](?:${GAP})?|${GAP})(${NAMES}))`,
  ].map((pattern) => ({ kind: kind as Kind, form: new RegExp(pattern, "gi") }))
);

const SERVER_TOOL = /\bmcp__[\w-]+/g;
/** As in `/deploy`, but not in a path such as `/usr/bin`. */
const TYPED = /(?<=(?:^|[\s"'`(*[])\/)\w+(?:[-.:]\w+)*(?![\w/]|[-.:]\w)/g;
const AT_AGENT = /(?<=(?<!\w)@(?!agent-)|@agent-)\w+(?:[-:]\w+)*/g;
const IN_BACKTICKS = /(?<=`)\w[\w.:-]*(?=\\?`)/g;
/** Such as `security-reviewer` or `kit:lint`, but not in a path or a flag. */
const COMPOUND = /(?<![\w./:-])[^\W_]+(?:[-_:][^\W_]+)+(?![\w/-]|\.\w)/g;
const CAMEL_CASE = /\b(?:[A-Z][a-z]+){2,}\b/g;

/** Lists every owner that a text may name. Most of them do not exist, which does no harm. */
export function mentionsIn(text: string): Owner[] {
  const all = (form: RegExp) => [...new Set(text.match(form))];
  return [
    ...all(SERVER_TOOL).flatMap(serversOfTool),
    ...all(TYPED).map(commandOwner),
    ...all(AT_AGENT).flatMap((name) => named("agent", name)),
    ...all(CAMEL_CASE).flatMap((name) => named("tool", name)),
    ...[...all(IN_BACKTICKS), ...all(COMPOUND)].flatMap((name) =>
      (Object.keys(NOUNS) as Kind[]).flatMap((kind) => named(kind, name))
    ),
    ...BESIDE_NOUN.flatMap(({ kind, form }) =>
      [...text.matchAll(form)]
        .flatMap(([, names]) => names.match(/\w[\w.:-]*/g)!)
        .flatMap((name) => named(kind, name))
    ),
  ];
}

/** Lists the servers that a tool's name may mean. The name may end at the server, as in `mcp__db`. */
export function serversOfTool(name: string): Owner[] {
  return [undefined, () => true].flatMap((isServer) =>
    named("mcp", serverOfTool(`${name}__`, isServer) ?? "")
  );
}

/** Returns the owner of this kind that a word would name, if it could name one. */
export function named(kind: Kind, word: string): Owner[] {
  // The built-in tools have capitals, and `monitor` is just a word.
  if (kind === "tool" && !/^[A-Z]/.test(word)) return [];
  const name = kind === "mcp" ? serverNamed(word) : word;
  return name ? [{ kind, name }] : [];
}
