/** Tells from a name, such as `DB_PASSWORD`, how likely its value is to be a secret. */

/**
 * - `password`: chosen by a person, so it may be any words or digits.
 * - `key`: a secret, unless it reads as a sentence or a small number.
 * - `maybe`: a secret only if it looks random, as for `cacheKey` or `token_url`.
 */
export type Secrecy = "password" | "key" | "maybe";

/** Every name that may be a secret's has one of these in it. */
export const SECRET_HINT =
  /token|secret|pass|pw|key|cred|auth|cookie|salt|sig|psk/;

// The patterns below read a name as lower-case words with spaces between them.

const PASSWORD =
  /passw(?:or)?d(?!less)|pass ?(?:phrase|code)|secret(?!ar)|\w (?:pass|pwd?)\b|\b(?:pwd?|(?:db|ssh|store|key|user|admin|root|smtp)(?:pass|pwd))\b/;

const KEY =
  /token(?!s|i[sz])|\b(?:credentials?|creds|psk)\b|(?:api|access|account|app|auth|client|deploy|encryption|licen[cs]e|master|private|service|shared|signing|subscription) ?keys?\b/;

const MAYBE =
  /(?:key|token)s?\b|\b(?:pass|auth|authorization|cookie|salt|sig|signature)\b/;

/** After the secret word, these make the name one of something about the secret. */
const ABOUT_A_SECRET =
  /\b(?:arn|at|budget|chars|class|cost|count|days|description|dir|enabled|endpoint|env|error|expir\w+|field|file|format|header|hint|ids?|in|index|input|kind|label|len|length|limit|message|method|minutes|mode|ms|names?|param|path|pattern|placeholder|placement|policy|prefix|prompt|provider|ref|regex|required|seconds|size|source|status|stdin|text|timeout|title|ttl|type|ur[il]|usage|var|version)$/;

/** Keys that find or order things, and passes that are not passwords. */
const ORDINARY =
  /\b(?:(?:cache|foreign|group|hash|index|partition|primary|pub|public|query|row|sort|storage) keys?|(?:first|second|last|next|render|proxy|single|should|must|all|tests?) pass|(?:bos|eos|pad|unk|max|min|per) token)\b/;

export function secrecyOf(name: string): Secrecy | undefined {
  const words = name.replace(/([a-z])(?=[A-Z])|([A-Z])(?=[A-Z][a-z])/g, "$& ")
    .toLowerCase().replace(/[^a-z]+/g, " ").trim();
  const secrecy = secrecyOfWords(
    words,
    /[A-Z\d]_(?:KEYS?(?![A-Z])|AUTH$|SALT$)/.test(name),
  );
  if (!secrecy) return undefined;
  return ABOUT_A_SECRET.test(words) || ORDINARY.test(words) ? "maybe" : secrecy;
}

/** Whether it is written as an environment variable is. */
export function isCapitals(name: string): boolean {
  return !/[a-z]/.test(name.slice(name.lastIndexOf(".") + 1));
}

/** `isVariableKey` is true for a name such as `OPENAI_KEY`, whatever it is the key to. */
function secrecyOfWords(
  words: string,
  isVariableKey: boolean,
): Secrecy | undefined {
  if (PASSWORD.test(words)) return "password";
  if (KEY.test(words) || isVariableKey) return "key";
  return MAYBE.test(words) ? "maybe" : undefined;
}
