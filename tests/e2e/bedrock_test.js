// The real client on Bedrock, against a stand-in on loopback.
import { assertAlmostEquals, assertEquals } from "@std/assert";
import { concat } from "@std/bytes/concat";
import { join } from "@std/path";
import { crc32 } from "node:zlib";
import { CLAUDE } from "../support/claude.js";
import { apiError, eventsOf, serve } from "../support/fake_api.js";
import { run, scratch } from "../support/process.js";
import { historyOf } from "../support/transcripts.js";

const encode = (text) => new TextEncoder().encode(text);
const uint32 = (number) =>
  new Uint8Array(Uint32Array.of(number).buffer).reverse();
const withChecksum = (bytes) => concat([bytes, uint32(crc32(bytes))]);

/** One message of AWS's event stream. */
function frame(event) {
  const headers = concat(
    Object.entries({ ":message-type": "event", ":event-type": "chunk" })
      .flatMap((
        [name, value],
      ) => [
        Uint8Array.of(name.length),
        encode(name),
        Uint8Array.of(7, 0, value.length),
        encode(value),
      ]),
  );
  const payload = encode(
    JSON.stringify({ bytes: btoa(JSON.stringify(event)) }),
  );
  const lengths = [16 + headers.length + payload.length, headers.length];
  return withChecksum(
    concat([withChecksum(concat(lengths.map(uint32))), headers, payload]),
  );
}

/** As on Bedrock, a reply names its model without the region. */
function answer(request) {
  if (!request.url.endsWith("/invoke-with-response-stream")) {
    return apiError(404, "Not found");
  }
  const events = eventsOf({
    id: `msg_bdrk_${crypto.randomUUID()}`,
    type: "message",
    role: "assistant",
    model: "claude-sonnet-4-6",
    content: [{ type: "text", text: "Hello." }],
    stop_reason: "end_turn",
    usage: { input_tokens: 100_000, output_tokens: 10 },
  });
  return new Response(concat(events.map(frame)), {
    headers: { "content-type": "application/vnd.amazon.eventstream" },
  });
}

Deno.test("a session in one Bedrock region costs a tenth more than a global one", async () => {
  using bedrock = serve(answer);
  for (const [region, factor] of [["global", 1], ["eu", 1.1]]) {
    const [HOME, model] = [scratch(), `${region}.anthropic.claude-sonnet-4-6`];
    const { code, stdout, stderr } = await run([CLAUDE, "-p", "hi"], {
      cwd: scratch(),
      env: {
        HOME,
        CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
        CLAUDE_CODE_USE_BEDROCK: "1",
        CLAUDE_CODE_SKIP_BEDROCK_AUTH: "1",
        ANTHROPIC_BEDROCK_BASE_URL: bedrock.url,
        ANTHROPIC_MODEL: model,
        // Whatever else the client asks of AWS stays on loopback too.
        AWS_ENDPOINT_URL: bedrock.url,
        AWS_EC2_METADATA_DISABLED: "true",
        AWS_ACCESS_KEY_ID: "dummy",
        AWS_SECRET_ACCESS_KEY: "dummy",
        AWS_REGION: "eu-west-1",
      },
    });
    assertEquals(code, 0, stdout + stderr);
    const { turn } = await historyOf(join(HOME, ".claude/projects"));
    assertEquals(turn.map(({ model }) => model), ["claude-sonnet-4-6"]);
    assertAlmostEquals(turn[0].cost_usd, 0.30015 * factor);
  }
});
