// Request bodies of our own making.
import { join } from "@std/path";
import { ROOT } from "./process.js";

export const MODEL = "claude-opus-5";
export const EXAMPLE = join(ROOT, "docs/example-request.json");
export const CACHED = { cache_control: { type: "ephemeral" } };

const WORDS =
  "pear plum crate orchard ripe pick sort weigh ship ladder root graft".split(
    " ",
  );

/** A small seeded generator (Lehmer's). */
export function seeded(seed) {
  let state = (seed * 7919 + 1) % 2147483647;
  const next = () => (state = state * 48271 % 2147483647) / 2147483647;
  const below = (bound) => Math.floor(next() * bound);
  next();
  return {
    below,
    chance: (odds) => next() < odds,
    pick: (list) => list[below(list.length)],
    times: (max, make) =>
      Array.from({ length: below(max + 1) }, (_, index) => make(index)),
  };
}

export function prose(chars, seed = chars) {
  const { pick } = seeded(seed);
  let text = pick(WORDS);
  while (text.length < chars) text += ` ${pick(WORDS)}`;
  return text;
}

export const text = (text, more) => ({ type: "text", text, ...more });
export const user = (...content) => ({ role: "user", content });
export const assistant = (...content) => ({ role: "assistant", content });
export const call = (id, name, input = {}) => ({
  type: "tool_use",
  id,
  name,
  input,
});
export const result = (id, content, more) => ({
  type: "tool_result",
  tool_use_id: id,
  content,
  ...more,
});
export const thinking = (signature) => ({
  type: "thinking",
  thinking: prose(80),
  signature,
});
export const reference = (tool_name) => ({ type: "tool_reference", tool_name });
export const image = (chars = 400) => ({
  type: "image",
  source: { type: "base64", media_type: "image/png", data: "A".repeat(chars) },
});
export const reminder = (body) =>
  `<system-reminder>\n${body}\n</system-reminder>`;
export const memoryFile = (path, body) =>
  `Contents of ${path} (project instructions):\n\n${body}`;

export function tool(name, chars = 200, more) {
  const input_schema = {
    type: "object",
    properties: { path: { type: "string" } },
  };
  return { name, description: prose(chars), input_schema, ...more };
}

export function request(fields) {
  return {
    model: MODEL,
    max_tokens: 64,
    messages: [{ role: "user", content: "hi" }],
    ...fields,
  };
}

export function withTools(fields) {
  return request({
    tools: [tool("Read"), tool("Bash", 900), tool("Edit", 400)],
    ...fields,
  });
}

export function example() {
  return JSON.parse(Deno.readTextFileSync(EXAMPLE));
}

/** The example, grown to the shape of a setup with many MCP tools: 140 KB at scale 1. */
export function manyTools(scale = 1) {
  const body = example();
  for (let index = 0; index < 105 * scale; index++) {
    body.tools.push(
      tool(`mcp__server${index % 5}__tool${index}`, 600 + index % 105 * 9),
    );
  }
  return body;
}

/** Turns of signed thinking, a call and its result. */
export function longConversation(turns, resultChars, seed = 0) {
  const messages = [user(text(`Read the orchard's files, batch ${seed}.`))];
  for (let turn = 0; turn < turns; turn++) {
    const id = `toolu_${seed}_${turn}`;
    messages.push(
      assistant(
        thinking(`sig-${id}`),
        text(prose(60, turn)),
        call(id, "Read", { file_path: `/src/${turn}.ts` }),
      ),
      user(result(id, prose(resultChars, seed * 1000 + turn))),
    );
  }
  return withTools({
    system: prose(3000),
    thinking: { type: "adaptive" },
    messages,
  });
}
