/** What was offered for many turns and never used. */
import { EVIDENCE, UNUSED_TURNS } from "../../limits.ts";
import { type Owner, type OwnerKind, ownerName } from "../base/owner.ts";
import { plural } from "../base/text.ts";
import { DENY_PREFACE_TOKENS, TOOL_OF_SKILL } from "../claude_code/layout.ts";
import {
  isCore,
  SWITCHES,
  whySpared,
} from "../claude_code/settings/switches.ts";
import { sumOf } from "../pricing/amount.ts";
import { costIfPutBack } from "./put_back.ts";
import type { Draft, Offered, PastSessions, Remedy, Rule } from "./rule.ts";
import { changeIn, whereGone } from "./stopped.ts";
import { asSubject, inMidSentence, inWords } from "./words.ts";

const GIVES_UP: Partial<Record<OwnerKind, string>> = {
  tool: "Claude can no longer call it.",
  agent: "Claude can no longer start it.",
  skill: "Claude no longer picks it, but you can still type it.",
  mcp: "Its tools stop working, for hooks too.",
  plugin: "All of it stops working. `trim` keeps a plugin that has hooks.",
};

export const unused: Rule = {
  drafts(_, history) {
    const { offered } = history;
    const isUnused = ({ uses }: Offered) => uses === 0;
    const names = new Set(offered.map(({ owner }) => ownerName(owner)));
    // Hiding one of these alone would make the prompt larger.
    const backfires = ({ owner }: Offered) =>
      owner.kind === "skill" &&
      names.has(`tool:${TOOL_OF_SKILL.get(owner.name)}`);
    const optional = offered.filter(({ owner }) => !isCore(owner));

    return [...Map.groupBy(optional, ({ owner }) => owner.plugin)].flatMap(
      ([plugin, some]) =>
        plugin && some.every(isUnused)
          ? draftOf({ kind: "plugin", name: plugin }, some, history)
          : some.filter((one) => isUnused(one) && !backfires(one))
            .flatMap((one) => draftOf(one.owner, [one], history)),
    );
  },
};

/** `members` are the owner itself, or all that a plugin brings. */
function draftOf(
  owner: Owner,
  members: Offered[],
  history: PastSessions,
): Draft[] {
  const turns = Math.max(...members.map((one) => one.turns));
  const sessions = Math.max(...members.map((one) => one.sessions));
  if (turns < UNUSED_TURNS) return [];
  const amount = sumOf(members);
  const size = Math.round(amount.tokens / turns);
  const where = sessions > 1 ? ` of ${plural(sessions, "session")}` : "";
  const canApply = sessions >= EVIDENCE.sessions && turns >= EVIDENCE.turns;
  const whyKept = whySpared(owner, size) ?? whyNoSwitch(owner, canApply);
  const owners = members.map((one) => one.owner);
  // Commands in a folder are named `folder:name`, just as a plugin's skills are.
  const shown = owner.kind === "plugin" && owners.every(isSkill)
    ? skillsAsOne(owner.name, owners)
    : owner;
  // A list of skills that has filled its budget refills with other descriptions.
  // A small cut can be outweighed by what the client adds to say that it is denied.
  const isReplayed = !owners.some(isSkill) && size >= DENY_PREFACE_TOKENS;
  return [{
    owner: shown,
    amount,
    saving: isReplayed ? "replayed" : "ceiling",
    evidence: `${asSubject(shown)} was offered in ${
      plural(turns, "turn")
    }${where} and never ${owner.kind === "plugin" ? "called" : "used"}.`,
    note: whyKept
      ? `It can stay: ${whyKept}.`
      : `It takes ${plural(size, "token")} a turn.`,
    remedy: whyKept ? undefined : remedyFor(owner, shown, size, canApply),
    change: changeIn(whereGone(history, owners), (changed) => {
      if (!isReplayed) return undefined;
      const costs = changed.flatMap((split) =>
        owners.map((member) => costIfPutBack(member, split))
      );
      return { name: `Turning off ${inWords(owner)}`, saved: sumOf(costs) };
    }),
  }];
}

function isSkill({ kind }: Owner): boolean {
  return kind === "skill";
}

function whyNoSwitch(owner: Owner, canApply: boolean): string | undefined {
  if (owner.kind === "plugin" && !canApply) {
    return `a plugin's hooks may be at work, and \`trim\` checks that only after ${EVIDENCE.sessions} sessions and ${EVIDENCE.turns} turns`;
  }
  if (isSkill(owner) && owner.plugin) {
    return "if a plugin brings it, it has no switch of its own";
  }
}

/** Such as `skill:ops:*`, which is true of a plugin's skills and of a folder's. */
function skillsAsOne(prefix: string, [first, second]: Owner[]): Owner {
  return second ? { kind: "skill", name: `${prefix}:*` } : first;
}

/** `shown` is what the step calls the owner. Settings are given only where they are sure to work. */
function remedyFor(
  { kind, name }: Owner,
  shown: Owner,
  size: number,
  canApply: boolean,
): Remedy {
  // The prompt lacks a plugin's marketplace, and spells punctuation in a server's name as `_`.
  const isNameSure = kind !== "plugin" &&
    !(kind === "mcp" && name.includes("_"));
  const settings = isNameSure ? SWITCHES[kind]!(name!) : undefined;
  const preface = settings?.permissions && size < DENY_PREFACE_TOKENS
    ? " In auto mode a first deny rule adds more than it saves."
    : "";
  const givesUp = GIVES_UP[kind] + preface;
  const order = `${kind === "skill" ? "Hide" : "Turn off"} ${inWords(shown)}`;
  if (canApply) return { step: order, settings, canApply, givesUp };
  // A few sessions say little of the user's others.
  const byHand = settings ? "" : ": type /mcp in Claude Code, and disable it";
  const step = `Unless other work needs it, ${inMidSentence(order)}${byHand}`;
  return { step, settings, givesUp };
}
