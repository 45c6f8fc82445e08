// The API's prompt cache: prefix order, breakpoints, look-back and time to live.
import { chained } from "./rules.js";
import { unitsOf } from "./tokenizer.js";

const LOOK_BACK = 20;
const MINIMUM = 512;
const LIFE_MS = { "5m": 300_000, "1h": 3_600_000 };

/** Gives the prompt's share of `usage` for a request at a time. */
export function promptCache() {
  const entries = new Map();
  return (body, now) => {
    const { model, speed, thinking, tool_choice, output_config } = body;
    const voids = {
      tools: [],
      system: [speed],
      messages: [speed, thinking, tool_choice, output_config],
    };
    let [key, total, position, last] = [model, 0, 0, undefined];
    const prefixes = unitsOf(body).map((unit) => {
      const { type, cache_control } = unit.block;
      if (type !== last || !/^tool_(use|result)$/.test(type)) position++;
      last = type;
      key = chained(key + JSON.stringify(voids[unit.area]), unit);
      total += unit.tokens;
      return {
        key,
        total,
        position,
        ttl: cache_control && (cache_control.ttl ?? "5m"),
      };
    });
    const breakpoints = prefixes.filter(({ ttl, total }) =>
      ttl && total >= MINIMUM
    );

    const hit = prefixes.findLast(({ key, position, total }) =>
      entries.get(key)?.until > now &&
      breakpoints.some((mark) =>
        mark.total >= total && mark.position - position < LOOK_BACK
      )
    );
    if (hit) entries.get(hit.key).until = now + entries.get(hit.key).life;

    const read = hit?.total ?? 0;
    const written = { "5m": 0, "1h": 0 };
    let cached = read;
    for (const { key, total, ttl } of breakpoints) {
      entries.set(key, { life: LIFE_MS[ttl], until: now + LIFE_MS[ttl] });
      written[ttl] += Math.max(0, total - cached);
      cached = Math.max(cached, total);
    }
    return {
      input_tokens: total - cached,
      cache_read_input_tokens: read,
      cache_creation_input_tokens: cached - read,
      cache_creation: {
        ephemeral_5m_input_tokens: written["5m"],
        ephemeral_1h_input_tokens: written["1h"],
      },
    };
  };
}
