/** Knows the files that are secret by their name, and masks every value in one. */
import { SECRET_PATH_CHARS } from "../../../limits.ts";
import { looksRandom, MASK } from "./values.ts";

/** Each matches the end of a path, from the start of a name in it. */
const SECRET_FILES = [
  // `process.env` and its like are code.
  /\.env[\w.*-]*|(?!(?:process|import\.meta|deno|bun|os|self|this|c|ctx)\.env)[\w.*-]+\.env|\.dev\.vars|\.flaskenv/,
  /\.(?:npmrc|yarnrc\.yml|pypirc|pgpass|my\.cnf|htpasswd|git-credentials|vault-token|s3cfg)|[._]netrc/,
  /(?:[\w.-]*[._-])?credentials(?:\.(?:json|ya?ml|toml|ini|csv|xml|txt|tfrc\.json))?/,
  /\.secrets?|secrets?\.(?:json|ya?ml|toml|ini|properties|txt)/,
  /[\w.*-]*\.(?:tfvars(?:\.json)?|tfstate)/,
  /kubeconfig|\.kube[\\/]config|\.docker[\\/]config\.json/,
  /id_(?:rsa|dsa|ecdsa|ed25519)[\w-]*|[\w.*-]+\.(?:pem|key|p8|p12|pfx|ppk|jks)/,
  /service[_-]?account[\w-]*\.json|client_secret[\w.-]*\.json/,
];

/** Each of those has one of these in it. Most texts have none, which is quick to tell. */
export const SECRET_FILE_HINT =
  /\.(?:env|dev\.v|flask|npmrc|yarnrc|pypirc|pgpass|my\.cnf|htpasswd|vault-|s3cfg|tf[vs]|kube|docker|pem|key\b|p8|p12|pfx|ppk|jks)|netrc|credentials|secret|kubeconfig|id_[rde]|service[_-]?account/i;

const SECRET_FILE = new RegExp(
  `(?:^|[\\\\/])(?:${
    SECRET_FILES.map(({ source }) => source).join("|")
  })(?:\\.(?:bak|backup|old|orig)|~)?$`,
  "i",
);

/** The number that Read or `cat -n` puts before a line. */
export const LINE_NUMBER = /^ {0,8}\d{1,7}[\t→]/;

/** What grep, a diff or a comment puts before a setting. */
const MARGIN = /^(?:\d{1,5}[:-])?[-+<> \t]{0,40}(?:(?:#+|;|\/\/ )[ \t]{0,8})?/;

/** A setting up to its value: `export A=`, `"a": `, `a: `, npm's `//host/:a=`. */
const SETTING =
  /^(?:export |declare -x |set |\$env:|(?:echo|printf) ["']?)?(?:"[\w. -]{1,80}" ?[:=]|[A-Za-z_][\w.-]{0,79}(?:[ \t]{0,64}=(?!=)|:(?=\s|$))|(?:\/\/|@)[\w./:-]{1,120}=)[ \t]{0,64}/;

/** Brackets, a section's heading, and the lines that grep and diff add. */
const STRUCTURE =
  /^(?:[\s{}[\](),|>-]*|\[[\w .-]{1,64}\]|@@[-+\d, ]+@@|""|'')$/;

export function isSecretFile(path: string): boolean {
  return SECRET_FILE.test(path.slice(-SECRET_PATH_CHARS));
}

/** Masks every value in the text of a secret file. Names and plain comments stay. */
export function maskFile(text: string): string {
  return text.replace(/[^\r\n]+/g, maskFileLine);
}

export function maskFileLine(line: string): string {
  const number = LINE_NUMBER.exec(line)?.[0] ?? "";
  const content = line.slice(number.length).trimEnd();
  const margin = MARGIN.exec(content.replace(/^\uFEFF/, " "))![0];
  const rest = content.slice(margin.length);
  const name = SETTING.exec(rest)?.[0] ?? "";
  // The last line of a key ends in `=`, and so reads as a name with no value.
  const isPadding = name === rest && /^(?=.*[a-z])[A-Za-z\d]+=$/.test(name);
  if (name && !isPadding && !looksRandom(name)) {
    if (STRUCTURE.test(rest.slice(name.length))) return line;
    return line.slice(0, number.length + margin.length + name.length) + MASK;
  }
  const isRemark = /[#;/]/.test(margin) && /^[\p{L} ,.'()/-]*$/u.test(rest) &&
    (rest.includes(" ") || margin.endsWith(" ")) && !looksRandom(rest);
  return isRemark || STRUCTURE.test(rest) ? line : number + MASK;
}

/** Masks a line if it is a setting, in a text that may or may not be from a secret file. */
export function maskSettingLine(line: string): string {
  const isSetting =
    /^(?: {0,8}\d{1,7}[\t→:-])?[-+<> ]{0,2}(?:export |declare -x |(?:echo|printf) ["']?)?[A-Za-z_]\w*=/;
  return isSetting.test(line) ? maskFileLine(line) : line;
}
