/** Masks the keys and tokens that can be told by how they start. */
import { MASK } from "./values.ts";

const PREFIXED = [
  // Anthropic, OpenAI, OpenRouter; the lookbehind spares `task-` and `disk-`.
  /sk-(?<!(?<!\\)[a-z]sk-)(?:(?:ant|proj|svcacct|admin|or)-[\w-]{16,}|[A-Za-z\d]{32,})/,
  // GitHub, GitLab
  /gh[pousr]_[A-Za-z\d]{20,}|github_pat_\w{20,}|gl(?:pat|rt|dt)-[\w-]{20,}/,
  // GitHub and Stripe in a path, as Claude Code spells that with `-` for `_`
  /(?:gh[pousr]-|github-pat-\w{22}-|[sr]k-live-)(?=[a-z\d]{0,19}[A-Z])[A-Za-z\d]{20,}/,
  // Slack
  /(?:xox[abeprs]|xapp)-\d[\w-]{10,}|hooks\.slack\.com\/services\/[\w/]{20,}/,
  // Discord's webhooks, Telegram's bots
  /discord(?:app)?\.com\/api\/webhooks\/\d{1,24}\/[\w-]{16,}|:AA(?<=\d{8}:AA)[\w-]{33,}/,
  // AWS, Google
  /A[KS]IA[A-Z\d]{16}(?![A-Z\d])|(?:AIza|GOCSPX-|ya29\.)[\w-]{28,}/,
  // Stripe, SendGrid, Shopify
  /[sr]k_(?:live|test)_\w{16,}|SG\.[\w-]{22}\.[\w-]{20,}/,
  /(?:whsec|shp(?:at|ca|pa|ss))_[A-Za-z\d]{24,}/,
  // npm, Hugging Face, Groq, Linear, Notion, DigitalOcean, Supabase
  /(?:npm|hf|gsk|lin_api|ntn|dop_v1|sbp)_[A-Za-z\d]{32,}/,
  // PyPI, Docker, Vault, Tailscale
  /(?:pypi-AgE|dckr_pat_|hvs\.|tskey-)[\w-]{24,}/,
  // A JSON Web Token
  /eyJ[\w-]{8,160}\.eyJ[\w.-]{8,}/,
  // A private key, to its end. Its first line alone, as in code, is no secret.
  /-----BEGIN [A-Z ]{0,12}PRIVATE KEY(?=.{0,160}?[A-Za-z\d+/]{32}).*?(?:-----END [A-Z ]{0,32}-----|$)/,
];

const ANY_PREFIXED = new RegExp(
  PREFIXED.map(({ source }) => source).join("|"),
  "gs",
);

export function maskPrefixed(text: string): string {
  return text.replace(ANY_PREFIXED, MASK);
}
