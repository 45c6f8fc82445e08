/** The part of Claude Code's plugin interface that this plugin uses. */

/** What Claude Code hands to every hook. */
export interface Engine {
  agent: { list(): Promise<{ id: string; parentId?: string }[]> };
  clock: { sleep(ms: number): Promise<void> };
  command: { register(command: Record<string, string>): Promise<unknown> };
  process: {
    run(argv: string[], options: { timeoutMs: number }): Promise<Ended>;
  };
  session: {
    id(): Promise<string>;
    messages(): Promise<{ role: string }[]>;
    usage(): Promise<Usage>;
    version(): Promise<{ version: string }>;
  };
  store: {
    get(key: string): Promise<unknown>;
    set(key: string, value: unknown): Promise<unknown>;
  };
  tool: { call(input: { tool: string; task_id: string }): Promise<unknown> };
  turn: { abort(input: { turnId: string }): Promise<void> };
  ui: {
    ask(
      question: string,
      choices: { header: string; options: string[] },
    ): Promise<string>;
    log(text: string): void;
  };
}

interface Ended {
  exitCode: number;
  stdout: string;
  stderr: string;
  isStdoutTruncated: boolean;
}

export interface Usage {
  cost?: { usd: number };
  context: { tokens?: number };
  /** Missing until this process has had a reply, so also after a resume. */
  promptCache?: { isWarm: boolean; expiresAt?: number; recacheTokens?: number };
}

/** How a conversation began. Only a resumed one has the cache's fields. */
export interface Beginning {
  source: string;
  prompt_cache_likely_expired?: boolean;
  estimated_cache_write_usd?: number;
}

export interface Typed {
  args: string;
  presentation: { columns: number };
}

export interface Submission {
  text: string;
  origin: { kind: string };
  command?: unknown;
  /** Set if the prompt was typed while a turn ran. */
  turnId?: string;
}

/** One request to the model. `agentId` is missing in the main conversation. */
export interface Step {
  turnId: string;
  index: number;
  agentId?: string;
}

interface Events {
  "classic.SessionStart": Beginning;
  "command.run": Typed;
  "prompt.submit": Submission;
  "session.append": { message: { content: unknown } };
  /** `surface` is what draws the session, and is null under `-p`. */
  "session.start": { surface: string | null; isInteractive: boolean };
  "store.get": { key: string };
  "tool.call": { agentId?: string };
  "turn.start": { text: string; turnId: string; agentId?: string };
}

type Hook<Event> = (
  $: Engine,
  e: Event,
  next: (e: Event) => Promise<{ result?: { taskId?: string } }>,
) => unknown;

export interface NextStep {
  (e: Step): AsyncGenerator<unknown, unknown>;
  /** Aborts when the step is abandoned. */
  signal: AbortSignal;
}

export interface On {
  <Name extends keyof Events>(event: Name, hook: Hook<Events[Name]>): void;
  <Name extends keyof Events>(
    event: Name,
    only: Record<string, unknown>,
    hook: Hook<Events[Name]>,
  ): void;
  (
    event: "turn.step",
    hook: ($: Engine, e: Step, next: NextStep) => AsyncGenerator,
  ): void;
}
