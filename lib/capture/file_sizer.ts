import type { HeaderList } from "../proxy/headers.ts";
import type { Upstream } from "../proxy/upstream.ts";
import { API_VERSION, betasFor } from "../sizing/betas.ts";
import type { Count } from "../sizing/counting.ts";
import { readPrompt } from "../prompt/prompt.ts";
import { size, type Sizing } from "../sizing/size.ts";
import { createCount } from "./count.ts";
import type { Link } from "../sandbox/link.ts";
import { createSecrets, credentialsIn } from "./redact.ts";

export interface FileSizerOptions {
  body: unknown;
  upstream: Upstream;
  /** If there are none, nothing is sent and the sizes are estimates. */
  credentials: HeaderList;
}

const offline: Count = () =>
  Promise.resolve({
    why: "unusable",
    error: "neither ANTHROPIC_API_KEY nor ANTHROPIC_AUTH_TOKEN is set",
  });

/** The job that sizes one body, which came with no headers of its own. */
export async function run(
  { body, upstream, credentials }: FileSizerOptions,
  link: Link<{ type: "sized"; sizing: Sizing }>,
): Promise<void> {
  const stop = new AbortController();
  link.ordered("abort").then(() => stop.abort());
  link.say({ type: "ready" });

  const secrets = createSecrets();
  const values = credentialsIn(credentials, [], upstream);
  secrets.add(values);
  const prompt = readPrompt(secrets.redactJson(body));
  const betas = betasFor(prompt);
  // The API takes a claude.ai login's token only with this beta.
  if (values.some((value) => value.startsWith("sk-ant-oat"))) {
    betas.push("oauth-2025-04-20");
  }
  const headers: HeaderList = [...credentials];
  headers.push(["anthropic-version", API_VERSION]);
  if (betas.length) headers.push(["anthropic-beta", betas.join(",")]);
  const query = betas.length ? "?beta=true" : "";

  const sizing = await size(prompt, {
    count: credentials.length
      ? createCount({ upstream, query, headers, secrets, stop: stop.signal })
      : offline,
    onProgress: (done, total) => link.say({ type: "progress", done, total }),
  });
  link.say({ type: "sized", sizing });
}
