// Made-up secrets of well-known kinds, put together here so that no scanner takes them for real.
const FILL = "Zq7Xw3Kv9Jm5Hp2Rt8Yb4Nc6Ld1Gf0Ts";

/** Every secret starts its random part with this, so one search finds any that was cut short. */
export const TELLTALE = FILL.slice(0, 4);

/** Any five characters of one, for a name that lost its start or its middle. */
export const PIECE = new RegExp(
  [...FILL].map((_, at) => FILL.repeat(2).slice(at, at + 5)).join("|"),
  "i",
);

const random = (length) => FILL.repeat(4).slice(0, length);
const pem = (edge) => `-----${edge} RSA PRIVATE KEY-----`;

/** By kind: a text, and what is left of it. */
export const SECRETS = {
  anthropic: [`sk-ant-api03-${random(90)}`, "[redacted]"],
  openai: [`sk-${random(48)}`, "[redacted]"],
  github: [`ghp_${random(36)}`, "[redacted]"],
  inPath: [`-home-ghp-${random(36)}-src`, "-home-[redacted]-src"],
  gitlab: [`glpat-${random(20)}`, "[redacted]"],
  slack: [`xoxb-1234567890-${random(24)}`, "[redacted]"],
  discord: [`discord.com/api/webhooks/1234/${random(68)}`, "[redacted]"],
  telegram: [`bot123456789:AA${random(33)}`, "bot123456789[redacted]"],
  aws: [`AKIA${random(16).toUpperCase()}`, "[redacted]"],
  google: [`AIza${random(35)}`, "[redacted]"],
  stripe: [`sk_live_${random(24)}`, "[redacted]"],
  npm: [`npm_${random(36)}`, "[redacted]"],
  jwt: [`eyJ${random(33)}.eyJ${random(120)}.${random(43)}`, "[redacted]"],
  variable: [`DEPLOY_TOKEN=${random(12)}`, "DEPLOY_TOKEN=[redacted]"],
  quoted: [`PGPASSWORD='${random(5)} x'`, "PGPASSWORD='[redacted]'"],
  field: [`"apiKey": "${random(12)}"`, '"apiKey": "[redacted]"'],
  yaml: [`client_secret: ${random(12)}`, "client_secret: [redacted]"],
  flag: [`--password ${random(12)}`, "--password [redacted]"],
  url: [`pg://app:${random(6)}@x@db/shop`, "pg://app:[redacted]@db/shop"],
  curl: [`curl -s -u me:${random(8)}`, "curl -s -u me:[redacted]"],
  bearer: [`Bearer ${random(20)}`, "Bearer [redacted]"],
  inName: [`JWT_SECRET_PROD=${random(12)}`, "JWT_SECRET_PROD=[redacted]"],
  symbols: [`DB_PASS=a(${random(6)}&${random(6)}`, "DB_PASS=[redacted]"],
  typed: [`apiKey: string = "${random(6)}"`, 'apiKey: string = "[redacted]"'],
  mysql: [`mysql -p${random(6)}`, "mysql -p[redacted]"],
  key: [`${pem("BEGIN")}\n${random(64)}\n${pem("END")}`, "[redacted]"],
};
