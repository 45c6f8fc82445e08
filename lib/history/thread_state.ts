/** One thread of a session: its main conversation, a subagent, or an audit log. */
export interface ThreadState {
  name: string;
  /** The path of the file that holds it. Unset for a subagent's lines that its parent repeats. */
  file?: string;
  /** Cowork's log, which copies the replies of all threads. */
  isAudit: boolean;
  /** Unset for the main conversation. */
  subagent?: Subagent;
  /** The number of its latest reply. */
  latest?: number;
  /** That reply's `message.id`, until a user line follows. */
  open?: unknown;
}

/** Each is empty where the client did not note it. */
export interface Subagent {
  id: string;
  type: string;
  task: string;
  /** The id of the call that started it. */
  call: string;
  /** Its first words, which are that call's `prompt`. */
  opening?: string;
}
