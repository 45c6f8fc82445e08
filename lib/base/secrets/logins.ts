/** Masks a password in a URL or a header, or on the command line of a known program. */
import { SECRET_VALUE_CHARS } from "../../../limits.ts";
import {
  bareEnd,
  isPlaceholder,
  MASK,
  maskAfter,
  matchAt,
  openingAt,
  quotedEnd,
  type Value,
} from "./values.ts";

/** In each, the first group leads up to the secret, which is the second. */
const INTRODUCED = [
  // A password in a URL, or a long token in place of the user
  /(:\/\/[^\s:/"']{0,64}:)(?!\d+[/?])([^\s/"]{1,128}|[^\s"@]{1,128})(?=@)/g,
  /(:\/\/)([A-Za-z\d]{20,128})(?=@)/g,
  // The MySQL address of a Go program, which has no scheme
  /(\b\w{1,64}:)([^\s"]{1,128}?)(?=@(?:tcp|unix)\()/g,
  // A user and a password as a pair, as in Python's `auth=("me", "…")`
  /(auth(?: ?= ?)?\((?:\\?["'][^"'\n]{0,64}["']|[\w.]{1,64}), ?\\?["'])([^"'\n]{1,128}?)(?=\\?["']\))/gi,
  // Redis's setting, in its file or as a flag
  /((?:^|[\n\t→"-]|\\[nt]|set )(?:requirepass|masterauth) \\?["']?)([^\s"'\\]{1,128})/gi,
  /(bearer |authorization\\?["']?\]? ?[:=,] ?\\?["']?(?:basic|token) )((?=[a-z]{0,31}[\d+/=_.]|\w{32})[\w.~+/=-]{12,})/gi,
  /(identified (?:with \w{1,32} )?by \\?['"])([^'"\n]{1,128}?)(?=\\?['"])/gi,
  // A password that is piped to a program
  /(echo (?:-n )?\\?["']?)([^\s"'|]{1,128}?)(?=\\?["']? ?\| ?(?:sudo -S|(?:sudo )?chpasswd|[^\n|]{0,80}--(?:password-stdin|with-token)))/g,
];

/** Most texts have none of those, and one look for all of them is quicker. */
const INTRODUCED_HINT =
  /:\/\/[^\s@]{1,200}@|@(?:tcp|unix)\(|bearer |authorization|auth[ =(]|requirepass|identified |echo /i;

/** A program, and what comes right before the password among its arguments. */
// deno-fmt-ignore
const PROGRAMS: [program: RegExp, lead: RegExp][] = [
  [/curl/, /\s(?:-[A-Za-z]{0,6}[uU]|--(?:proxy-)?user)[ =]{0,8}(\\?["'])?[^\s:"']{0,64}:/g],
  [/https?|xh/, /\s(?:-a|--auth)[ =](\\?["'])?[^\s:"']{0,64}:/g],
  [/mysql\w{0,8}|mariadb[\w-]{0,8}|7z[az]?|(?:un)?rar/, /\s-p(?=\S)/g],
  [/sshpass/, /sshpass(?: -\w)? -p ?/g],
  [/mongo\w{0,8}|(?:docker|podman|registry|az|oc|cf) login/, /\s-p[ =]?/g],
  [/sqlcmd|bcp|mosquitto_[ps]ub|ipmitool|(?:un)?zip/, /\s-P ?/g],
  [/(?:redis|valkey)-cli/, /\s(?:-a|--pass|AUTH) /g],
  [/ldap[a-z]{3,6}|add-(?:generic|internet)-password/, /\s-w /g],
  [/ssh-keygen/, /\s-[NP] /g],
  [/openssl/, /\s(?:-[kK] |(\\?["'])?pass:)/g],
  [/smbclient|lftp/, /\s-[uU] ?(\\?["'])?[^\s%,]{1,64}[%,]/g],
  [/sqlplus/, /sqlplus(?: -\w)? \w{1,64}\//g],
  [/htpasswd/, /\s-\w{0,4}b\w{0,4}(?: [^\s|>]{1,128}){1,2} (?=[^\s|>])/g],
  [/rabbitmqctl/, /\s(?:add_user|change_password) \S{1,64} /g],
  [/vault login/, /vault login(?: -\S{1,64}){0,4} (?!\w+=)/g],
  [/(?:fly|flyctl|supabase) secrets set/, /\s\w{1,80}=/g],
  [/gh secret set/, /\s(?:-b|--body)[ =]/g],
  [/ConvertTo-SecureString/, /SecureString(?: -(?:String|AsPlainText|Force)){0,3} /g],
];

/** It has a group for each program. */
const ANY_PROGRAM = new RegExp(
  `(?:\\b|\\\\n)(?:${
    PROGRAMS.map(([{ source }]) => `(${source})`).join("|")
  })(?:\\.exe)?(?= )`,
  "g",
);

/**
 * A quoted argument, which is passed over, or the end of a command. A line that
 * ends in a shell's continuation, or that a flag follows, does not end it.
 */
const QUOTED_OR_END =
  /"[^"]{0,2000}"|'[^']{0,2000}'|((?<![\\`^] ?\r?)\n(?![ \t]{1,40}-)|(?<!(?:\\\\|[`^])(?:\\r)?)\\n|(?:&&|[|;]) )/g;

export function maskLogins(text: string): string {
  const patterns = INTRODUCED_HINT.test(text) ? INTRODUCED : [];
  return maskArguments(patterns.reduce(maskIntroduced, text));
}

function maskIntroduced(text: string, pattern: RegExp): string {
  return text.replace(
    pattern,
    (all, lead, secret) => isPlaceholder(secret) ? all : lead + MASK,
  );
}

function maskArguments(text: string): string {
  let masked = "";
  let copied = 0;
  for (let found; (found = matchAt(ANY_PROGRAM, text, copied));) {
    const end = commandEnd(text, found.index + found[0].length);
    masked += text.slice(copied, found.index) +
      maskCommand(text.slice(found.index, end));
    copied = end;
  }
  return masked + text.slice(copied);
}

function commandEnd(text: string, start: number): number {
  for (let at = start, found; (found = matchAt(QUOTED_OR_END, text, at));) {
    if (found[1]) return found.index;
    at = found.index + found[0].length;
  }
  return text.length;
}

/** One command can run several programs, as in `sshpass -p … ssh db mysql -p…`. */
function maskCommand(command: string): string {
  const leads = new Set<RegExp>();
  for (let at = 0, found; (found = matchAt(ANY_PROGRAM, command, at));) {
    leads.add(PROGRAMS[found.slice(1).findIndex(Boolean)][1]);
    at = found.index + found[0].length;
  }
  return leads.values().reduce(
    (text, lead) =>
      maskAfter(text, lead, (match) => argumentAfter(text, match)),
    command,
  );
}

/** The lead's group, if it has one, is a quote that opened before the password. */
function argumentAfter(text: string, lead: RegExpExecArray): Value | undefined {
  const at = lead.index + lead[0].length;
  const { quote, start } = lead[1]
    ? { quote: lead[1], start: at }
    : openingAt(text, at);
  const endIn = (text: string, start: number) =>
    quote ? quotedEnd(text, start, quote) : bareEnd(text, start, "word");
  const ahead = text.slice(start, start + SECRET_VALUE_CHARS);
  const value = ahead.slice(0, endIn(ahead, 0));
  if (isPlaceholder(value) || !quote && value.startsWith("-")) return undefined;
  return { start, end: endIn(text, start) };
}
