import { asJson, asList } from "../base/json.ts";
import { inlineTool, isToolChange, referencesIn } from "../prompt/blocks.ts";
import { allItems, type Prompt } from "../prompt/prompt.ts";

export const API_VERSION = "2023-06-01";

/** The `anthropic-beta` values without which the API refuses the prompt's fields. */
export function betasFor(prompt: Prompt): string[] {
  const { settings, messages } = prompt;
  const blocks = allItems(prompt).map((item) => item.block);
  const edits = asList(asJson(settings.context_management).edits);
  const output = asJson(settings.output_config);
  const needs: Record<string, unknown> = {
    "context-management-2025-06-27": settings.context_management,
    "compact-2026-01-12": edits.some((edit) =>
      edit.type === "compact_20260112"
    ),
    "compact-2026-09-04": settings.compaction,
    "resumption-2026-10-08": settings.resumption,
    "fast-mode-2026-02-01": settings.speed,
    "effort-2025-11-24": output.effort,
    "task-budgets-2026-03-13": output.task_budget,
    "structured-outputs-2025-11-13": settings.output_format,
    "interleaved-thinking-2025-05-14": settings.thinking,
    "mid-conversation-system-2026-04-07": messages.some((message) =>
      message.role === "system"
    ),
    "mid-conversation-system-clear-at-2026-08-21": messages.some((message) =>
      message.fields.clear_at
    ),
    "thinking-binding-controls-2026-08-01":
      asJson(settings.thinking).block_binding,
    "per-turn-control-2026-07-01": messages.some((message) =>
      message.fields.output_config
    ),
    "mid-conversation-tool-changes-2026-07-01": blocks.some(isToolChange),
    "inline-tools-2026-09-15": blocks.some(inlineTool),
    "advisor-tool-2026-03-01": blocks.some((block) =>
      block.type === "advisor_20260301"
    ),
    "advanced-tool-use-2025-11-20": blocks.some((block) =>
      block.defer_loading || block.input_examples || referencesIn(block).length
    ),
  };
  return Object.keys(needs).filter((name) => needs[name]);
}
