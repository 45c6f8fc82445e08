/** Makes the page's HTML. `deno task page` builds its script from `ui/`. */
import { scriptSafeJson } from "./data/embed.ts";
import type { EmbeddedData, PageIndex } from "./data/types.ts";
import bundle from "./ui/bundle.json" with { type: "json" };

const { script, style } = bundle;

/** A page in a file holds all its `data`. A live page asks its server instead. */
export async function htmlOf(
  index: PageIndex,
  data?: EmbeddedData,
): Promise<string> {
  const policy = [
    "default-src 'none'",
    `script-src ${await hashOf(script)}`,
    `style-src ${await hashOf(style)}`,
    "img-src data:",
    "base-uri 'none'",
    "form-action 'none'",
    ...index.live ? ["connect-src 'self'"] : [],
  ].join("; ");
  const blocks = Object.entries({ index, ...data }).map(([id, value]) =>
    `<script type="application/json" id="${id}">${
      scriptSafeJson(value)
    }</script>`
  );
  return `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="content-security-policy" content="${policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>claudetto-capture</title>
<link rel="icon" href="data:,">
<style>${style}</style>
<body>
<noscript>This page needs JavaScript. The same command prints a table, or JSON with --json.</noscript>
${blocks.join("\n")}
<!-- Includes Preact (MIT, (c) 2015-present Jason Miller) and d3 modules (ISC, (c) 2010-2026 Mike Bostock). -->
<script type="module">${script}</script>
</html>
`;
}

async function hashOf(source: string): Promise<string> {
  const bytes = new TextEncoder().encode(source);
  const digest = await crypto.subtle.digest("SHA-256", bytes);
  return `'sha256-${new Uint8Array(digest).toBase64()}'`;
}
