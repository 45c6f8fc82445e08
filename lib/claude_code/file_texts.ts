/** How Claude Code brings the text of a file, or the output of a typed command, into a prompt. */

/** These tools answer in the client's words, and put a number before each line of the file. */
export const NUMBERING_TOOLS = ["Read", "Write", "Edit", "MultiEdit"];

/** These answer with the names of files, and with none of their text. */
export const LISTING_TOOLS = ["Glob", "LS"];

/** An edit that fails repeats the text that it looked for, after this. */
export const FAILED_EDIT = /(?<=\nString: ).*?(?=<\/tool_use_error>|$)/s;

/** Numbered lines of the file follow this line. */
export const CHANGED_FILE =
  /^Note: (\S.{0,300}?) (?:was modified|changed on disk)/m;

/** Lines of the file follow these, with no numbers. */
export const UNNUMBERED_FILE =
  /^(?:Contents of |(?:<ide_selection>)?The user selected the lines ).*:$/m;

/** A command that the user typed after `!`. Its output is the next block. */
export const TYPED_SHELL = {
  input: /^<bash-input>(.*)<\/bash-input>/s,
  output: "<bash-stdout>",
  tags: /(<\/?bash-std(?:out|err)>)/,
};
