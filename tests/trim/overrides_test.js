import { assertEquals, assertMatch } from "@std/assert";
import { whyNotWrite } from "../../lib/claude_code/settings/overrides.ts";

const WINDOW = { autoCompactWindow: 150000 };
const HOUR = { promptCacheTtl: "1h" };
const SONNET = { env: { CLAUDE_CODE_SUBAGENT_MODEL: "sonnet" } };
const window = (model) => ({
  modelSettings: { [model]: { autoCompactWindow: 3e5 } },
});

const why = (settings, client) =>
  whyNotWrite(settings, "localSettings", {
    sources: {},
    variables: {},
    command: ["claude"],
    models: ["claude-opus-5-6"],
    version: "2.1.358",
    ...client,
  });

Deno.test("a setting that would do nothing, or harm, is not written", () => {
  const cases = [
    [/no effect, because.*modelSettings.*local/, WINDOW, {
      sources: { localSettings: window("opus") },
    }],
    [/modelSettings.*\/autocompact 150000/, WINDOW, {
      sources: { userSettings: window("claude-opus-5-6") },
    }],
    [/autoCompactEnabled/, WINDOW, {
      sources: { userSettings: { autoCompactEnabled: false } },
    }],
    [/--autocompact/, WINDOW, { command: ["claude", "--autocompact=400k"] }],
    [/FORCE_PROMPT_CACHING_5M/, HOUR, {
      variables: { FORCE_PROMPT_CACHING_5M: "1" },
    }],
    [/organisation/, HOUR, {
      sources: { policySettings: { promptCacheTtl: "5m" } },
    }],
    [/MODEL in --settings/, SONNET, {
      sources: {
        flagSettings: { env: { CLAUDE_CODE_SUBAGENT_MODEL: "opus" } },
      },
    }],
    [/set already/, HOUR, { sources: { userSettings: HOUR } }],
    [/saves more/, WINDOW, {
      sources: { userSettings: { autoCompactWindow: 100000 } },
    }],
    [/saves more/, SONNET, {
      variables: { CLAUDE_CODE_SUBAGENT_MODEL: "haiku" },
    }],
    [/before Claude Code 2\.1\.242/, HOUR, { version: "2.1.112" }],
    [/before Claude Code 2\.1\.251/, SONNET, { version: "2.1.250" }],
  ];
  for (const [pattern, settings, client] of cases) {
    assertMatch(why(settings, client), pattern);
  }
});

Deno.test("a weaker source, another model's window and a variable that is off are no obstacle", () => {
  const cases = [
    [HOUR, { sources: { projectSettings: { promptCacheTtl: "5m" } } }],
    [HOUR, { variables: { DISABLE_PROMPT_CACHING: "0" } }],
    [WINDOW, { sources: { localSettings: { autoCompactWindow: 300000 } } }],
    [WINDOW, { sources: { localSettings: window("claude-haiku-4-5") } }],
  ];
  for (const [settings, client] of cases) {
    assertEquals(why(settings, client), undefined);
  }
});
