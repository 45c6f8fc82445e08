/** `--apply`: the settings that a history's findings advise, beside the cuts. */
import {
  type Configuration,
  isInForce,
} from "../claude_code/settings/overrides.ts";
import type { Settings } from "../claude_code/settings/switches.ts";
import type { Finding, FindingKind } from "../findings/findings.ts";
import type { Sample } from "./sample.ts";

export type Advised = Finding & {
  settings: Settings;
  /** Why it is not written. */
  whySkipped?: string;
};

export function advisedIn(
  findings: Finding[],
  kinds: FindingKind[],
): Advised[] {
  return findings.filter((one): one is Advised =>
    one.kind !== "unused" && kinds.includes(one.kind) && Boolean(one.settings)
  );
}

/** Says why a kind has no setting. With an old client or a cloud provider, that is a step to take by hand. */
export function whyNotAdvised(
  findings: Finding[],
  kind: FindingKind,
  project = "all projects",
): string {
  const byHand = findings.find((one) => one.kind === kind && one.action);
  return byHand?.action ?? `The history of ${project} advises no such setting.`;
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
