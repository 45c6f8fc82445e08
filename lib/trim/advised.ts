/** `--apply`: the settings that a history's findings advise, beside the cuts. */
import {
  type Configuration,
  isInForce,
  type SettingsSource,
  whyNotWrite,
} from "../claude_code/settings/overrides.ts";
import type { Settings } from "../claude_code/settings/switches.ts";
import type { Finding, FindingKind } from "../findings/findings.ts";
import type { Sample } from "./sample.ts";

export interface Advised
  extends Pick<Finding, "kind" | "amount" | "evidence" | "givesUp"> {
  settings: Settings;
  /** Why it is not written. */
  whySkipped?: string;
}

export function advisedIn(
  findings: Finding[],
  kinds: FindingKind[],
): Advised[] {
  return findings.flatMap(({ kind, settings, amount, evidence, givesUp }) =>
    kind !== "unused" && kinds.includes(kind) && settings
      ? { kind, settings, amount, evidence, givesUp }
      : []
  );
}

/** A sentence on why a kind has no setting. An old client or a cloud provider leaves the change to the user. */
export function whyNotAdvised(
  findings: Finding[],
  kind: FindingKind,
  project = "all projects",
): string {
  const byHand = findings.find((one) => one.kind === kind && one.action);
  return byHand?.action ?? `The history of ${project} advises no such setting.`;
}

export function checkedAgainst(
  advised: Advised[],
  target: SettingsSource,
  client: Configuration,
): Advised[] {
  return advised.map((one) => ({
    ...one,
    whySkipped: whyNotWrite(one.settings, target, client),
  }));
}

export function toApply(advised: Advised[]): Advised[] {
  return advised.filter(({ whySkipped }) => !whySkipped);
}

/** Why a trial with the written settings does not confirm them, if it does not. */
export function whyNotInForce(
  applied: Advised[],
  client: Configuration,
  { cacheTtl }: Sample,
): string | undefined {
  for (const { settings } of applied) {
    if (!isInForce(settings, client)) {
      return `Claude Code did not take ${JSON.stringify(settings)}. ` +
        "It may not read that file from here, or one invalid value in it voids it all";
    }
    if (settings.promptCacheTtl && settings.promptCacheTtl !== cacheTtl) {
      return `Claude Code did not ask for a cache of ${settings.promptCacheTtl}`;
    }
  }
}
