/** Reading the files that configure Claude Code: settings, skills, agents and memory. */
import { parse } from "@std/yaml/parse";
import { asJson, asText, type Json } from "../base/json.ts";
import { fileTrouble } from "../base/text.ts";
import { warn } from "../cli/terminal.ts";
import { basename, extname, join, SEPARATOR } from "../system/paths.ts";
import { attempt, readJsonFile, readText } from "./reading.ts";

export interface Config {
  /** Its file, or the flag that gives it. */
  where: string;
  content: Json;
  /** The whole text, if the file is not JSON. */
  text?: string;
  /** For a file of a skill or an agent, the names that it may go by, such as `skill:tdd`. */
  defines?: string[];
  /** The plugin that it comes with. */
  plugin?: string;
}

/** What the client reads in a `.claude` folder. */
const IN_CLAUDE_FOLDER = [
  "settings.json",
  "settings.local.json",
  // A copy of an organisation's settings, which a client behind our proxy does not load.
  "remote-settings.json",
  "CLAUDE.md",
  "rules",
  "output-styles",
];

const MEMORY_FILES = ["CLAUDE.md", "CLAUDE.local.md"];

export const FRONT_MATTER = /^\s*---[ \t]*\r?\n([^]*?\n)---/;
const MARKDOWN = /\.md$/;
const SCRIPT_OR_TEXT = /\.(md|txt|sh|bash|zsh|ps1|cmd|bat|py|rb|[cm]?[jt]s)$/;

/** Reads all of a project's `.claude` folder, or of the user's. */
export function configsIn(folder: string): Config[] {
  return [
    ...IN_CLAUDE_FOLDER.flatMap((name) => configsAt(join(folder, name))),
    ...definitionsIn(folder),
    ...configsAt(join(folder, "hooks"), SCRIPT_OR_TEXT),
  ];
}

/** Reads the files of the skills, commands and agents in a `.claude` folder. */
export function definitionsIn(folder: string): Config[] {
  return ["agents", "commands", "skills"].flatMap((name) => {
    const top = join(folder, name);
    return configsAt(top)
      .map((config) => ({ ...config, defines: namesDefinedBy(config, top) }));
  });
}

/** `top` is the folder `agents`, `commands` or `skills` that holds the file. */
function namesDefinedBy({ content, where }: Config, top: string): string[] {
  const [folder, path] = [basename(top), where.slice(top.length + 1)];
  const steps = path.replace(MARKDOWN, "").split(SEPARATOR);
  const byPath = folder === "skills" ? steps[0] : steps.join(":");
  const hasName = folder === "agents" || basename(path) === "SKILL.md";
  const kind = folder === "agents" ? "agent" : "skill";
  return [byPath, hasName ? asText(content.name) : ""].filter(Boolean)
    .map((name) => `${kind}:${name}`);
}

/** Reads the memory files at the top of a project. */
export function memoryIn(folder: string): Config[] {
  return MEMORY_FILES.flatMap((name) => configsAt(join(folder, name)));
}

/** Reads a file, or the `wanted` files below a folder. A missing path gives none. */
export function configsAt(
  path: string,
  wanted = MARKDOWN,
  seen = new Set<string>(),
): Config[] {
  try {
    const real = Deno.realPathSync(path);
    if (seen.has(real)) return [];
    seen.add(real);
    const { isDirectory, isFile } = Deno.statSync(real);
    if (isDirectory) {
      return [...Deno.readDirSync(real)].filter(({ name, isFile }) =>
        isFile ? wanted.test(name) : !/^(\.|node_modules$)/.test(name)
      )
        .flatMap(({ name }) => configsAt(join(path, name), wanted, seen));
    }
    if (!isFile) return [];
    const text = readText(real);
    if (!text.trim()) return [];
    if (extname(path) !== ".json") {
      return [{ where: path, content: frontMatterOf(text), text }];
    }
    const content = readJsonFile(path);
    return content
      ? [{ where: path, content }]
      : unread(path, "it is not JSON");
  } catch (error) {
    const { NotFound, NotADirectory } = Deno.errors;
    if (error instanceof NotFound || error instanceof NotADirectory) return [];
    return unread(path, fileTrouble(error));
  }
}

function unread(path: string, why: string): [] {
  warn(`cannot read ${path}: ${why}. What a hook in it needs may look unused`);
  return [];
}

/** Parses key by key if the whole fails, since the client forgives a description that is not valid YAML. */
export function frontMatterOf(text: string): Json {
  const yaml = FRONT_MATTER.exec(text)?.[1] ?? "";
  const whole = attempt(() => parse(yaml));
  const parts = whole ? [whole] : yaml.split(/^(?=[\w-]+:)/m)
    .map((entry) => attempt(() => parse(entry)));
  return Object.assign({}, ...parts.map(asJson));
}
