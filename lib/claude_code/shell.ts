/** Finds the program that a shell command runs. */
import { COMMAND_CHARS } from "../../limits.ts";
import { asJson, asText, type Json } from "../base/json.ts";
import { lastName } from "../base/paths.ts";
import { maskSecrets } from "../base/secrets.ts";

const SHELL_TOOLS = ["Bash", "PowerShell"];

/** A separator of commands, a comment, or a word with its quotes and substitutions. */
const TOKEN =
  /[;&|\n(){}]|#.*|(?:"[^"]*"|'[^']*'|\$\([^)]*\)|\$\{[^}]*\}|\\[^]|[<>]&|[^\s;&|(){}])+/g;
const SEPARATOR = /^[;&|\n(){}#]/;

/** Commands that prepare for the real one, and print next to nothing. */
const PREPARES =
  /^(?:cd|pushd|export|source|\.|set|unset|echo|printf|sleep|mkdir|rm|cp|mv|touch|for|while|if|done|fi|\[+|Set-Location)$/;

/** Words that can stand before the program: variables, and launchers with their options. */
const PREFIX =
  /^(?:\w+=[^]*|-.*|\\\n|[\d.]+[smh]?|do|then|else|sudo|time|timeout|env|nice|command|exec|npx|bunx|uvx)$/;

/** The program of a shell tool's call: `pytest` for `cd api && pytest -x`. */
export function programOf(call: Json): string | undefined {
  if (!SHELL_TOOLS.includes(asText(call.name))) return undefined;
  const command = asText(asJson(call.input).command).slice(0, COMMAND_CHARS);
  let isPreparing = false;
  for (const [word] of command.matchAll(TOKEN)) {
    if (SEPARATOR.test(word)) isPreparing = false;
    else if (PREPARES.test(word)) isPreparing = true;
    else if (!isPreparing && !PREFIX.test(word)) {
      const name = lastName(word.replace(/["']/g, ""));
      return /^\w[\w.+-]*$/.test(name) ? maskSecrets(name) : undefined;
    }
  }
}
