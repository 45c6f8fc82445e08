/** What becomes of each name in `--keep`: it is kept, mistyped, unknown or off already. */
import { levenshteinDistance } from "@std/text/levenshtein-distance";
import { TYPO } from "../../limits.ts";
import { misuse } from "../base/exit.ts";
import { asJson, asList, asText, type Json } from "../base/json.ts";
import { type Owner, ownerName } from "../base/owner.ts";
import { serverNamed } from "../claude_code/names.ts";
import { refersTo } from "../claude_code/settings/references.ts";
import { SWITCHES } from "../claude_code/settings/switches.ts";
import { shellWord } from "../cli/shell.ts";
import { warn } from "../cli/terminal.ts";
import { settingsFiles, shortPath } from "../launch/places.ts";
import { readJsonFile } from "../launch/reading.ts";
import type { PastUse } from "./candidates.ts";
import type { Choices } from "./choices.ts";
import { type Cut, kept, type Verdict } from "./plan.ts";
import { recordsFolder } from "./scope.ts";
import type { Baseline } from "./sample.ts";
import { readRecord } from "./undo_record.ts";

/** Lists the names that `--keep` can mean. `now` is missing if no trial ran. */
export function namesOnOffer(history: PastUse, now?: Baseline): Set<string> {
  const owners = [...history.owners, ...now?.sample.owners.values() ?? []]
    .map(({ owner }) => owner).filter(({ kind }) => SWITCHES[kind]);
  return new Set([
    ...owners.map(ownerName),
    ...now?.servers.map(({ name }) => `mcp:${serverNamed(name)}`) ?? [],
    ...(now?.plugins.map(({ name }) => name) ??
      owners.flatMap(({ plugin }) => plugin ?? []))
      .map((name) => `plugin:${name}`),
  ]);
}

/**
 * Fails if a kept name looks like a typo. One from an earlier write may name a thing
 * that is gone since, so it fails only if it resembles something about to be cut.
 */
export function refuseMistyped(
  { keep, keepTyped }: Choices,
  offered: Set<string>,
  cuts: Cut[],
): void {
  const going = cuts.filter(({ asked }) => !asked)
    .flatMap(({ owner, members }) => [ownerName(owner), ...members]);
  const notKept = offered.difference(new Set(keep.map(ownerName)));
  for (const owner of keep) {
    const name = ownerName(owner);
    if (offered.has(name) || fileThatCuts(owner)) continue;
    const isTyped = keepTyped.some((one) => ownerName(one) === name);
    const meant = nearest(owner, isTyped ? [...notKept] : going);
    if (!meant) continue;
    const flag = `--keep ${shellWord(meant)}`;
    throw misuse(
      isTyped
        ? `--keep ${name} names nothing. Did you mean ${flag}? Nothing was changed`
        : `an earlier --keep ${name} names nothing, and may mean ${meant}. ` +
          `Add ${flag} or --cut ${shellWord(meant)}. Nothing was changed`,
    );
  }
}

/** Lists the kept owners that exist and are on. Warns of any other that was typed. */
export function keptVerdicts(
  { keep, keepTyped }: Choices,
  offered: Set<string>,
): Verdict[] {
  for (const owner of keepTyped) {
    const why = whyNotKept(owner, offered);
    if (why) warn(`--keep ${ownerName(owner)} ${why}`);
  }
  return keep.filter((owner) => !whyNotKept(owner, offered))
    .map((owner) => kept(owner, "named by --keep"));
}

function whyNotKept(owner: Owner, offered: Set<string>): string | undefined {
  const file = fileThatCuts(owner);
  if (file) {
    const scope = file.source === "user" ? " --scope user" : "";
    const orUndo = readRecord(recordsFolder(), file.path).writes.length
      ? `, or run \`claudetto-capture trim --undo${scope}\` and then trim again with this --keep`
      : "";
    return `is turned off already. To bring it back, take its entry out of ${
      shortPath(file.path)
    }${orUndo}`;
  }
  if (offered.has(ownerName(owner))) return undefined;
  const meant = nearest(owner, [...offered]);
  return `names nothing that trim has seen${
    meant ? `. Did you mean ${meant}?` : ""
  }`;
}

/** Finds a name that differs only by case, by kind, by its plugin's prefix or by a typo. */
function nearest(owner: Owner, names: string[]): string | undefined {
  const typed = (owner.name ?? "").toLowerCase();
  const lettersOf = (text: string) => [...text].sort().join("");
  const slips = Math.min(TYPO.most, Math.floor(typed.length / TYPO.charsEach));
  const isNear = (full: string) => {
    const name = full.slice(full.indexOf(":") + 1).toLowerCase();
    return name === typed || full.startsWith(`${owner.kind}:`) &&
        (lettersOf(name) === lettersOf(typed) ||
          levenshteinDistance(name, typed) <= slips);
  };
  return typed
    ? names.find((name) => refersTo({ owner }, name)) ?? names.find(isNear)
    : undefined;
}

/** Finds the settings file that turns an owner off already, if one does. */
function fileThatCuts(owner: Owner) {
  const files = settingsFiles().filter(({ source }) => source !== "global")
    .map((file) => ({ ...file, settings: readJsonFile(file.path) ?? {} }));
  // The lists of all files add up, but for a key in a map only the strongest file counts.
  const strongest = files.findLast(({ settings }) =>
    isOnIn(settings, owner) !== undefined
  );
  return files.find(({ settings }) => isListedIn(settings, owner)) ??
    (strongest && !isOnIn(strongest.settings, owner) ? strongest : undefined);
}

function isListedIn(settings: Json, { kind, name }: Owner): boolean {
  const has = (list: unknown, entry?: string) => [list].flat().includes(entry);
  if (!name) return false;
  if (kind === "memory") return has(settings.claudeMdExcludes, name);
  if (kind === "mcp") {
    return asList(settings.deniedMcpServers)
      .some(({ serverName }) => serverNamed(asText(serverName)) === name);
  }
  const [rule] = SWITCHES[kind]?.(name).permissions?.deny ?? [];
  return Boolean(rule) && has(asJson(settings.permissions).deny, rule);
}

/** Returns undefined if the settings say nothing of the skill or its plugin. */
function isOnIn(settings: Json, owner: Owner): boolean | undefined {
  const full = ownerName(owner);
  const override = owner.kind === "skill" &&
    asJson(settings.skillOverrides)[owner.name];
  if (override) return !["off", "user-invocable-only"].includes(`${override}`);
  const [, isOn] = Object.entries(asJson(settings.enabledPlugins)).find(
    ([key]) => {
      const [plugin] = key.split("@");
      return full === `plugin:${plugin}` ||
        full.startsWith(`${owner.kind}:${plugin}:`) ||
        full.startsWith(`mcp:plugin_${serverNamed(plugin)}_`);
    },
  ) ?? [];
  return isOn === undefined ? undefined : Boolean(isOn);
}
