/** What `--no-text` shows in place of a name that would give something away. */
import type { Owner } from "../base/owner.ts";
import { lastName } from "../base/paths.ts";
import type { TypedPrompt } from "../ledger/turn.ts";
import { bareModel } from "../pricing/prices.ts";

const PLAN = /\.claude[\\/]plans[\\/]/;

/** A name always gets the same alias, and two paths never share one. */
export interface Aliases {
  /** `folder` may be a worktree of the repository. */
  project(repository: string, folder?: string): string;
  branch(name: string): string;
  program(name: string): string;
  prompt(session: string, prompt: TypedPrompt): string;
  /** The model alone, without a provider, a region or an account. */
  model(id: string): string;
  owner(owner: Owner): Owner;
  /** The same for an owner's or a group's name, such as `file:/a/b`. */
  ownerName(name: string): string;
}

export function createAliases(): Aliases {
  const [project, worktree] = [numbering("project"), numbering("worktree")];
  const [prompt, unnamedModel] = [numbering("prompt"), numbering("model")];
  const fileName = fileNames();
  const models = new Map<string, string>();

  function modelIn(id: string): string {
    const model = bareModel(id).split("/").at(-1)!;
    // An ARN can end in the id of a profile, and a tuned model's id names its owner.
    const isPrivate = id.startsWith("arn:") || model.includes(":");
    return isPrivate && !/^claude-[\w-]+$/.test(model)
      ? unnamedModel(id)
      : model;
  }

  return {
    project: (repository, folder = repository) =>
      folder === repository
        ? project(repository)
        : `${project(repository)}, ${worktree(folder)}`,
    branch: numbering("branch"),
    program: numbering("program"),
    prompt: (session, { id }) => prompt(`${session} ${id}`),
    model: (id) => models.getOrInsertComputed(id, modelIn),
    owner: (owner) =>
      owner.kind === "file" || owner.kind === "memory"
        ? { kind: owner.kind, name: fileName(owner.name) }
        : owner,
    ownerName: (name) =>
      name.replace(
        /^(file:|memory:)(.*)/s,
        (_, kind, path) => kind + fileName(path),
      ),
  };
}

/** `branch 1`, `branch 2`, in the order that they are met. */
function numbering(noun: string): (name: string) => string {
  const given = new Map<string, string>();
  return (name) => given.getOrInsert(name, `${noun} ${given.size + 1}`);
}

/** Only the last name of a path, numbered where two are alike. */
function fileNames(): (path: string) => string {
  const given = new Map<string, string>();
  const unnamed = numbering("unnamed");
  const lastNumber = new Map<string, number>();
  return (path) =>
    given.getOrInsertComputed(path, () => {
      const name = lastName(path);
      // Claude also tries to read folders, and names a plan after what was typed.
      const mayBeFolder = !name.slice(1).includes(".");
      if (mayBeFolder || PLAN.test(path)) return unnamed(path);
      let [shown, number] = [name, lastNumber.get(name) ?? 1];
      while (lastNumber.has(shown)) shown = `${name} #${++number}`;
      lastNumber.set(shown, 1).set(name, number);
      return shown;
    });
}
