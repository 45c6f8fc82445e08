/** What to type or change, with its setting and its command ready to copy. */
import { useState } from "preact/hooks";
import type { FindingItem } from "../data/types.ts";
import { Sentence, Words } from "./widgets.tsx";

/** How long a button says what its click did. */
const FEEDBACK_MS = 2000;

/** Finds the setting that an action quotes as JSON. It is there even if the client is too old for it. */
const SETTING = /(?<=: add )\{".*\}(?= to )/;

export function Action({ finding }: { finding: FindingItem }) {
  const { command, scope } = finding;
  const action = finding.action!.replace(`\`${command}\`.`, command!);
  const quoted = [SETTING.exec(action)?.[0], command]
    .find((text) => text && action.includes(text));
  const [before, after] = quoted ? action.split(quoted) : [action];
  const orRun = scope === "local" ? "Or, in that project, run" : "Or run";
  return (
    <div class="action">
      <p>
        <Sentence text={before} />
      </p>
      {quoted && <Copyable text={quoted} />}
      {after && <p>{after} {command && orRun}</p>}
      {command && command !== quoted && <Copyable text={command} />}
    </div>
  );
}

function Copyable({ text }: { text: string }) {
  const [label, setLabel] = useState("Copy");
  async function copy(): Promise<void> {
    try {
      await navigator.clipboard.writeText(text);
      setLabel("Copied");
    } catch {
      setLabel("Select it to copy");
    }
    setTimeout(setLabel, FEEDBACK_MS, "Copy");
  }
  return (
    <div class="setting">
      <pre><Words text={text} /></pre>
      <button type="button" aria-live="polite" onClick={copy}>{label}</button>
    </div>
  );
}
