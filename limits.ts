/** Every bound in the product, with its reason. */

const KIB = 1024;
export const MIB = 1024 * KIB;

// Forwarding

/** A decoded `/v1/messages` body is held in memory. Twice what the API takes. */
export const BODY_BYTES = 64 * MIB;
/** Up to this length a body's room is taken at once, which a stalled client holds. */
export const RESERVED_BYTES = 4 * MIB;
/** A local client that takes this long to send a body has stalled; let go of it. */
export const BODY_MS = 60_000;
/** The runtime unpacks a chunk all at once. A slice gives 32 MiB at the most. */
export const UNPACK_SLICE_BYTES = {
  gzip: 2 * KIB,
  deflate: 2 * KIB,
  brotli: 16,
};
/** Past this much unsaved traffic, requests wait for the disk, so none is lost. */
export const UNSAVED_BYTES = 256 * MIB;
/**
 * Traffic is handed to the recorder in batches: within `most`, or soon after a
 * reply ends. Saving at once would compete with forwarding, and double its delay.
 */
export const BATCH_MS = { most: 20, afterReply: 4 };
/**
 * No session has this many requests unsaved, so a script is flooding the proxy.
 * Requests then wait from `bytes` on, and a wait of `noticeMs` gets a warning.
 */
export const FLOOD = { requests: 32, bytes: 16 * MIB, noticeMs: 1_000 };
/** A thread collects its garbage after handling this much, which takes a few milliseconds. */
export const GARBAGE_BYTES = 12 * MIB;

// Saving

/** Deeper JSON could overflow the stack of the code that walks it. */
export const JSON_DEPTH = 256;
/** Usage is read from this much of a reply: about twice the longest stream. */
export const REPLY_BYTES = 32 * MIB;
/** A shorter credential, such as `test`, would match ordinary words in a body. */
export const SECRET_CHARS = 16;
/** A credential is matched in slices of this length. One pattern for a long token overflows the stack. */
export const PATTERN_CHARS = 64;
/** Distinct warnings in a run. An upstream can word each failure anew. */
export const WARNINGS = 100;
/** Text of recent requests that a reader keeps, so as to parse each message once. */
export const RECENT_CHARS = 16 * MIB;
/** A growing file is read in pieces of this size. */
export const READ_BYTES = MIB / 4;
/** So much of a growing file is read again, to see that it was not replaced: a line or so. */
export const MARK_BYTES = 256;
/** The end of a usage file that is read to date its run: over a hundred replies. */
export const USAGE_TAIL_BYTES = MIB / 16;
/** Past this many bytes of request files, a run points to `--pack`. */
export const PACK_HINT_BYTES = 1e9;
/** In a pack, a string of this length is stored by itself. Its record costs about 50 bytes. */
export const PACK_STRING_CHARS = 200;
/** Lists that a pack's writer tries to build on: several for each conversation under way. */
export const PACK_RECENT_LISTS = 256;

// Sizing

/** A longer text is cut at its headings; a shorter one is readable as it is. */
export const LONG_TEXT_CHARS = 2_000;
/** Past this many sections, the rest of a text is not cut. Each takes memory. */
export const SECTIONS = 200_000;
/** Each part costs a call or two. Past this many new ones, the smallest are counted together. */
export const PARTS = 2_000;
/** Of those, the rows that may each stand for many parts. The rest go to the largest ones. */
export const MERGED_ROWS = PARTS / 2;
/** A call is in its result's message or this many before it. Looking no further keeps naming linear. */
export const CALL_DISTANCE = 8;
/** How much base64 is decoded to find an image's size: a header, then one behind a JPEG's metadata. */
export const IMAGE_HEADER_CHARS = [256, 256 * KIB];
/** Past this upload, parts are counted in small requests, to stay linear. */
export const WHOLE_UPLOAD_BYTES = 64 * MIB;
/** Text kept on each side of a section in a small request: tokens span a cut. */
export const NEIGHBOUR_CHARS = 200;
/** A small request may differ this much from the whole one without a warning. */
export const DRIFT = { share: 0.02, tokens: 5 };
/** Requests waiting for their sizing are in memory. Past this they go unsized. */
export const UNSIZED_BYTES = 64 * MIB;
/** Part sizes that `--count-all` remembers, at about 50 bytes each. */
export const KNOWN_PARTS = 200_000;
/** Enough of a name to recognise it, in a row of a table. */
export const NAME_CHARS = 48;
/** Every pattern for a secret can tell one within this much of where it starts. */
export const SECRET_REACH_CHARS = 256;
/** This much of a value tells a secret from code. Reading no more keeps masking linear. */
export const SECRET_VALUE_CHARS = 128;
/** This much of a path's end holds the name of any secret file. */
export const SECRET_PATH_CHARS = 128;
/**
 * What `--count-all` may spend on uploading whole requests a second time: these
 * bytes, and this share of the traffic. Its upload then stays close to the traffic's.
 */
export const REUPLOAD = { bytes: MIB, share: 0.02 };
/** Parts over this size are counted one at a time, as each count holds copies of its part. */
export const LARGE_PART_BYTES = MIB;
/** A request over this size is not uploaded again only to check its small counts. */
export const CHECKED_BYTES = 8 * MIB;
/** After this many requests found no count endpoint, it is not asked again. */
export const UNUSABLE_TRIES = 3;

// Counting

/** Quick, and still far under the count endpoint's rate limit. */
export const COUNTS_AT_ONCE = 8;
/** Rides out a brief overload without hammering the upstream. */
export const COUNT_TRIES = 4;
/** One try of one count. The largest request uploads well within it. */
export const COUNT_MS = 30_000;
/** The wait before a second try. It doubles with each one after. */
export const BACKOFF_MS = 250;
/** Nobody waits longer for a report; a longer `retry-after` ends the sizing. */
export const RETRY_AFTER_MS = 60_000;
/** After this many counts in a row use up their tries, the upstream is down. */
export const FAILURES_IN_A_ROW = 16;
/** A count's reply is a few dozen bytes; this leaves room for an error page. */
export const COUNT_REPLY_BYTES = 64 * KIB;
/** An upstream's error text, once redacted, has to fit a note. */
export const ERROR_CHARS = 300;
/** Counts wait this long for a rate limit that lets none pass. Most limits are by the minute. */
export const RATE_LIMIT_MS = 90_000;
/** A sizing that the upstream spoiled is tried on this many later requests. Each is uploaded again. */
export const SIZING_TRIES = 10;
/** How a slow connection to the upstream is told and shared. Speeds are in bytes a millisecond. */
export const UPLINK = {
  /** Above this speed, counts cannot hold a real request up for long. */
  fast: 4_000,
  /** The speed that is assumed until one is measured: 1 MB/s. */
  assumed: 1_000,
  /** Counts upload for this share of the time, so that a real request mostly finds it free. */
  share: 0.5,
  /** A count under this size shows the round trip, with next to no upload in it. */
  tinyBytes: MIB / 256,
  /** A count over this size takes long enough to show the speed. */
  largeBytes: MIB / 64,
  /** The speed is the best of this many counts, since the upstream's own work slows some. */
  samples: 8,
};

// Stopping

/** Replies under way get this long to end after Ctrl-C. */
export const DRAIN_MS = 2_000;
/** While counts outlast the traffic: the wait before saying so, and between reminders. */
export const PROGRESS_MS = { first: 1_000, next: 5_000 };
/** A sizing gets this long after Ctrl-C, then reports what it has. */
export const STOP_MS = 10_000;
/** `deno task` and launchers deliver one keypress twice within this time. */
export const SAME_SIGNAL_MS = 200;
/** A killed launcher is noticed this soon, so that the port is free for the next start. */
export const LAUNCHER_WATCH_MS = 200;

// Reporting

/** A file that we read whole. Leaves room for a pretty-printed largest body. */
export const FILE_BYTES = 2 * BODY_BYTES;
/**
 * Reading less from the cache than this is noise, not a miss. A few turns can
 * all write and not read by chance; `unreadTurns` of them do not.
 */
export const CACHE_MISS = { share: 0.05, tokens: 256, unreadTurns: 3 };
/**
 * A prompt that grew by less or more than these multiples of the estimate, plus
 * `tokens`, was changed by the server, so its bill says nothing of its parts.
 */
export const GROWTH = { least: 0.5, most: 2, tokens: 200 };
/** The most that is expected of a loaded tool whose text was not recorded. The client's largest has about this. */
export const LOADED_TOOL_TOKENS = 2_000;
/** A reply that never stopped, and reports under this share of its content's estimate, is stale. */
export const STALE_OUTPUT = 0.5;
/** How far off the estimates of a prompt's growth typically are, as real sessions with whole usage show. */
export const ESTIMATE_ERROR = {
  /** As a share of the estimate. */
  text: 0.1,
  /** Also a share. A signature says only roughly how long the thinking was. */
  thinking: 0.5,
  /** In tokens, for thinking that has neither text nor signature. */
  blankThinking: 3_000,
  /** In tokens, for the short reminders that older clients add and do not record. */
  reminders: 20,
  /** Growth that is more errors than this above the estimates came from something else. */
  believed: 10,
};
/** Fewer turns without a use say little about whether a thing is needed. */
export const UNUSED_TURNS = 10;
/** An hour's cache pays only at a pause. With less work than any of these, that none came says little. */
export const WITHOUT_PAUSES = { sessions: 5, turns: 30, ms: 30 * 60_000 };
/** A shorter text that comes twice, such as a tool's "it worked", is not worth a finding. */
export const REPEAT_CHARS = { result: 500, other: 100 };
/** Two results of one call are the same if they have one length and start with this much alike. */
export const RESULT_START_CHARS = 256;
/**
 * A result of over so many `chars` is large. A program or a file that gave one so
 * many `times`, or in so many `sessions`, will do it again, and is worth changing.
 */
export const LARGE_RESULT = { chars: 15_000, times: 5, sessions: 3 };
/** A shell command names its program within this many characters, and no more are searched. */
export const COMMAND_CHARS = 1_000;
/**
 * A conversation of so many turns that never uses the cache is no accident. Some
 * models cache no prompt under so many tokens.
 */
export const UNCACHED = { turns: 5, tokens: 4_096 };
/** The windows that are replayed. The client takes none under the first, and its default is 400,000. */
export const COMPACTION_WINDOWS = [100_000, 150_000, 200_000, 300_000];
/** A client that compacts by itself under this size has been given a window, or has a model with a small one. */
export const OWN_WINDOW_TOKENS = 300_000;
/**
 * A replayed compaction, in tokens. It writes a `summary`, and has so much `left` beside the fixed
 * start. Claude then needs more `turns` to `reread` what it lost, each with the output of a call.
 * The usual case is measured by `tests/bench/real_compactions.js`. Some histories show twice that.
 */
export const COMPACTION = {
  summary: 4_000,
  callOutput: 200,
  usual: { left: 11_000, reread: 10_000, turns: 1 },
  bad: { left: 22_000, reread: 20_000, turns: 3 },
};
/** A cheaper model takes more turns, so its bill is assumed to be this multiple of the same tokens' price. */
export const CHEAPER_MODEL_BILL = { usual: 1.25, bad: 1.5 };
/** A setting is advised only if its bad case keeps this share of the saving, so that it is never a loss. */
export const BAD_CASE_SHARE = 1 / 3;
/** Only a part of a ceiling can be saved, so on a screen it ranks at this share of its figure. */
export const CEILING_RANK = 0.25;
/** Fewer turns at high effort say little about how someone works. */
export const HIGH_EFFORT_TURNS = 10;
/** A smaller text is not worth an edit. One that lost the share `shrink` was shortened on purpose. */
export const FIXED_TEXT = { tokens: 1_000, shrink: 0.25 };
/** A larger window loses less detail, so it is advised if it saves this share of the most. */
export const NEARLY_BEST = 0.9;
/** A finding under this share of the bill is left out of tables. */
export const SMALL_FINDING = 0.005;
/** The parts that a finding names: enough to act on, in one sentence. */
export const NAMED_PARTS = 3;
/** Earlier requests tried as a turn's parent, which keeps matching linear. */
export const PARENT_CANDIDATES = 16;
/** A transcript's line holds one message, and the API takes no larger request. */
export const TRANSCRIPT_LINE_BYTES = 32 * MIB;
/** Read from a transcript at a time: few calls, and little wasted on a file's head. */
export const TRANSCRIPT_READ_BYTES = 256 * KIB;
/** A history collects its garbage after reading this much. More often would slow it. */
export const TRANSCRIPT_GARBAGE_BYTES = 32 * MIB;
/** However small a session is, it leaves as much garbage as reading this much more would. */
export const SESSION_GARBAGE_BYTES = 96 * KIB;
/** Loading a summary leaves this much. */
export const SUMMARY_GARBAGE_BYTES = 16 * KIB;
/** The second thread gets a copy of so many tasks at a time. All at once could take tens of megabytes. */
export const SHARED_TASKS = 1_000;
/** Summaries share up to this many owners, and as many texts. Then they start afresh, so that rare ones are not kept. */
export const SHARED_VALUES = 5_000;
/** Adding up more turns than this leaves a hundred megabytes of garbage, which is collected on the way. */
export const HUGE_SESSION_TURNS = 20_000;
/** A table forgets a session's text each time that it has sized this many more tokens of it, about 12 MB. */
export const KEPT_TEXT_TOKENS = 4_000_000;
/** A longer field of a call is a text, and no path or name. */
export const PATH_CHARS = 512;
/** Read at a time from either end of a transcript, to find its first and last reply. */
export const TRANSCRIPT_END_BYTES = 16 * KIB;
/** So many bytes that are still in their place show that a transcript only grew. */
export const TRANSCRIPT_MARK_BYTES = KIB;
/** Files that were made within this time were copied together, and say nothing by their dates. */
export const COPIED_TOGETHER_MS = 1000;
/** How often a reading thread takes in the results of the other. Each pause costs a millisecond. */
export const READING_PAUSE_MS = 200;
/** A typed prompt's label: enough to know it by, and one line of a terminal. */
export const PROMPT_LABEL_CHARS = 80;
/** The words of a refusal that a warning quotes: a sentence or two. */
export const REFUSAL_CHARS = 160;
/**
 * A bill under this share of its prompt's estimate is no real one. Estimates are
 * never off by that much, unless the prompt has fewer than so many tokens.
 */
export const LOW_USAGE = { share: 0.25, tokens: 1_000 };
/** A transcript says where it runs before its first reply, well within this. */
export const TRANSCRIPT_HEAD_LINES = 200;
/** A recorded request builds on one of the last few. Each kept one takes memory. */
export const RECENT_REQUESTS = 32;
/** Sessions that a live page keeps in memory, and so reads only the new lines of. */
export const FOLLOWED_SESSIONS = 8;
/** A live page reads the parts of its sessions for this long at a time, and then answers what was asked meanwhile. */
export const LISTING_MS = 200;
/** A live page looks at all transcripts this often even so: a network drive reports no changes. */
export const WATCH_DOUBT_MS = 30_000;
/** With no `--since`, a history goes back as far as Claude Code keeps transcripts. */
export const DEFAULT_PERIOD_DAYS = 30;
/** The least that `--compare` names as a change at the start of a prompt. */
export const SETUP_CHANGE = {
  tokens: 200,
  /** Of a start that was not recorded. It is known only by the bill, and holds the state of git. */
  billedTokens: 1000,
};
/** `--compare` names a model whose share of the turns moved by at least this much. Less explains little. */
export const MODEL_SHIFT = 0.02;
/** The screen says what scripted sessions cost once they are over this share of the bill. */
export const SCRIPTED_SHARE = 0.1;
/** The time of a file's last change comes in whole seconds, so a file this new is not cached. */
export const STAMP_STEP_MS = 1000;
/** The cache of what was worked out of transcripts. */
export const CACHE = {
  /** Summaries of one session: whole, cut by two periods that are compared, and one more. */
  summaries: 4,
  /** Written in one transaction: few of them, and little lost if the run is killed. */
  batchBytes: MIB,
  /** How long to wait for another run's transaction, before going on without the cache. */
  busyMs: 2000,
  /** An entry that was not read for so long is erased. Claude Code keeps transcripts as long. */
  unreadDays: 30,
};
/**
 * The default view fits this many lines. To do so it folds the smallest kinds of
 * cost into one row, down to `kinds` rows, and then says less of the things to do.
 * Under a kind it names so many `owners`, if each has that share of the bill.
 */
export const SCREEN = {
  lines: 50,
  kinds: 7,
  fewestKinds: 4,
  owners: 3,
  ownerShare: 0.001,
};
/** Copies of a text differ this much by the blank lines after them. */
export const COPY_TOKENS = 2;
/** JSON lines are printed this many at a time, so that no thread holds all their text. */
export const OUTPUT_LINES = 500;
/** A standard terminal's width. */
export const COLUMNS = 80;
/** Under `least` columns a row has no room for its name, and under `forBars` none for a bar. */
export const NARROW = { least: 40, forBars: 72 };
/** Rows of one table before the tail is folded: a screenful. */
export const ROWS = 20;
/** Rows of `--by` before the tail is folded. Rows of time are all shown. */
export const BY_ROWS = 35;
/** The cuts that a report opens with, and the rows of a side list. */
export const FEW_ROWS = 5;
/** Text on the page, of one part and in all, so that it can be mailed. */
export const PAGE_TEXT = { partChars: 50_000, bytes: 8 * MIB };

// Starting the client

/** How long a dry run waits for MCP servers: the client's own limit for one to connect. */
export const MCP_WAIT_MS = 30_000;
/** How long the client may take over one step of its start. Hooks and `npx` can be slow. */
export const CLIENT_STEP_MS = 45_000;
/** The largest file that is read as a wrapper script. Past it, it is a program. */
export const SCRIPT_BYTES = 64 * 1024;
/** How long to read on after the client has ended, for the error that it printed. */
export const LAST_WORDS_MS = 500;
/** How long a client that is to be ended may go on saving its state. */
export const LOCK_WAIT_MS = 500;
/**
 * How long the client's servers get to stop by themselves: from the end of their
 * input, and then from SIGTERM. Each trial waits that long for one that will not.
 */
export const SERVER_STOP_MS = { afterInput: 1_000, afterSignal: 3_000 };

// Trimming

/** How often a trial looks whether the client's MCP servers have connected, or stopped. */
export const POLL_MS = 50;
/**
 * How long a trial waits for them, and how long before it says so. The client
 * gives up at 30 s and then words its prompt otherwise. Stopping short of that
 * lets later trials match the first without waiting again.
 */
export const SERVER_WAIT_MS = { most: 28_000, silently: 3_000 };
/** How long a thing must have gone unused before that says something. */
export const EVIDENCE = { sessions: 5, turns: 50 };
/** A name is taken for a mistyped one if it is one edit away for each few characters, up to a most. */
export const TYPO = { charsEach: 3, most: 2 };
/** A built-in tool that saves less is worth more than its tokens, on the day it is needed. */
export const TOOL_TOKENS = 50;
/** The same for a built-in agent, which the client itself may start. */
export const AGENT_TOKENS = 100;
/** Each trial starts the user's servers and hooks. The first and the confirming one count. */
export const TRIALS = 12;
/** Two starts with the same settings can differ by this much: dates, paths, git status. */
export const NOISE_TOKENS = 20;
/** The share of the promised saving that written settings may fall short by. */
export const SHORTFALL = 0.05;
/** In the list of cuts, a longer name gets a line to itself, so that the rest fits 80 columns. */
export const CUT_NAME_COLUMNS = 29;
/** The room that a suggested budget leaves above the trimmed prompt. */
export const BUDGET_ROOM = 0.03;
/** The shares of a growth that count as none and all of it. One owner can grow for two reasons. */
export const BLAME = { none: 0.02, all: 0.8 };

// The page

/** A written page's data. With its script it stays under 15 MB, so it can be mailed. */
export const PAGE_DATA_BYTES = 13 * MIB;
/** Of that, the turns and parts of all sessions. Text and totals share the rest. */
export const PAGE_DETAILS_BYTES = 10 * MIB;
/** Once half the room for text is taken, a part gets its first screenful. */
export const PREVIEW_CHARS = 2_000;
/** A browser takes seconds to lay out a longer text. */
export const LIVE_TEXT_CHARS = 1_000_000;
/** Owners of one summary, and parts of all sessions or of one: what a page sorts at once. */
export const PAGE_ROWS = { owners: 4_000, parts: 4_000, partsOfOne: 20_000 };
/** What is kept of a session's conversation for the map of all sessions. */
export const LARGEST_IN_CONVERSATION = 40;
/** The typed prompts that a page lists across sessions, dearest first. A session lists all its own. */
export const PAGE_PROMPTS = 2_000;
/** Those that it lists under a usage limit. `--last-limit` shows all of the latest. */
export const LIMIT_PROMPTS = 5;
/** A live page adds all turns up again whenever one comes. V8 would let hundreds of megabytes of that pile up. */
export const INDEX_GARBAGE = { bytesATurn: 200, bytes: 48 * MIB };
/** A session is shown as running this long after a turn. A tool can work for minutes. */
export const RUNNING_MS = 5 * 60_000;
/** The bounds of the page's script. */
export const PAGE_SCRIPT = {
  /** With the time to read and draw it, a new turn shows within 2 s. */
  pollMs: 400,
  /** The longest pause between two tries of a request that fails. */
  retryMs: 3_000,
  /** A request with no answer by then is made again. A large session takes seconds. */
  answerMs: 60_000,
  /** With no answer for this long, the page says that it is behind. */
  behindMs: 5_000,
  /** A search of every session waits for this pause in the typing. */
  typingMs: 150,
  /** The parts that one search gives, as many as the page sorts at once. */
  found: 4_000,
  /** The days of a chart. With more, a bar is too narrow to click. */
  days: 366,
  /** A kind of cost over this share of the bill makes a reader ask what moves it. */
  largeKind: 0.1,
};
/** The turns that a finding about cache misses links to. */
export const LINKED_MISSES = 3;
/** Of the text that broke a cache: what changed, and enough around it to place it. */
export const CHANGE_CHARS = { changed: 2_000, around: 300 };
